import { call } from "../model.js";
import * as wire from "../wire/chat.js";

export const qwen = {
  name: "qwen",
  program: ".bin/qwen",
  wire,
  keyVariable: "OPENAI_API_KEY",
  signIn: "qwen",
  model: "model-of-the-profile",

  env: (url) => ({ OPENAI_BASE_URL: `${url}/v1` }),
  settings: () => ({
    ".qwen/settings.json": {
      general: { enableAutoUpdate: false },
      model: { name: "own-model", generationConfig: { maxRetries: 0, retryMaxDelayMs: 1 } },
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "openai" } },
    },
  }),

  write: (file_path, content) => call("write_file", { file_path, content }),
  shell: (command) => call("run_shell_command", { command, is_background: false }),
  mcp: (tool, input) => call(`mcp__sdlc__${tool}`, input),
};
