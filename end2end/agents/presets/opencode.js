import { call } from "../model.js";
import * as wire from "../wire/chat.js";

// Without a context limit, opencode reports no cost.
const offer = { cost: { input: 1, output: 5 }, limit: { context: 200_000, output: 8000 } };

export const opencode = {
  name: "opencode",
  // The package's own link is made by an install script, which would run the agent outside the namespace.
  program: `opencode-linux-${process.arch === "x64" ? "x64-baseline" : process.arch}/bin/opencode`,
  wire,
  keyVariable: "SCRIPTED_MODEL_KEY",
  signIn: "opencode auth login",
  model: "scripted/model-of-the-profile",
  modelOnWire: "model-of-the-profile",
  usdPerCall: 0.00125,
  hidesEdits: true,
  countsLastCallOnly: true,

  env: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
  }),
  settings: (url) => ({
    ".config/opencode/opencode.json": {
      model: "scripted/own-model",
      enabled_providers: ["scripted"],
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${url}/v1`, apiKey: "{env:SCRIPTED_MODEL_KEY}" },
          models: { "own-model": offer, "model-of-the-profile": offer },
        },
      },
    },
  }),

  write: (filePath, content) => call("write", { filePath, content }),
  shell: (command) => call("bash", { command, description: "Run a command" }),
  mcp: (tool, input) => call(`sdlc_${tool}`, input),
};
