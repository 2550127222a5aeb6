import { call } from "../model.js";
import * as wire from "../wire/generate-content.js";

export const gemini = {
  name: "gemini",
  program: ".bin/gemini",
  wire,
  keyVariable: "GEMINI_API_KEY",
  signIn: "gemini",
  model: "model-of-the-profile",

  env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url }),
  settings: () => ({
    ".gemini/settings.json": {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
    },
  }),

  write: (file_path, content) => call("write_file", { file_path, content }),
  shell: (command) => call("run_shell_command", { command }),
  mcp: (tool, input) => call(`mcp_sdlc_${tool}`, input),
};
