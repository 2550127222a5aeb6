// What a night's unfinished work costs: tasks that have not started, changes that wait, and a tall stack.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { waitFor } from "../support/index.js";
import { fetchBytes, follow, median, ms, report, reportRatio, sideBySide, time, withServer } from "./measure.js";

const PATIENT = { timeout: 900_000 };

/** Source with no test waits for a review. A goal's note merges by itself. */
const AGENT = `case "$SDLC_STEP_ID" in
hang) exec sleep 3600 ;;
source*) echo "echo $SDLC_RUN_ID" > "$SDLC_STEP_ID.sh" ;;
*) echo x > "$SDLC_TASK_ID.md" ;;
esac`;

const totals = async (api) => (await api.get("status")).totals;

async function runPlan(api, steps) {
  const { parentId } = await api.post("import", { content: JSON.stringify({ steps }) });
  await api.act("dispatch");
  return parentId;
}

/** Calls `use` with a function that times one goal, in a workspace that `prepare` has filled. */
function withTimedGoal(prepare, use) {
  return withServer({ agent: AGENT }, async ({ server, api }) => {
    await prepare(api);
    const next = await follow(server);
    return use(async () => {
      const took = await time(() => Promise.all([api.run("Write"), next((event) => event.to === "DONE")]));
      await sleep(200);
      return took;
    });
  });
}

const timeGoalBeside = (many, few) =>
  withTimedGoal(many, (withMany) => withTimedGoal(few, (withFew) => sideBySide(41, [withMany, withFew])));

export async function unfinished() {
  const requested = (count) => async (api) => {
    const step = (_, n) => ({ id: `s${n}`, summary: `Step ${n}`, depends_on: [n % 10 ? `s${n - 1}` : "hang"] });
    await runPlan(api, [{ id: "hang", summary: "Hang" }, ...Array.from({ length: count - 1 }, step)]);
    await api.waitForTask("T2", "IN_PROGRESS");
  };
  const times = await timeGoalBeside(requested(10_000), requested(30));
  reportRatio("One task beside 10,000 unfinished ones, against 30", times, 1.2);
}

export async function waiting() {
  const inReview = (count) => async (api) => {
    await runPlan(api, Array.from({ length: count }, (_, n) => ({ id: `source${n}`, summary: `Step ${n}` })));
    await waitFor(`${count} reviews`, async () => (await totals(api)).inReview === count, PATIENT);
  };
  const times = await timeGoalBeside(inReview(500), inReview(5));
  reportRatio("One task beside 500 that wait for review, against 5", times, 1.5);
}

export function stack() {
  const HEIGHT = 50;
  const gates = [{ name: "check", command: "echo >> ~/gates" }];
  return withServer({ agent: AGENT, config: { gates } }, async ({ scratch, api }) => {
    const step = (_, n) => ({ id: `source${n}`, summary: `Step ${n}`, depends_on: n ? [`source${n - 1}`] : [] });
    const parentId = await runPlan(api, Array.from({ length: HEIGHT }, step));
    const ids = Array.from({ length: HEIGHT }, (_, n) => `T${n + 2}`);
    const agentRuns = async () => (await totals(api)).spend.runs;
    const verdictOn = async (taskId) => ({ taskId, commit: (await api.task(taskId)).task.work.commit });
    const allWait = async (version) => {
      for (const id of ids) {
        const isOffered = ({ task }) => task.waitingOn === "review" && task.work.run === `${id}-${version}`;
        await api.waitForTask(id, isOffered, PATIENT);
      }
    };
    await allWait(1);

    const comments = [{ text: "Write it again" }];
    const revision = { ...(await verdictOn(ids[0])), verdict: "changes", comments, reviewer: "Bench" };
    const moved = await time(() => api.post("review", revision).then(() => allWait(2)));
    const what = `Agent runs to move ${HEIGHT - 1} changes onto a revised one`;
    report(what, (await agentRuns()) - HEIGHT - 1, 0, "", `all wait again after ${ms(moved)}`);

    const counter = path.join(scratch.home, "gates");
    writeFileSync(counter, "");
    const [changes, runsBefore] = [await Promise.all(ids.map(verdictOn)), await agentRuns()];
    const merged = await time(async () => {
      await api.post("approve", { reviewer: "Bench", changes });
      await api.waitForTask(parentId, "DONE", PATIENT);
    });
    assert.equal(await agentRuns(), runsBefore);
    const detail = `no agent run; all merged after ${ms(merged)}`;
    report(`Gate runs to merge an approved stack of ${HEIGHT}`, readFileSync(counter).length, 2, "", detail);
  });
}

/** Four agents and a gate each keep a core busy, and more tasks wait behind them. */
export function busy() {
  const spin = "while :; do :; done";
  const agent = `case "$SDLC_TASK_ID" in T1) echo x > spin.md ;; *) ${spin} ;; esac`;
  const config = { gates: [{ name: "check", command: `[ ! -e spin.md ] || ${spin}` }], execution: { maxParallelWorkers: 4 } };
  return withServer({ agent, config }, async ({ server, api }) => {
    await api.waitForTask(await api.run("Keep the gate busy"), "VERIFYING");
    const ids = [];
    while (ids.length < 15) ids.push(await api.run("Spin"));
    const [pages, cancels] = [[], []];
    for (const id of ids.slice(0, 11)) {
      await api.waitForTask(id, "IN_PROGRESS");
      for (let count = 0; count < 10; count++, await sleep(50)) pages.push(await time(() => fetchBytes(server, "/w/project/now")));
      cancels.push(await time(() => api.act("cancel", { taskId: id })));
    }
    const detail = (times) => `slowest ${ms(Math.max(...times))}`;
    report("Now's page while agents and gates use every core", median(pages), 100, " ms", detail(pages));
    report("Cancel meanwhile", median(cancels), 100, " ms", detail(cancels));
  });
}
