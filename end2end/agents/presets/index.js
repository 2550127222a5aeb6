// One module per built-in preset, which says how to point the real program at a scripted model:
//   name, signIn          the preset, and the command that its failure must name
//   program               relative to .tools/agents/node_modules
//   wire                  the API that it speaks, from wire/
//   keyVariable           where it reads its key
//   settings(url)         its files under HOME, as a user would have them
//   env(url)              variables that have no place in those files
//   model, modelOnWire    a model other than its own, and how it asks for that one if not by the same name
//   usdPerCall            what it says one call to that model costs, if it reports cost
//   hidesEdits            its report of a written file leaves the text out
//   countsLastCallOnly    it reports the tokens of a turn's last call as those of the turn
//   reportsNoTokens       it reports no tokens at all
//   write, shell, mcp     the model's calls to its tools; it asks before it runs a `shell`, and has no `mcp`
//                         if it takes no MCP servers from its client
//   sandboxedShell        takes the place of `shell` inside the sandbox, where that differs
//
// The settings switch off the agent's own traffic and cut its retries short. They must leave permissions
// alone, since making the agent ask is the preset's job.

import { claude } from "./claude.js";
import { cline } from "./cline.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { gemini } from "./gemini.js";
import { kilo } from "./kilo.js";
import { opencode } from "./opencode.js";
import { qwen } from "./qwen.js";
import { vibe } from "./vibe.js";

export const AGENTS = [claude, codex, gemini, opencode, qwen, copilot, cline, kilo, vibe];
