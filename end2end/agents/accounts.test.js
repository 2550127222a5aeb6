// What happens to a task when the model is overloaded or out of reach, or the account is spent.

import assert from "node:assert/strict";
import test from "node:test";

import { GOAL, farewell } from "./farewell.js";
import { refuse, say, steps } from "./model.js";
import { claude } from "./presets/claude.js";
import { codex } from "./presets/codex.js";
import { gemini } from "./presets/gemini.js";
import { opencode } from "./presets/opencode.js";
import { SPENT, qwen } from "./presets/qwen.js";
import { DUMMY_KEY, serve, settle } from "./setup.js";

// Nothing listens here. Node's fetch also refuses this port with an error that Qwen does not retry, which
// no setting would keep it from doing for over a minute.
const CLOSED_PORT = "http://127.0.0.1:9";

/** opencode and Qwen have no setting that cuts their retries short, but they obey this header. */
const promptly = (fault) => ({ ...fault, headers: { "retry-after-ms": "1" } });

async function assertWaits(api, cause) {
  const { task, events } = await settle(api, await api.run(GOAL), "rate_limit");
  assert.deepEqual([task.state, task.attemptsUsed, task.failure], ["READY", 0, null]);
  if (cause) assert.match(events.map((event) => event.message).join("\n"), cause);
}

async function assertOutOfCredit(api) {
  const { task, runs } = await settle(api, await api.run(GOAL), "FAILED");
  assert.deepEqual([task.failure.code, task.attemptsUsed, runs.length], ["AGENT_UNAVAILABLE", 0, 1]);
  assert.match(task.failure.detail, /out of credit/);
  assert.doesNotMatch(task.failure.detail, /signed out/);
  return task;
}

for (const agent of [claude, codex, gemini, opencode, qwen]) {
  const { addSource } = farewell(agent);
  const { overloaded, noCredit } = agent.wire.FAULTS;
  // With no model named, Gemini first spends many seconds trying to have one chosen for it.
  const options = { profile: { model: agent.model } };

  test(`${agent.name}: an overloaded model is waited for, and burns no attempt`, async (t) => {
    const { api } = await serve(t, agent, steps(addSource, promptly(overloaded)), options);

    await assertWaits(api, /overloaded/);
  });

  test(`${agent.name}: a model that is out of reach is waited for, and burns no attempt`, async (t) => {
    const offline = { ...agent, settings: () => agent.settings(CLOSED_PORT), env: () => agent.env?.(CLOSED_PORT) };
    const { api } = await serve(t, offline, steps(say("No call gets this far.")), options);

    await assertWaits(api, /cannot reach/i);
  });

  test(`${agent.name}: an empty balance is named and burns no attempt, and a retry works`, async (t) => {
    let script = steps(promptly(agent === qwen ? SPENT.balance : noCredit));
    const { api } = await serve(t, agent, (request) => script(request), options);

    const { id } = await assertOutOfCredit(api);

    script = steps(addSource, say("Done."));
    await api.act("retry", { taskId: id });
    const { runs } = await settle(api, id, "DONE");
    assert.deepEqual(
      runs.map((run) => run.attempt),
      [1, 1],
    );
  });
}

// Neither has a kind of error for this status, which gateways use.
for (const agent of [claude, codex]) {
  test(`${agent.name}: a 402 is an empty balance`, async (t) => {
    const { api } = await serve(t, agent, steps(refuse(402, "Add funds to go on")));

    await assertOutOfCredit(api);
  });
}

test("gemini: a spent daily quota is a limit, though its words speak of billing", async (t) => {
  const words = "You exceeded your current quota, please check your plan and billing details.";
  const body = gemini.wire.errorBody(429, words);
  const violations = [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel-FreeTier" }];
  body.error.details = [{ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations }];
  const { api } = await serve(t, gemini, steps({ status: 429, body }), { profile: { model: gemini.model } });

  await assertWaits(api);
});

test("gemini: a limit per minute is no empty balance, though OpenAI has the same words for one", async (t) => {
  const words = "You exceeded your current quota, please check your plan and billing details. Please retry in 1s.";
  const { api } = await serve(t, gemini, steps(refuse(429, words)), { profile: { model: gemini.model } });

  await assertWaits(api);
});

test("opencode: a limit that it would sleep through in silence waits on rate_limit", async (t) => {
  const forHours = refuse(429, "Rate limit reached for requests", { "retry-after": "7200" });
  const { api, model } = await serve(t, opencode, steps(forHours));

  await assertWaits(api);

  assert.equal(model.requests.length, 1, "it was asleep");
});

test("qwen: a spent free quota is an empty balance", async (t) => {
  const { api } = await serve(t, qwen, steps(SPENT.freeQuota));

  await assertOutOfCredit(api);
});

test("qwen: the spent quota of a Qwen account is an empty balance, not a missing sign-in", async (t) => {
  const settings = (url) => ({
    ".qwen/settings.json": {
      ...qwen.settings(url)[".qwen/settings.json"],
      security: { auth: { selectedType: "qwen-oauth" } },
    },
    ".qwen/oauth_creds.json": {
      access_token: DUMMY_KEY,
      refresh_token: DUMMY_KEY,
      token_type: "Bearer",
      expiry_date: Date.now() + 3_600_000,
      resource_url: url,
    },
  });
  const { api } = await serve(t, { ...qwen, settings }, steps(promptly(SPENT.oauthQuota)));

  await assertOutOfCredit(api);
});

test("qwen: a plan's quota that will reset is a limit, not a missing sign-in", async (t) => {
  const { api } = await serve(t, qwen, steps(SPENT.plan));

  await assertWaits(api);
});
