// Sets up a server whose only agent is the real codex-acp, pointed at a scripted model.

import { writeFileSync } from "node:fs";
import path from "node:path";

import { Scratch } from "../support/index.js";
import { PROJECT_ROOT } from "../support/programs.js";
import { requireLoopbackOnly } from "./isolation.js";
import { ScriptedModel } from "./model.js";

export const DUMMY_KEY = "not-a-real-key";
/** The model in Codex's own settings. */
export const OWN_MODEL = "scripted-model";

const CODEX_ACP = path.join(PROJECT_ROOT, ".tools/agents/node_modules/.bin/codex-acp");

function settings(modelUrl) {
  return `
model = "${OWN_MODEL}"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
# A login shell would replace the test's PATH with the machine's.
allow_login_shell = false

[model_providers.scripted]
name = "Scripted"
base_url = "${modelUrl}"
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
}

/** `profile` adds to the workspace's `codex` profile. */
export async function serveWithCodex(t, script, profile = {}) {
  requireLoopbackOnly();
  const model = new ScriptedModel(script);
  await model.start();
  t.after(() => model.stop());

  const scratch = new Scratch({
    tools: [CODEX_ACP, "bash"],
    env: { SCRIPTED_MODEL_KEY: DUMMY_KEY, UNLISTED_VARIABLE: "for the server alone" },
  });
  t.after(() => scratch.remove());
  scratch.env.CODEX_HOME = scratch.folder("codex");
  writeFileSync(path.join(scratch.env.CODEX_HOME, "config.toml"), settings(model.url));

  const repository = scratch.repository();
  const api = (await scratch.serve(repository)).api();
  // The first request detects the agent and the gate. Only the key has to be named.
  const { version } = await api.get("config");
  const codex = { preset: "codex", passEnv: ["SCRIPTED_MODEL_KEY"], ...profile };
  await api.post("config", { version, changes: { "agents.codex": codex } });
  return { scratch, repository, api, model };
}
