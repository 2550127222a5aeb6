// An agent that speaks just enough of the Agent Client Protocol to act out the JSON steps in its argument:
//
//   { say }           a message, in Markdown
//   { tool, output }  a finished tool call
//   { ask }           a permission request for that command; the answer is added to answers.md
//   { write }         files, as path to text
//   { cost }          what the session has cost, in dollars

import { appendFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const steps = JSON.parse(process.argv[2]);
const sessionId = "scripted";
const OPTIONS = [
  { optionId: "allowed", name: "Allow", kind: "allow_once" },
  { optionId: "denied", name: "Deny", kind: "reject_once" },
];
const awaited = new Map();

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (sessionUpdate, fields) =>
  send({ method: "session/update", params: { sessionId, update: { sessionUpdate, ...fields } } });
const text = (text) => ({ type: "text", text });

async function act({ say, tool, output, ask, write = {}, cost }, id) {
  if (say) update("agent_message_chunk", { content: text(say) });
  if (cost) update("usage_update", { used: 1, size: 100, cost: { amount: cost, currency: "USD" } });
  if (tool) {
    const content = [{ type: "content", content: text(output) }];
    update("tool_call", { toolCallId: id, title: tool, status: "completed", content });
  }
  if (ask) {
    const toolCall = { toolCallId: id, title: `Run ${ask}`, kind: "execute", rawInput: { command: ask } };
    send({ id, method: "session/request_permission", params: { sessionId, toolCall, options: OPTIONS } });
    const { outcome } = await new Promise((resolve) => awaited.set(id, resolve));
    appendFileSync("answers.md", `${ask}: ${outcome.optionId}\n`);
    // An agent that stops at a denial would be prompted again.
    if (outcome.optionId === "denied") update("agent_message_chunk", { content: text("Going on without.") });
  }
  for (const [name, contents] of Object.entries(write)) writeFileSync(name, contents);
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  "session/new": () => ({ sessionId }),
  async "session/prompt"() {
    for (const [index, step] of steps.entries()) await act(step, `step-${index}`);
    return { stopReason: "end_turn", usage: { inputTokens: 900, outputTokens: 100, totalTokens: 1000 } };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, result } = JSON.parse(line);
  if (!method) awaited.get(id)(result);
  else if (method in methods) send({ id, result: await methods[method]() });
});
