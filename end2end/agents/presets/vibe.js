import { call } from "../model.js";
import * as wire from "../wire/chat.js";

const offer = (model) => `
[[models]]
name = "${model}"
alias = "${model}"
provider = "scripted"
input_price = 1
output_price = 5
`;

const settings = (url) => `
active_model = "own-model"
enable_update_checks = false
enable_telemetry = false
api_retry_max_elapsed_time = 0

[[providers]]
name = "scripted"
api_base = "${url}/v1"
api_key_env_var = "SCRIPTED_MODEL_KEY"
${offer("own-model")}
${offer("model-of-the-profile")}
`;

export const vibe = {
  name: "vibe",
  program: "../python/bin/vibe-acp",
  wire,
  keyVariable: "SCRIPTED_MODEL_KEY",
  signIn: "vibe --setup",
  model: "model-of-the-profile",
  usdPerCall: 0.00125,

  settings: (url) => ({ ".vibe/config.toml": settings(url) }),

  write: (path, content) => call("write_file", { path, content }),
  shell: (command) => call("bash", { command }),
  // Its model reaches MCP tools only from a program.
  mcp: (tool, input) =>
    call("run_typescript", { code: `async function main() { return tools.mcp_sdlc.${tool}(${JSON.stringify(input)}); }` }),
};
