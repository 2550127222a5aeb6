import { call } from "../model.js";
import * as wire from "../wire/chat.js";

export const copilot = {
  name: "copilot",
  program: ".bin/copilot",
  wire,
  keyVariable: "COPILOT_PROVIDER_API_KEY",
  signIn: "copilot login",
  model: "model-of-the-profile",

  env: (url) => ({ COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: "own-model", COPILOT_OFFLINE: "true" }),
  settings: () => ({}),

  write: (path, file_text) => call("create", { path, file_text }),
  // The description becomes the title of its permission request.
  shell: (command) => call("bash", { command, description: `Run ${command}` }),
  mcp: (tool, input) => call(`sdlc-${tool}`, input),
};
