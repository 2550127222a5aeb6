// What only Codex does: it has a sandbox of its own, and ends a turn normally when its model fails.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import test from "node:test";

import { GOAL, farewell } from "./farewell.js";
import { refuse, say, steps } from "./model.js";
import { OWN_MODEL, codex, exec } from "./presets/codex.js";
import { serve, settle } from "./setup.js";

const { addSource, addTest } = farewell(codex);

test("codex: its own sandbox runs commands unasked, and stops a write outside the worktree", async (t) => {
  const script = steps(addSource, addTest, exec("npm test"), exec("touch ~/unasked.txt"), say("Done."));
  const { scratch, api, model } = await serve(t, codex, script);

  const { runs } = await settle(api, await api.run(GOAL), "DONE");

  assert.equal(existsSync(path.join(scratch.home, "unasked.txt")), false);
  assert.equal(model.requests.at(-1).model, OWN_MODEL);
  const { entries } = await api.get("log", { run: runs[0].id });
  const calls = entries.filter((entry) => entry.tool);
  assert.match(calls[0].text, /^\.\/src\/farewell\.js\n.*\n\+export const farewell/m);
  assert.match(calls[2].text, /^\$ npm test\n.*pass 2/s);
  assert.ok(!entries.some((entry) => entry.text.startsWith("Allowed by policy")));
});

test("codex: in our sandbox it does without its own, and runs commands unasked", async (t) => {
  const script = steps(addSource, addTest, exec("npm test"), exec("touch ~/unasked.txt"), say("Done."));
  const { scratch, api, model } = await serve(t, codex, script, { sandbox: "require" });

  const { runs, escalations } = await settle(api, await api.run(GOAL), "DONE");

  assert.match(model.requests.at(-1).toolResults[2], /pass 2/);
  assert.equal(existsSync(path.join(scratch.home, "unasked.txt")), false);
  assert.deepEqual(escalations, []);
  const { entries } = await api.get("log", { run: runs[0].id });
  assert.doesNotMatch(entries.map((entry) => entry.text).join("\n"), /^Allowed by policy/m);
});

test("codex: a model that the provider lacks is AGENT_UNAVAILABLE, in the provider's words", async (t) => {
  const script = steps(refuse(400, "There is no model `typo`"));
  const { api } = await serve(t, codex, script, { profile: { model: "typo" } });

  const { task } = await settle(api, await api.run(GOAL), "FAILED");

  assert.deepEqual([task.failure.code, task.attemptsUsed], ["AGENT_UNAVAILABLE", 0]);
  assert.match(task.failure.evidence, /There is no model `typo`/);
});

// Codex reports each of these differently from a 429 part of the way through.
const LIMITS = {
  "a 429 on the first call": { type: "rate_limit_error", message: "Slow down" },
  "a subscription's usage limit": { type: "usage_limit_reached", plan_type: "plus" },
};

for (const [limit, error] of Object.entries(LIMITS)) {
  test(`codex: ${limit} waits on rate_limit and burns no attempt`, async (t) => {
    const { api } = await serve(t, codex, steps({ status: 429, body: { error } }));

    const { task } = await settle(api, await api.run(GOAL), "rate_limit");

    assert.deepEqual([task.state, task.attemptsUsed, task.failure], ["READY", 0, null]);
  });
}
