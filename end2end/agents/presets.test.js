// Each real agent, through its built-in preset. The model is a script: this tests protocol and process
// handling, not skill.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";

import { waitFor } from "../support/index.js";
import { GOAL, farewell } from "./farewell.js";
import { processesIn } from "./isolation.js";
import { USAGE, refuse, say, steps } from "./model.js";
import { AGENTS } from "./presets/index.js";
import { DUMMY_KEY, serve, settle } from "./setup.js";

const DONE = say("I added a **farewell**.");

const merged = (repository) => repository.git("diff", "--name-only", "main", "sdlc/integration").split("\n");
const openEscalation = ({ escalations }) => escalations.find((escalation) => !escalation.resolution);

/** Checks a run of one turn and this many calls, for which the workspace has no `pricing`. */
function assertUsage(agent, run, calls) {
  assert.equal(run.tokens, agent.reportsNoTokens ? null : (agent.countsLastCallOnly ? 1 : calls) * USAGE.total);
  assert.equal(run.costUsd?.toFixed(6), agent.usdPerCall && (calls * agent.usdPerCall).toFixed(6));
}

for (const agent of AGENTS) {
  const scenario = (title, body) => test(`${agent.name}: ${title}`, body);
  const { addSource, addTest } = farewell(agent);
  const profile = { model: agent.model };

  scenario("an edit merges, made by the profile's model", async (t) => {
    const script = steps(addSource, addTest, agent.shell("npm test"), DONE);
    const { repository, api, model } = await serve(t, agent, script, { profile });
    repository.write({ "README.md": "# Half an edit\n", "staged.txt": "staged\n", "notes.txt": "loose\n" });
    repository.git("add", "staged.txt");
    const before = repository.checkout();

    const { runs, escalations } = await settle(api, await api.run(GOAL), "DONE");

    assert.deepEqual(merged(repository), ["src/farewell.js", "test/farewell.test.js"]);
    assert.deepEqual(repository.checkout(), before);
    assert.deepEqual(escalations, [], "the worktree's files and the gate need no person");
    assert.equal(runs.length, 1);
    const [run] = runs;
    assert.deepEqual([run.profile, run.model], [agent.name, agent.model]);
    assert.deepEqual(
      run.gates.map(({ gate, status }) => [gate, status]),
      [["test", "pass"]],
    );
    assertUsage(agent, run, 4);

    assert.equal(model.requests.length, 4);
    for (const request of model.requests) {
      assert.deepEqual([request.model, request.key], [agent.modelOnWire ?? agent.model, DUMMY_KEY]);
      assert.match(request.text, new RegExp(GOAL));
    }

    const { entries } = await api.get("log", { run: run.id });
    const texts = (kind) => entries.filter((entry) => entry.kind === kind).map((entry) => entry.text);
    assert.deepEqual(
      entries.flatMap((entry) => entry.tool?.status ?? []),
      ["completed", "completed", "completed"],
    );
    assert.match(texts("tool")[0], agent.hidesEdits ? /Wrote file/ : /export const farewell/);
    assert.match(texts("tool")[2], /^\$ npm test/);
    assert.equal(texts("message").at(-1), DONE.text);
    assert.match(texts("note").join("\n"), /^Allowed by policy: .*npm test$/m, "the agent asked");
    assert.doesNotMatch(texts("note").join("\n"), /may act without asking/);
  });

  for (const hasBubblewrap of [true, false]) {
    scenario(`an edit merges inside ${hasBubblewrap ? "bubblewrap" : "Landlock"}`, async (t) => {
      const shell = agent.sandboxedShell ?? agent.shell;
      const script = steps(addSource, shell("touch ~/outside.txt; env"), DONE);
      const { scratch, repository, api, model } = await serve(t, agent, script, { sandbox: "require", hasBubblewrap });

      await settle(api, await api.run(GOAL), "DONE");

      assert.deepEqual(merged(repository), ["src/farewell.js"]);
      assert.match(model.requests.at(-1).toolResults[1], /SDLC_RUN_ID=T1-1/, "the command ran");
      assert.equal(existsSync(path.join(scratch.home, "outside.txt")), false);
    });
  }

  const withTools = agent.mcp ? scenario : () => {};
  withTools("update_task over MCP ticks the checklist, with no person asked", async (t) => {
    const tick = (id, note) => agent.mcp("update_task", { id, status: "completed", note });
    const script = steps(
      agent.mcp("list_tasks", {}),
      tick("understand-request", "A farewell is wanted"),
      addSource,
      tick("inspect-context"),
      tick("document"),
      DONE,
    );
    const { api, model } = await serve(t, agent, script);

    const { runs, escalations } = await settle(api, await api.run(GOAL), "DONE");

    assert.deepEqual(escalations, []);
    assert.match(model.requests.at(-1).toolResults[0], /inspect-context/);
    const { tasks } = JSON.parse(readFileSync(path.join(runs[0].artifactsDir, "tasks.json"), "utf8"));
    const item = (id) => tasks.find((task) => task.id === id);
    assert.equal(item("understand-request").note, "A farewell is wanted");
    for (const id of ["understand-request", "inspect-context", "verify", "document"]) {
      assert.equal(item(id).status, "completed", id);
    }
  });

  scenario("a person denies one permission and allows the next, within one attempt", async (t) => {
    const script = steps(
      agent.shell("echo one > ~/denied.txt"),
      agent.shell("env > ~/allowed.txt"),
      addSource,
      DONE,
    );
    const { scratch, repository, api } = await serve(t, agent, script);
    const [denied, allowed] = ["denied.txt", "allowed.txt"].map((name) => path.join(scratch.home, name));
    const id = await api.run(GOAL);

    const first = openEscalation(await settle(api, id, "person"));
    assert.match(first.evidence, /^\$ echo one > ~\/denied\.txt/);
    assert.equal((await api.get("status")).nextAction.kind, "decide");
    await api.act("decide", { escalationId: first.id, disposition: "deny" });

    const second = openEscalation(await settle(api, id, "person"));
    assert.match(second.evidence, /^\$ env > ~\/allowed\.txt/);
    assert.equal(existsSync(allowed), false);
    await api.act("decide", { escalationId: second.id, disposition: "allow" });

    const { runs } = await settle(api, id, "DONE");
    assert.equal(runs.length, 1);
    assert.deepEqual(merged(repository), ["src/farewell.js"]);
    assert.equal(existsSync(denied), false);
    const environment = readFileSync(allowed, "utf8");
    assert.match(environment, /SDLC_RUN_ID=T1-1/);
    assert.doesNotMatch(environment, /UNLISTED_VARIABLE|SDLC_DATA_DIR/);
  });

  scenario("a repair goes on in the same session, and counts only its own usage", async (t) => {
    const attempt = steps(addTest, say("I wrote only the test."));
    const repair = (request) => (request.toolResults.length < 2 ? addSource(request) : DONE);
    const script = (request) => (request.text.includes("The test gate failed") ? repair : attempt)(request);
    const { repository, api, model } = await serve(t, agent, script, { profile });

    const { runs } = await settle(api, await api.run(GOAL), "DONE");

    assert.deepEqual(
      runs.map((run) => run.gates[0].status),
      ["fail", "pass"],
    );
    assert.deepEqual(merged(repository), ["src/farewell.js", "test/farewell.test.js"]);
    const last = model.requests.at(-1);
    assert.match(last.text, /ERR_MODULE_NOT_FOUND/);
    assert.ok(JSON.stringify(last.body).includes("I wrote only the test."), "it holds the first run");
    assert.equal(last.model, agent.modelOnWire ?? agent.model);
    for (const run of runs) assertUsage(agent, run, 2);
    const { entries } = await api.get("log", { run: runs[1].id });
    assert.equal(entries.filter((entry) => entry.tool).length, 1, "the replayed history is left out");
  });

  scenario("cancel leaves no process, and keeps the work", async (t) => {
    const script = steps(addSource, agent.shell("sh -c 'sleep 301 & sleep 300'"), DONE);
    const { scratch, repository, api } = await serve(t, agent, script, { permissions: "allow" });
    const processes = () => processesIn(path.join(scratch.dataDir, "worktrees"));
    const id = await api.run(GOAL);
    await waitFor("the agent's commands", () => processes().filter((it) => /^sleep/.test(it)).length === 2);

    await api.act("cancel", { taskId: id });

    const { task, runs } = await api.waitForTask(id, ({ runs }) => runs[0].status === "cancelled");
    assert.equal(task.state, "CANCELLED");
    assert.deepEqual(processes(), []);
    assert.match(repository.git("show", `${runs[0].commit}:src/farewell.js`), /Goodbye/);
    assert.equal(repository.git("rev-parse", "sdlc/integration"), repository.git("rev-parse", "main"));
  });

  scenario("a 401 is AGENT_UNAVAILABLE and burns no attempt, and a retry works", async (t) => {
    let script = steps(refuse(401, "Incorrect API key provided"));
    const { api } = await serve(t, agent, (request) => script(request));
    const id = await api.run(GOAL);

    const { task } = await settle(api, id, "FAILED");
    assert.deepEqual([task.failure.code, task.attemptsUsed], ["AGENT_UNAVAILABLE", 0]);
    assert.ok(task.failure.detail.includes(`\`${agent.signIn}\``), task.failure.detail);

    script = steps(addSource, DONE);
    await api.act("retry", { taskId: id });
    const { runs } = await settle(api, id, "DONE");
    assert.deepEqual(
      runs.map((run) => run.attempt),
      [1, 1],
    );
  });

  scenario("a 429 waits on rate_limit and burns no attempt", async (t) => {
    const tooFast = refuse(429, "Rate limit reached for requests", { "retry-after": "0" });
    const { repository, api } = await serve(t, agent, steps(addSource, tooFast));

    const { task, runs } = await settle(api, await api.run(GOAL), "rate_limit");

    assert.deepEqual([task.state, task.attemptsUsed, task.failure], ["READY", 0, null]);
    assert.deepEqual(
      runs.map((run) => run.status),
      ["interrupted"],
    );
    assert.match(repository.git("show", `${runs[0].commit}:src/farewell.js`), /Goodbye/);
  });
}
