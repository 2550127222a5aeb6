import { call } from "../model.js";
import * as wire from "../wire/chat.js";

const PROVIDER = "scripted";

const files = (baseUrl) => ({
  ".cline/data/settings/providers.json": {
    version: 1,
    providers: { [PROVIDER]: { settings: { provider: PROVIDER, baseUrl }, updatedAt: new Date().toISOString() } },
  },
  ".cline/data/settings/models.json": {
    version: 1,
    providers: {
      [PROVIDER]: {
        provider: { name: "Scripted", baseUrl, defaultModelId: "own-model" },
        models: { "own-model": {}, "model-of-the-profile": {} },
      },
    },
  },
});

export const cline = {
  name: "cline",
  program: ".bin/cline",
  wire,
  keyVariable: "CLINE_API_KEY",
  signIn: "cline auth",
  model: "model-of-the-profile",
  reportsNoTokens: true,

  // Over ACP, its settings cannot choose the provider.
  env: () => ({ CLINE_PROVIDER: PROVIDER, CLINE_TELEMETRY_DISABLED: "1" }),
  settings: (url) => files(`${url}/v1`),

  write: (path, new_text) => call("editor", { path, new_text }),
  shell: (command) => call("run_commands", { commands: [command] }),
};
