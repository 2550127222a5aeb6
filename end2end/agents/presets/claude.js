import { call } from "../model.js";
import * as wire from "../wire/messages.js";

export const claude = {
  name: "claude",
  program: ".bin/claude-agent-acp",
  wire,
  keyVariable: "ANTHROPIC_API_KEY",
  signIn: "claude",
  model: "sonnet",
  modelOnWire: "claude-sonnet-5-5",
  usdPerCall: 0.0025,

  settings: (url) => ({
    ".claude/settings.json": {
      env: {
        ANTHROPIC_BASE_URL: url,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_MAX_RETRIES: "0",
      },
    },
  }),

  write: (file_path, content) => call("Write", { file_path, content }),
  shell: (command) => call("Bash", { command }),
  mcp: (tool, input) => call(`mcp__sdlc__${tool}`, input),
};
