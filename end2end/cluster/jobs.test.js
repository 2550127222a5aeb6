// A job on a worker behaves as it does on the server, and its tokens open nothing else.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Cluster } from "../support/cluster.js";
import { acpAgent } from "../support/dashboard.js";
import { waitFor } from "../support/index.js";

const WRITE = 'echo "$WORKER" > "$SDLC_TASK_ID.md"';

async function serve(t, config = {}) {
  const cluster = new Cluster();
  t.after(() => cluster.remove());
  const usual = { agents: { scripted: { command: ["agent"] } }, gates: [{ name: "check", command: "true" }] };
  const served = await cluster.serve({ "README.md": "# Shop\n" }, { ...usual, ...config });
  const landed = (file) => served.repository.git("show", `sdlc/integration:${file}`);
  return { cluster, landed, ...served };
}

const post = (server, route, token, body, headers = {}) =>
  fetch(server.url + route, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });

const toolsOf = (server, runToken) => async (name, args) => {
  const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
  const headers = { accept: "application/json, text/event-stream", "mcp-protocol-version": "2025-06-18" };
  return (await (await post(server, "/mcp", runToken, message, headers)).json()).result.structuredContent;
};

test("transcript, tools and messages are live, and Temporal stores no secret", async (t) => {
  const { cluster, server, api, landed } = await serve(t, {
    agents: { scripted: { command: ["agent"], passEnv: ["MODEL_KEY"] } },
    gates: [{ name: "check", command: "! grep -s BROKEN draft.md" }],
  });
  const agent = `
    if [ "$SDLC_ROLE" = helper ]; then echo "I read $(cat draft.md)"; exit; fi
    if grep -q "Use tabs" "$SDLC_PROMPT_FILE"; then echo tabs > draft.md; exit; fi
    echo BROKEN > draft.md; echo "Thinking aloud"
    echo "$SDLC_RUN_TOKEN $SDLC_MCP_URL $MODEL_KEY \${SDLC_WORKER_TOKEN:-unset}" > ~/new; mv ~/new ~/seen
    until [ -e ~/go ]; do sleep 0.1; done`;
  const { scratch } = await cluster.worker("one", agent, { slots: 1, env: { MODEL_KEY: "the-model-key" } });
  const id = await api.run("Write the confidential draft");
  const seen = path.join(scratch.home, "seen");
  await waitFor("the agent", () => existsSync(seen));
  const [runToken, url, key, workerToken] = readFileSync(seen, "utf8").trim().split(" ");
  assert.deepEqual([url, key, workerToken], [`${server.url}/mcp`, "the-model-key", "unset"]);
  const call = toolsOf(server, runToken);

  const log = async () => (await api.get("log", { run: "T1-1" })).entries;
  await waitFor("the transcript", async () => (await log()).some(({ text }) => text.includes("Thinking aloud")));
  assert.equal((await call("run_gates", {})).status, "fail");
  const { session_id } = await call("spawn_session", { prompt: "Read it" });
  await waitFor("the helper", async () => (await call("get_session", { session_id })).state === "completed");
  assert.equal((await call("get_session", { session_id })).last_message, "I read BROKEN");
  await api.act("message", { taskId: id, text: "Use tabs" });
  writeFileSync(path.join(scratch.home, "go"), "");

  const { runs } = await api.waitForTask(id, "DONE");
  assert.deepEqual([landed("draft.md"), runs.length, runs[0].worker], ["tabs", 2, "one"]);
  const headers = { authorization: `Bearer ${server.token}` };
  const page = async () => (await fetch(`${server.url}/w/project/flow?task=${id}`, { headers })).text();
  assert.match(await page(), /<dd>scripted, by tier, on one/);
  await waitFor("Flow to list the worker", async () => /<li>one \(sdlc\): \d of 1/.test(await page()));
  const history = cluster.history();
  assert.ok(history.includes("T1-1"), "the job is in what is searched");
  for (const secret of [runToken, key, cluster.workerToken, server.token, "confidential"]) {
    assert.ok(!history.includes(secret), secret);
  }
});

test("a permission request waits for a person, through a restart of the server", async (t) => {
  const scripted = acpAgent({ ask: "make deploy" }, { cost: 0.25 });
  const { cluster, server, api, landed } = await serve(t, { agents: { scripted }, execution: { permissions: "ask" } });
  await cluster.worker("one", "");
  const id = await api.run("Deploy");
  const open = ({ escalations }) => escalations.find(({ resolution }) => !resolution);
  const first = open(await api.waitForTask(id, open));

  await server.restart();
  const isAskedAgain = (detail) => open(detail) && open(detail).id !== first.id;
  await api.act("decide", { escalationId: open(await api.waitForTask(id, isAskedAgain)).id, disposition: "allow" });

  const { runs } = await api.waitForTask(id, "DONE");
  assert.deepEqual([landed("answers.md"), runs.length, runs[0].costUsd], ["make deploy: allowed", 1, 0.25]);
});

test("a plan that an Architect has submitted outlives a restart of the server", async (t) => {
  const { cluster, server, api, repository } = await serve(t);
  const agent = 'echo "$SDLC_RUN_TOKEN" > ~/new; mv ~/new ~/token; until [ -e ~/go ]; do sleep 0.1; done';
  const { home } = (await cluster.worker("one", agent)).scratch;
  const spec = { workspace: repository.path, objective: "Greet", languages: ["none"], frameworks: ["none"] };
  await server.request("POST", "/tasks", spec);
  await waitFor("the Architect", () => existsSync(path.join(home, "token")));
  const call = toolsOf(server, readFileSync(path.join(home, "token"), "utf8").trim());
  await call("submit_plan", { plan: { steps: [{ id: "one", summary: "Say hello" }] } });

  await server.restart();
  writeFileSync(path.join(home, "go"), "");

  const { steps, runs } = await api.waitForTask("T1", ({ steps }) => steps.length);
  assert.deepEqual([steps[0].title, runs.length], ["Say hello", 1]);
});

test("cancel ends the agent and keeps its work", async (t) => {
  const { cluster, repository, api } = await serve(t);
  const { scratch } = await cluster.worker("one", `${WRITE}; sleep 600`);
  const sleepers = () => scratch.processes().filter((line) => line.startsWith("sleep"));
  const id = await api.run("Hang");
  await waitFor("the agent", () => sleepers().length);

  await api.act("cancel", { taskId: id });

  await api.waitForTask(id, ({ runs }) => runs[0].status === "cancelled");
  assert.deepEqual([sleepers(), repository.git("show", "refs/sdlc/runs/T1-1:T1.md")], [[], "one"]);
});

test("a worker that is stopped hands its files on", async (t) => {
  const { cluster, api, landed } = await serve(t);
  const first = await cluster.worker("first", "echo half > half.md; sleep 600");
  const id = await api.run("Write");
  await waitFor("the agent", () => first.scratch.processes().some((line) => line.startsWith("sleep")));

  first.kill("SIGTERM");
  await waitFor("the worker to exit", () => first.exitCode === 0);
  await cluster.worker("second", WRITE);

  const { runs } = await api.waitForTask(id, "DONE");
  assert.deepEqual([landed("half.md"), landed("T1.md"), runs.length], ["half", "second", 1]);
});

test("a gate finds the queue that it names, and Now says when that has no worker", async (t) => {
  const gates = [
    { name: "plain", command: "touch ~/plain" },
    { name: "render", command: "touch ~/render", queue: "gpu" },
  ];
  const { cluster, api } = await serve(t, { gates });
  const usual = await cluster.worker("usual", WRITE);
  const id = await api.run("Write");
  const says = async () => JSON.stringify((await api.get("status")).nextAction);
  await waitFor("Now to miss the worker", async () => (await says()).includes("The queue gpu has no worker"));

  const gpu = await cluster.worker("big", "", { options: ["--queue", "gpu"] });

  await api.waitForTask(id, "DONE");
  const ran = ({ scratch }) => ["plain", "render"].filter((name) => existsSync(path.join(scratch.home, name)));
  assert.deepEqual([ran(usual), ran(gpu)], [["plain"], ["render"]]);
  assert.doesNotMatch(await says(), /has no worker/);
});

test("the worker token only claims, and a job's token ends when the job is delivered again", async (t) => {
  const { cluster, server, repository, api } = await serve(t, { execution: { maxParallelWorkers: 1 } });
  await api.run("Write");
  const listed = () => JSON.parse(cluster.temporal("activity", "list", "--output", "json"))[0];
  const { activityId: job } = await waitFor("the job", listed);
  const version = (await cluster.scratch.cli(["--version"])).stdout.trim().split(" ")[1];
  const claim = (token, delivery) => post(server, "/worker/claim", token, { version, job, delivery, worker: "w/1/open" });
  const status = async (route, token, body = []) => (await post(server, route, token, body)).status;

  assert.equal((await claim(server.token, 1)).status, 401);
  for (const route of ["/worker/fetch", "/worker/push", "/worker/call", "/mcp", "/api/sdlc.action"]) {
    assert.equal(await status(route, cluster.workerToken), 401, route);
  }
  const { token } = await (await claim(cluster.workerToken, 1)).json();
  assert.deepEqual([await status("/worker/fetch", token), await status("/api/sdlc.action", token)], [200, 401]);
  assert.equal((await claim(token, 2)).status, 401);

  const refs = () => repository.git("for-each-ref", "--format=%(refname) %(objectname)").split("\n");
  const before = refs();
  const checkpoint = { Checkpoint: [repository.git("rev-parse", "main"), 0] };
  assert.equal(await status("/worker/call", token, checkpoint), 200);
  const moved = refs().filter((line) => !before.includes(line));
  assert.deepEqual(moved.map((line) => line.split(" ")[0]), ["refs/sdlc/saved/T1-1/checkpoint"]);
  assert.equal(await status("/worker/call", token, { Checkpoint: ["--all", 0] }), 400);

  await claim(cluster.workerToken, 2);
  assert.equal(await status("/worker/call", token, checkpoint), 401);
  assert.equal(await (await claim(cluster.workerToken, 1)).json(), null);
});

test("a worker with the wrong token says what to set", async (t) => {
  const { cluster } = await serve(t);

  await assert.rejects(cluster.worker("one", "", { env: { SDLC_WORKER_TOKEN: "wrong" } }), /Set SDLC_WORKER_TOKEN/);
});

test("a worker whose token is withdrawn says so, and exits with a failure", async (t) => {
  const { cluster, server, api } = await serve(t);
  const worker = await cluster.worker("one", WRITE);
  writeFileSync(path.join(cluster.scratch.dataDir, "worker-token"), "f".repeat(cluster.workerToken.length));
  await server.restart();

  await api.run("Write");

  await waitFor("the worker to exit", () => worker.exitCode !== null, { timeout: 90_000 });
  assert.equal(worker.exitCode, 1);
  assert.match(worker.output, /Set SDLC_WORKER_TOKEN/);
});

test("a worker keeps idle worktrees only as long as the workspace says", async (t) => {
  const { cluster, api } = await serve(t, { execution: { worktreeRetentionDays: 0 } });
  const { scratch } = await cluster.worker("one", WRITE);

  await api.waitForTask(await api.run("Write"), "DONE");

  const kept = () => readdirSync(path.join(scratch.dataDir, "worktrees"), { recursive: true });
  await waitFor("its worktrees to go", () => !kept().some((name) => /agent-|gates-/.test(name)));
});

test("the time that a run waits for a worker does not count against its limit", async (t) => {
  const { cluster, api } = await serve(t, { execution: { runTimeoutSeconds: 15, maxAttempts: 1 } });
  const first = await cluster.worker("one", "touch ~/started; sleep 300");
  const id = await api.run("Write");
  await waitFor("the agent", () => existsSync(path.join(first.scratch.home, "started")));
  first.kill("SIGTERM");
  await sleep(16_000);

  await cluster.worker("two", WRITE);

  assert.equal((await api.waitForTask(id, "DONE")).runs.length, 1);
});

test("an agent that waits for a missing queue leaves the other workers their slots", async (t) => {
  const agents = { scripted: { command: ["agent"] }, heavy: { command: ["agent"], queue: "gpu" } };
  const { cluster, api } = await serve(t, { agents, tiers: { cheap: "scripted", base: "scripted" } });
  await cluster.worker("usual", WRITE, { slots: 1 });
  await api.waitForTask(await api.run("Train", { profile: "heavy" }), "ASSIGNED");

  await api.waitForTask(await api.run("Write"), "DONE");

  assert.equal((await api.task("T1")).task.state, "ASSIGNED");
});

test("a worker that cannot keep a copy of the repository fails the run, with its name", async (t) => {
  const { cluster, api } = await serve(t);
  const { scratch } = await cluster.worker("cramped", WRITE);
  writeFileSync(path.join(scratch.dataDir, "mirrors"), "not a folder");

  const { task } = await api.waitForTask(await api.run("Write"), "FAILED");

  assert.match(JSON.stringify(task.failure), /On the worker cramped/);
});

test("proof, a gate's edits and a flake all work on a worker", async (t) => {
  const flake = "[ ! -e half.* ] || ! mkdir ~/flaked";
  const { cluster, api, landed } = await serve(t, {
    gates: [
      { name: "format", command: "! grep -s gren half.* || sed -i s/gren/green/ half.*" },
      { name: "test", command: `{ ${flake}; } && for file in tests/*.sh; do [ ! -e $file ] || sh $file || exit 1; done` },
    ],
    review: { autoAcceptUpTo: "R2" },
  });
  const check = `[ "$(sh half.sh)" = green ] || { echo "not ok 1 - is green"; exit 1; }`;
  await cluster.worker("one", `mkdir -p tests; echo "echo gren" > half.sh; echo '${check}' > tests/helper.sh`);

  const { task, runs } = await api.waitForTask(await api.run("Add a colour"), "DONE");
  const [{ proof, gates }] = runs;
  assert.deepEqual([landed("half.sh"), runs.length, gates[1].flaky], ["echo green", 1, true]);
  assert.deepEqual([proof.oldTests, proof.newTests, proof.provingTests], ["hold", "fail_without", ["is green"]]);
  assert.deepEqual(task.riskReasons.slice(0, 1), ["The test gate first flaked with this change"]);
  for (const file of [proof.newLog, gates[1].earlierLogs[0]]) await api.get("log", { run: "T1-1", file });
});

test("a stack is built, moved, repaired and merged on workers, with a second opinion from one", async (t) => {
  const { cluster, api, landed } = await serve(t, { review: { autoAcceptUpTo: "none", secondOpinion: "waiting" } });
  const agent = `case $SDLC_ROLE-$SDLC_STEP_ID in
    reviewer-*) echo '{"summary": "Fine", "findings": []}' ;;
    *-low) echo $SDLC_RUN_ID > low.md; echo low > shared.md ;;
    *-top) test -f low.md; echo top > top.md ;;
    *-rival) if [ -f low.md ]; then echo both; else echo rival; fi > shared.md ;;
  esac`;
  await Promise.all(["one", "two"].map((name) => cluster.worker(name, agent)));
  const steps = [["low"], ["top", "low"], ["rival"]].map(([id, ...depends_on]) => ({ id, summary: id, depends_on }));
  await api.post("import", { content: JSON.stringify({ steps }) });
  const waits = (id, isReady = () => true) =>
    api.waitForTask(id, ({ task }) => task.waitingOn === "review" && isReady(task)).then(({ task }) => task);
  await api.act("dispatch", { taskId: "T3" });
  const read = await waits("T3");

  const verdict = { taskId: "T2", commit: (await waits("T2")).work.commit, verdict: "changes", reviewer: "Grace" };
  await api.post("review", { ...verdict, comments: [{ text: "Again" }] });
  await waits("T3", (task) => task.work.run !== read.work.run);
  await api.act("dispatch", { taskId: "T4" });
  const tasks = [await waits("T2"), read, await waits("T4")];
  assert.deepEqual(tasks[2].stackedOn, ["T2"]);
  await api.post("approve", { reviewer: "Grace", changes: tasks.map(({ id, work }) => ({ taskId: id, commit: work.commit })) });

  await api.waitForTask("T1", "DONE");
  assert.deepEqual(["low.md", "top.md", "shared.md"].map(landed), [tasks[0].work.run, "top", "both"]);
  assert.deepEqual((await api.task("T3")).runs.map((run) => run.role), ["worker", "reviewer", "system"]);
});
