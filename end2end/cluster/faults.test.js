// The crash test's plan on three workers, of which one dies and one freezes, under a server that restarts.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";

import { Invariants } from "../crash/invariants.js";
import { Reviewer } from "../crash/reviewer.js";
import { CONFIG, FILES, STEPS, agent, plan } from "../crash/work.js";
import { Cluster } from "../support/cluster.js";
import { waitFor } from "../support/index.js";
import { seeded } from "../support/random.js";

const NAMES = ["killed", "frozen", "steady"];
const LONG_WAIT = { timeout: 300_000 };

/** Each worker's first agent writes a file, waits to be let go, and writes another. */
const holding = (signals) => `
echo "$SDLC_RUN_ID $WORKER" >> ${signals}/launches
if mkdir ${signals}/$WORKER 2> /dev/null; then
  echo half > half-$WORKER.md
  echo "$SDLC_RUN_ID" > ${signals}/$WORKER/new; mv ${signals}/$WORKER/new ${signals}/$WORKER/run
  until [ -e ${signals}/$WORKER/go ]; do sleep 0.1; done
  echo rest > rest-$WORKER.md
fi`;

test("each of 30 tasks lands once, through a killed worker, a frozen one and a restart", async (t) => {
  const cluster = new Cluster();
  t.after(() => cluster.remove());
  const [signals, ledger] = ["signals", "ledger"].map((name) => cluster.scratch.folder(name));
  const config = { ...CONFIG, execution: { maxAttempts: 10 } };
  const { repository, server, api } = await cluster.serve(FILES, config, { workerTimeout: 10 });
  const workers = {};
  for (const name of NAMES) {
    workers[name] = await cluster.worker(name, holding(signals) + agent(ledger), { options: ["--checkpoint-every", "1"] });
  }
  await waitFor("three workers", async () => (await api.get("status")).totals.parallelism.workers?.length === 3);
  const { parentId, tasks } = await api.post("import", { content: JSON.stringify(plan(seeded(1))) });
  await api.act("dispatch", { taskId: parentId });

  const held = {};
  for (const name of NAMES) {
    const file = path.join(signals, name, "run");
    await waitFor(`an agent on ${name}`, () => existsSync(file));
    held[name] = readFileSync(file, "utf8").trim();
    const checkpoint = `refs/sdlc/saved/${held[name]}/checkpoint`;
    const saved = () => repository.git("for-each-ref", checkpoint) && repository.git("ls-tree", checkpoint);
    await waitFor(`a checkpoint from ${name}`, () => saved().includes(`half-${name}.md`));
  }
  const launches = (name) => {
    const lines = readFileSync(path.join(signals, "launches"), "utf8").split("\n");
    return lines.filter((line) => line.startsWith(`${held[name]} `)).map((line) => line.split(" ")[1]);
  };
  const letGo = (name) => writeFileSync(path.join(signals, name, "go"), "");

  workers.killed.kill("SIGKILL");
  workers.frozen.kill("SIGSTOP");
  await waitFor("both jobs to go elsewhere", () => launches("killed")[1] && launches("frozen")[1], LONG_WAIT);
  letGo("frozen");
  workers.frozen.kill("SIGCONT");
  await waitFor("the thawed worker to be refused", () => /another worker/.test(workers.frozen.output));
  await server.restart("SIGKILL");
  letGo("steady");

  const reviewer = new Reviewer(api);
  let unfinished;
  const isDone = async () => {
    await reviewer.visit();
    unfinished = (await api.get("flow")).tasks.filter((task) => task.state !== "DONE");
    return (await api.task(parentId)).task.state === "DONE";
  };
  const standing = ({ id, state, waitingOn, failure }) => [id, state, waitingOn, failure?.detail].join(" ");
  await waitFor(() => `the plan. These are left:\n${unfinished.map(standing).join("\n")}`, isDone, LONG_WAIT);
  const { parallelism } = (await api.get("status")).totals;
  assert.ok(parallelism.workers.some(({ name }) => name === "frozen"), "the thawed worker works on");
  const landed = repository.git("ls-tree", "--name-only", "sdlc/integration").split("\n");
  assert.deepEqual(
    landed.filter((name) => name.endsWith(".md")),
    ["half-frozen.md", "half-killed.md", "half-steady.md", "rest-steady.md"],
    "checkpoints were taken up, and the late result was not",
  );
  assert.deepEqual(NAMES.map(launches), [["killed", "steady"], ["frozen", "steady"], ["steady"]]);
  for (const id of Object.values(held)) {
    const { runs } = await api.task(id.split("-")[0]);
    const { worker, failure } = runs.find((run) => run.id === id);
    assert.equal(worker, "steady");
    assert.ok([undefined, "GATE_FAILED", "MERGE_CONFLICT", "MERGE_GATE_FAILED"].includes(failure?.code), id);
  }

  await server.stop();
  const invariants = new Invariants(cluster.scratch, repository, cluster.scratch.folder("no-ledger"), reviewer.approved);
  for (const { id, title } of tasks) invariants.acknowledged.set(id, title);
  const stored = await invariants.check({ isFinal: true });
  assert.equal(stored.filter((task) => task.state === "DONE").length, STEPS + 1);
  assert.deepEqual(workers.killed.scratch.processes(), [], "the dead worker left no agent behind");
});
