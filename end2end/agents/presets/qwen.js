import { call } from "../model.js";
import * as wire from "../wire/chat.js";

const refusal = (status, code, message) => ({ status, body: { error: { message, type: code, param: null, code } } });

/** How Alibaba Cloud, where most of Qwen's users have their account, says that nothing is left on it. */
export const SPENT = {
  balance: refusal(400, "Arrearage", "Access denied, please make sure your account is in good standing."),
  freeQuota: refusal(
    403,
    "AllocationQuota.FreeTierOnly",
    "The free tier of the model has been exhausted. If you wish to continue access the model on a paid basis, " +
      'please disable the "use free tier only" mode in the management console.',
  ),
  oauthQuota: refusal(429, "insufficient_quota", "Free allocated quota exceeded."),
  plan: refusal(
    429,
    "insufficient_quota",
    "Your token-plan 1-week quota has been exhausted. The quota will reset at 07-27 09:25:00 UTC.",
  ),
};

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
