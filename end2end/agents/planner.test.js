// With no key in the server's environment, the Planner talks through the installed agent.

import assert from "node:assert/strict";
import test from "node:test";

import { say } from "./model.js";
import { claude } from "./presets/claude.js";
import { codex } from "./presets/codex.js";
import { gemini } from "./presets/gemini.js";
import { opencode } from "./presets/opencode.js";
import { qwen } from "./presets/qwen.js";
import { DUMMY_KEY, serveAccount } from "./setup.js";

const WISH = "I want a CSV export";
const REPLY = { message: "Which columns should it have?", fields: { objective: "Export the orders as CSV" } };
const answer = () => say(JSON.stringify(REPLY));

/** Opens a conversation. `profile` names the agent's profile, and `more` adds to the workspace's settings. */
async function converse(t, agent, script, { profile = agent.name, more } = {}) {
  // An agent that is given no tools makes a call that looks like a side call.
  const read = (...request) => ({ ...agent.wire.read(...request), isSideCall: false });
  const config = (url) => {
    const env = { ...agent.env?.(url), [agent.keyVariable]: DUMMY_KEY };
    return { [`agents.${profile}`]: { preset: agent.name, model: agent.model, env }, ...more };
  };
  const { server, model } = await serveAccount(t, { ...agent, wire: { ...agent.wire, read } }, script, { config });
  const { session_id } = await server.request("POST", "/tasks/plan", {});
  return { model, send: (turn) => server.request("POST", `/tasks/plan/${session_id}/message`, turn) };
}

function assertAnswered(conversation, agent, model) {
  assert.equal(conversation.message, REPLY.message);
  assert.equal(conversation.task_spec.objective, REPLY.fields.objective);
  const calls = model.requests.filter((request) => request.model === (agent.modelOnWire ?? agent.model));
  const hasInstructions = ({ body }) => JSON.stringify(body).includes("acceptance_criteria");
  assert.ok(
    calls.some((request) => request.text.includes(WISH) && hasInstructions(request)),
    "the profile's model got the message and the Planner's instructions",
  );
}

for (const agent of [claude, codex, gemini, opencode, qwen]) {
  test(`${agent.name}: the Planner holds a turn through it`, async (t) => {
    const { model, send } = await converse(t, agent, answer);

    assertAnswered(await send({ message: WISH }), agent, model);
  });
}

test("claude: workflow.planner chooses the Planner's profile", async (t) => {
  const more = { "workflow.planner": "thinker" };
  const { model, send } = await converse(t, claude, answer, { profile: "thinker", more });

  assertAnswered(await send({ message: WISH }), claude, model);
});

// Codex reports an overloaded model in a turn that ends as if all were well.
for (const [agent, fault, cause] of [
  [claude, "noCredit", /out of credit/],
  [codex, "overloaded", /overloaded/],
]) {
  test(`${agent.name}: the Planner names why its model gave no answer, and keeps the message`, async (t) => {
    let script = () => agent.wire.FAULTS[fault];
    const { model, send } = await converse(t, agent, () => script());

    assert.match((await send({ message: WISH })).message, cause);

    script = answer;
    assertAnswered(await send({}), agent, model);
  });
}
