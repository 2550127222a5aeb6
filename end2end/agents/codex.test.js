// The real codex-acp, through the built-in preset. The model is a script: this tests protocol and
// process handling, not skill.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";

import { waitFor } from "../support/index.js";
import { DUMMY_KEY, OWN_MODEL, serveWithCodex } from "./codex.js";
import { processesIn } from "./isolation.js";
import { TOKENS_PER_CALL, exec, refuse, say, steps } from "./model.js";

const ADD_FAREWELL = exec(`apply_patch <<'PATCH'
*** Begin Patch
*** Add File: src/farewell.js
+export const farewell = (name) => "Goodbye, " + name;
*** Add File: test/farewell.test.js
+import assert from "node:assert/strict";
+import test from "node:test";
+import { farewell } from "../src/farewell.js";
+
+test("says goodbye", () => assert.equal(farewell("Ada"), "Goodbye, Ada"));
*** End Patch
PATCH`);

const outsideSandbox = (command) =>
  exec(command, { sandbox_permissions: "require_escalated", justification: "The task needs it." });

const asksPerson = ({ task }) => task.waitingOn === "person";

async function decide(api, { escalations }, disposition) {
  const open = escalations.find((escalation) => !escalation.resolution);
  await api.act("decide", { escalationId: open.id, disposition });
}

test("a goal becomes a merged change, and the dirty checkout is untouched", async (t) => {
  const script = steps(
    ADD_FAREWELL,
    exec("npm test"),
    exec("env"),
    say("I added a **farewell** with a test."),
  );
  const { repository, api, model } = await serveWithCodex(t, script, { model: "model-of-the-profile" });
  repository.write({ "README.md": "# Half an edit\n", "staged.txt": "staged\n", "notes.txt": "untracked\n" });
  repository.git("add", "staged.txt");
  const before = repository.checkout();

  const id = await api.run("Add a farewell");
  const { runs } = await api.waitForTask(id, "DONE");

  const changed = repository.git("diff", "--name-only", "main", "sdlc/integration");
  assert.deepEqual(changed.split("\n"), ["src/farewell.js", "test/farewell.test.js"]);
  const commit = (name) => repository.git("rev-parse", `${name}^{commit}`);
  assert.equal(commit(`sdlc/accepted/${id}`), commit("sdlc/integration"));
  assert.deepEqual(repository.checkout(), before);

  assert.equal(runs.length, 1);
  const [run] = runs;
  assert.deepEqual([run.profile, run.model], ["codex", "model-of-the-profile"]);
  assert.deepEqual(
    run.gates.map(({ gate, status }) => [gate, status]),
    [["test", "pass"]],
  );
  assert.equal(run.tokens, 4 * TOKENS_PER_CALL);

  assert.equal(model.requests.length, 4);
  for (const request of model.requests) {
    assert.equal(request.model, "model-of-the-profile");
    assert.equal(request.authorization, `Bearer ${DUMMY_KEY}`);
    assert.match(request.text, /Add a farewell/);
  }
  const environment = model.requests.at(-1).toolResults.at(-1);
  assert.match(environment, /SDLC_RUN_ID=T1-1/);
  assert.doesNotMatch(environment, /UNLISTED_VARIABLE|SDLC_DATA_DIR/);

  const { entries } = await api.get("log", { run: run.id });
  const calls = entries.filter((entry) => entry.tool);
  assert.deepEqual(
    calls.map(({ tool }) => tool.status),
    ["completed", "completed", "completed"],
  );
  assert.match(calls[0].text, /^\.\/src\/farewell\.js\n.*\n\+export const farewell/m);
  assert.match(calls[1].text, /^\$ npm test\n.*pass 2/s);
  assert.equal(
    entries.findLast((entry) => entry.kind === "message").text,
    "I added a **farewell** with a test.",
  );
  assert.deepEqual(
    entries.filter((entry) => entry.kind === "note"),
    [],
    "edits in the worktree need no permission, and the preset's mode exists",
  );
});

test("a failed gate goes back to the agent, which mends its work", async (t) => {
  const breakIt = steps(exec("sed -i s/Hello/Howdy/ src/greet.js"), say("Done."));
  const mendIt = steps(exec("sed -i s/Hello/Howdy/ test/greet.test.js"), say("Mended."));
  const script = (request) => (request.text.includes("The test gate failed") ? mendIt : breakIt)(request);
  const { repository, api, model } = await serveWithCodex(t, script);

  const { runs } = await api.waitForTask(await api.run("Greet with Howdy"), "DONE");

  assert.deepEqual(
    runs.map((run) => run.gates[0].status),
    ["fail", "pass"],
  );
  assert.match(model.requests.at(-1).text, /Howdy, Ada/);
  assert.equal(model.requests.at(-1).model, OWN_MODEL);
  assert.match(repository.git("show", "sdlc/integration:src/greet.js"), /Howdy/);
});

test("a person denies one request and allows the next, within one attempt", async (t) => {
  const script = steps(
    outsideSandbox("echo one > ~/denied.txt"),
    outsideSandbox("echo two > ~/allowed.txt"),
    ADD_FAREWELL,
    say("Done."),
  );
  const { scratch, api, model } = await serveWithCodex(t, script);
  const [denied, allowed] = ["denied.txt", "allowed.txt"].map((name) => path.join(scratch.home, name));
  const id = await api.run("Add a farewell");

  const first = await api.waitForTask(id, asksPerson);
  assert.equal(first.task.state, "IN_PROGRESS");
  assert.equal(first.escalations[0].evidence, "$ echo one > ~/denied.txt");
  assert.equal((await api.get("status")).nextAction.kind, "decide");
  await decide(api, first, "deny");

  const second = await api.waitForTask(id, asksPerson);
  assert.match(model.requests.at(-1).text, /Permission for that was denied/);
  assert.equal(existsSync(allowed), false);
  await decide(api, second, "allow");

  const { runs } = await api.waitForTask(id, "DONE");
  assert.equal(existsSync(denied), false);
  assert.equal(readFileSync(allowed, "utf8"), "two\n");
  assert.equal(runs.length, 1);
  assert.equal(runs[0].tokens, 4 * TOKENS_PER_CALL);
});

test("a request to run the gate needs no person, and an unasked write outside the worktree fails", async (t) => {
  const script = steps(ADD_FAREWELL, outsideSandbox("npm test"), exec("touch ~/unasked.txt"), say("Done."));
  const { scratch, api } = await serveWithCodex(t, script);

  const { runs, escalations } = await api.waitForTask(await api.run("Add a farewell"), "DONE");

  assert.deepEqual(escalations, []);
  const { entries } = await api.get("log", { run: runs[0].id });
  assert.ok(entries.some((entry) => entry.text === "Allowed by policy: npm test"));
  assert.equal(existsSync(path.join(scratch.home, "unasked.txt")), false);
});

test("cancel leaves no process, and keeps the work", async (t) => {
  const script = steps(ADD_FAREWELL, exec("sleep 300", { yield_time_ms: 30_000 }), say("Done."));
  const { scratch, repository, api } = await serveWithCodex(t, script);
  const processes = () => processesIn(path.join(scratch.dataDir, "worktrees"));
  const id = await api.run("Add a farewell, slowly");
  await waitFor("the agent's command", () => processes().includes("sleep 300"));
  assert.ok(processes().some((command) => command.includes("app-server")));

  await api.act("cancel", { taskId: id });

  const { task, runs } = await api.waitForTask(id, ({ runs }) => runs[0].status === "cancelled");
  assert.equal(task.state, "CANCELLED");
  assert.deepEqual(processes(), []);
  assert.match(repository.git("show", `${runs[0].commit}:src/farewell.js`), /Goodbye/);
  assert.equal(repository.git("rev-parse", "sdlc/integration"), repository.git("rev-parse", "main"));
});

test("a 401 is AGENT_UNAVAILABLE and burns no attempt, and a retry works after signing in", async (t) => {
  let script = steps(refuse(401, { message: "Incorrect API key provided" }));
  const { api } = await serveWithCodex(t, (request) => script(request));
  const id = await api.run("Add a farewell");

  const { task } = await api.waitForTask(id, "FAILED");
  assert.equal(task.failure.code, "AGENT_UNAVAILABLE");
  assert.match(task.failure.detail, /codex login/);
  assert.equal(task.attemptsUsed, 0);

  script = steps(ADD_FAREWELL, say("Done."));
  await api.act("retry", { taskId: id });
  const { runs } = await api.waitForTask(id, "DONE");
  assert.deepEqual(
    runs.map((run) => run.attempt),
    [1, 1],
  );
});

test("a model that the provider lacks is AGENT_UNAVAILABLE, in the provider's words", async (t) => {
  const script = steps(refuse(400, { type: "invalid_request_error", message: "There is no model `typo`" }));
  const { api } = await serveWithCodex(t, script, { model: "typo" });

  const { task } = await api.waitForTask(await api.run("Add a farewell"), "FAILED");

  assert.equal(task.failure.code, "AGENT_UNAVAILABLE");
  assert.match(task.failure.evidence, /There is no model `typo`/);
  assert.equal(task.attemptsUsed, 0);
});

// Codex reports each of these differently.
const TOO_FAST = refuse(429, { type: "rate_limit_error", message: "Slow down" });
const LIMITS = {
  "a 429 on the first call": steps(TOO_FAST),
  "a 429 part of the way through": steps(ADD_FAREWELL, TOO_FAST),
  "a subscription's usage limit": steps(refuse(429, { type: "usage_limit_reached", plan_type: "plus" })),
};

for (const [limit, script] of Object.entries(LIMITS)) {
  test(`${limit} waits on rate_limit and burns no attempt`, async (t) => {
    const { api } = await serveWithCodex(t, script);
    const id = await api.run("Add a farewell");

    const { task, runs } = await api.waitForTask(id, ({ task }) => task.waitingOn === "rate_limit");

    assert.deepEqual([task.state, task.attemptsUsed, task.failure], ["READY", 0, null]);
    assert.deepEqual(
      runs.map((run) => run.status),
      ["interrupted"],
    );
  });
}
