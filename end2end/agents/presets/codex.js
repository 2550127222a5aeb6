import { call } from "../model.js";
import * as wire from "../wire/responses.js";

/** The model in Codex's own settings. */
export const OWN_MODEL = "own-model";

const settings = (url) => `
model = "${OWN_MODEL}"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
# A login shell would replace the test's PATH with the machine's.
allow_login_shell = false

[model_providers.scripted]
name = "Scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_MODEL_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false

[feedback]
enabled = false

[otel]
exporter = "none"
metrics_exporter = "none"
trace_exporter = "none"

[features]
apps = false
plugins = false
shell_snapshot = false
`;

/** Runs with no question asked: inside Codex's own sandbox, or in ours when there is one. */
export const exec = (cmd, options) => call("exec_command", { cmd, yield_time_ms: 30_000, ...options });

export const codex = {
  name: "codex",
  program: ".bin/codex-acp",
  wire,
  keyVariable: "SCRIPTED_MODEL_KEY",
  signIn: "codex login",
  model: "model-of-the-profile",

  settings: (url) => ({ ".codex/config.toml": settings(url) }),

  write(file, content) {
    const lines = content.trimEnd().replace(/^/gm, "+");
    const patch = `*** Begin Patch\n*** Add File: ${file}\n${lines}\n*** End Patch`;
    return exec(`apply_patch <<'PATCH'\n${patch}\nPATCH`);
  },
  shell: (cmd) => exec(cmd, { sandbox_permissions: "require_escalated", justification: "It is needed." }),
  // With full access it has no sandbox of its own to leave, and refuses a call that asks to.
  sandboxedShell: exec,
  mcp: (tool, input) => call(tool, input, { namespace: "mcp__sdlc" }),
};
