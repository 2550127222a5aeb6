// One plan, worked to its end by a server that is killed again and again.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { Scratch, waitFor } from "../support/index.js";
import { seeded } from "../support/random.js";
import { Invariants } from "./invariants.js";
import { Reviewer } from "./reviewer.js";
import { GAPS, Traps } from "./traps.js";
import { CONFIG, FILES, STEPS, agent, plan } from "./work.js";

const LONGEST_LIFE_MS = 1200;
const TRAP_PATIENCE_MS = 40_000;
const AT_RANDOM = "at a random moment";

/**
 * Kills the server up to `kills` times, every other time at one of the gaps. Returns where each kill fell, and
 * the reasons for which tasks were sent back. `afterKill` may tamper with the scratch folder.
 */
export async function round({ seed, kills, afterKill, history }) {
  const scratch = new Scratch({ tools: ["setsid", "sort", "uniq"] });
  try {
    return await play(scratch, seeded(seed), kills, afterKill, history);
  } catch (error) {
    error.message += ` (seed ${seed})`;
    throw error;
  } finally {
    await scratch.remove();
  }
}

async function play(scratch, random, kills, afterKill, history) {
  const [ledger, traps] = [scratch.folder("ledger"), new Traps(scratch)];
  scratch.program("agent", agent(ledger));
  const repository = scratch.repository(FILES);
  repository.configure({ ...CONFIG, history });
  const server = await scratch.serve(repository);
  const api = server.api();
  const reviewer = new Reviewer(api);
  const invariants = new Invariants(scratch, repository, ledger, reviewer.approved);
  const isIdle = () => api.get("status").then(({ totals }) => totals.inFlight === 0, () => false);
  const { parentId, tasks: steps } = await api.post("import", { content: JSON.stringify(plan(random)) });
  for (const { id, title } of steps) invariants.acknowledged.set(id, title);
  await api.act("dispatch", { taskId: parentId });

  const fell = [];
  while (fell.length < kills) {
    const gaps = Object.keys(GAPS);
    const gap = fell.length % 2 ? gaps[(fell.length >> 1) % gaps.length] : undefined;
    if (gap) traps.set(gap);
    const deadline = Date.now() + (gap ? TRAP_PATIENCE_MS : random() * LONGEST_LIFE_MS);
    // A write races the kill, and counts only if it was answered.
    const title = `Note ${fell.length}`;
    const write = sleep(gap ? 0 : deadline - Date.now() - random() * 40)
      .then(() => api.run(title, { backlog: true }))
      .then((id) => invariants.acknowledged.set(id, title), () => {});
    // A plan that has ended springs no trap.
    const hasEnded = () => api.task(parentId).then(({ task }) => task.state === "DONE", () => false);
    for (let turn = 1; server.isRunning && Date.now() < deadline; turn++) {
      if (gap && turn % 200 === 0 && (await hasEnded())) break;
      if (turn % 40 === 0 && (await isIdle())) await reviewer.visit();
      await sleep(5);
    }
    const place = server.isRunning ? AT_RANDOM : gap;
    assert.ok(place, `The server ended by itself:\n${server.output}`);
    await server.stop("SIGKILL");
    await write;
    traps.clear();

    const tasks = await invariants.check();
    afterKill?.(scratch);
    await server.start();
    if (tasks.find((task) => task.id === parentId).state === "DONE") break;
    fell.push(place);
  }

  const isOver = async () => {
    const { inFlight, inReview } = (await api.get("status")).totals;
    await reviewer.visit();
    return inFlight + inReview === 0;
  };
  await waitFor("the plan to end", isOver, { timeout: 240_000 });
  const details = await Promise.all(steps.map(({ id }) => api.task(id)));
  for (const { task, events } of details) {
    assert.equal(task.state, "DONE", `${task.id}, after:\n${events.map((event) => event.message).join("\n")}\n`);
  }
  await server.stop();
  const tasks = await invariants.check({ isFinal: true });
  assert.equal(tasks.filter((task) => task.state === "DONE").length, STEPS + 1);
  const shared = repository.git("show", "sdlc/integration:shared.txt").split("\n");
  assert.deepEqual(shared.sort(), ["s12", "s17", "s2", "s22", "s27", "s7", "start"]);
  const inStep = (ending) => details.filter(({ task }) => ending.test(task.sourceId));
  for (const { task } of inStep(/[09]$/)) {
    assert.equal(repository.git("show", `sdlc/integration:${task.sourceId}.txt`), "green", "a gate's edit is merged");
  }
  for (const { task, runs } of inStep(/[58]$/)) {
    const { oldTests, newTests } = runs.find((run) => run.id === task.work.run).proof;
    assert.deepEqual([oldTests, newTests], ["hold", "fail_without"], `the proof of ${task.id}`);
  }
  return { fell, failures: details.flatMap(({ runs }) => runs.flatMap((run) => run.failure?.code ?? [])) };
}
