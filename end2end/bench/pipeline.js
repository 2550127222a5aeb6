// What the orchestrator adds to the agents' own time.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { waitFor } from "../support/index.js";
import { randomSteps, seeded } from "../support/random.js";
import { follow, median, report, reportRatio, sideBySide, time, withServer } from "./measure.js";

/** The git work of one task. Its worktrees are removed afterwards, outside the timing. */
const BY_HAND = `set -e
git worktree add -q --detach ../work merged
(cd ../work; sh -c "echo x > $1.md"; git add --all; git commit -qm Work; git rev-parse HEAD > ../commit)
git worktree add -q --detach ../gate "$(cat ../commit)"
(cd ../gate; sh -c true; git checkout -q --detach merged; git merge -q --no-ff -m Merge "$(cat ../commit)"; git branch -f merged)`;

export function task() {
  return withServer({}, async ({ scratch, server, api }) => {
    const next = await follow(server);
    const other = scratch.repository({ "README.md": "# Bench\n" }, "by-hand/project");
    other.git("branch", "merged");
    const ours = async () => {
      const took = await time(() => Promise.all([api.run("Write"), next((event) => event.to === "DONE")]));
      await sleep(100);
      return took;
    };
    const theirs = async (round) => {
      const options = { cwd: other.path, env: scratch.env };
      const took = await time(() => execFileSync("sh", ["-c", BY_HAND, "sh", `${round}`], options));
      for (const name of ["work", "gate"]) other.git("worktree", "remove", `../${name}`);
      return took;
    };
    const polled = async () => {
      const took = await time(async () => {
        const id = await api.run("Write");
        while ((await api.task(id)).task.state !== "DONE") await sleep(5);
      });
      await next((event) => event.to === "DONE");
      await sleep(100);
      return took;
    };
    const [followed, byHand, byPolling] = await sideBySide(41, [ours, theirs, polled]);
    reportRatio("One task, request to DONE, against a shell script", [followed, byHand], 1);
    reportRatio("The same for a client that polls every 5 ms", [byPolling, byHand], 1);
  });
}

export async function graph() {
  const SLOTS = 8;
  const agent = 'read -r seconds < ~/"$SDLC_STEP_ID"; sleep "$seconds"; echo x > "$SDLC_TASK_ID.md"';
  const ratios = [];
  for (const seed of [1, 2, 3, 4, 5]) {
    await withServer({ agent, config: { execution: { maxParallelWorkers: SLOTS } } }, async ({ scratch, server, api }) => {
      const random = seeded(seed);
      const [steps, ends] = [randomSteps(random, 200, 3), {}];
      let work = 0;
      for (const { id, depends_on } of steps) {
        const sleeps = Math.round(2000 + 2000 * random());
        writeFileSync(path.join(scratch.home, id), `${sleeps / 1000}\n`);
        ends[id] = sleeps + Math.max(0, ...depends_on.map((other) => ends[other]));
        work += sleeps;
      }
      const { parentId } = await api.post("import", { content: JSON.stringify({ steps }) });
      const next = await follow(server);
      const done = () => next((event) => event.taskId === parentId && event.to === "DONE");
      const took = await time(() => Promise.all([api.act("dispatch"), done()]));
      ratios.push(took / Math.max(work / SLOTS, ...Object.values(ends)));
    });
  }
  const detail = `seeds 1 to 5: ${ratios.map((ratio) => ratio.toFixed(3)).join(", ")}`;
  report("200 tasks on 8 slots, against the lower bound", median(ratios), 1.1, "×", detail);
}

export async function batch() {
  for (const [bad, limit] of [[undefined, 3], ["T20", 12]]) {
    // The bad change passes alone, and fails beside any other.
    const command = `echo >> ~/gates; sleep 0.5; set -- T*.md; [ $# = 1 ] || [ ! -e ${bad}.md ]`;
    const agent = '[ "$SDLC_RUN_ID" = "$SDLC_TASK_ID-1" ]; echo x > "$SDLC_TASK_ID.md"';
    // With working ahead, `sdlc/proposed` would find it before the merge queue does.
    const execution = { maxParallelGates: 8, maxAttempts: 1, workAhead: 0 };
    await withServer({ agent, config: { gates: [{ name: "check", command }], execution } }, async ({ scratch, api }) => {
      const totals = async () => (await api.get("status")).totals;
      for (let count = 0; count < 32; count++) await api.run("Write", { risk: "R2" });
      await waitFor("32 reviews", async () => (await totals()).inReview === 32);
      const counter = path.join(scratch.home, "gates");
      writeFileSync(counter, "");

      for (const { id, work } of (await api.get("flow")).tasks) {
        await api.post("review", { taskId: id, commit: work.commit, verdict: "approve", reviewer: "Bench" });
      }
      await waitFor("the queue to empty", async () => (await totals()).inFlight === 0);

      const landed = (await totals()).byState.DONE;
      assert.equal(landed, bad ? 31 : 32);
      const what = `Gate runs for 32 accepted changes${bad ? ", one of them bad" : ""}`;
      report(what, readFileSync(counter).length, limit, "", `${landed} landed`);
    });
  }
}

export function stop() {
  const agent = 'trap "" TERM; echo x > half.md; while sleep 1; do :; done';
  return withServer({ agent, config: { execution: { maxParallelWorkers: 8 } } }, async ({ server, api, repository }) => {
    for (let count = 0; count < 8; count++) await api.waitForTask(await api.run("Hang"), "IN_PROGRESS");
    await sleep(500);
    const took = await time(() => server.stop());
    for (let task = 1; task <= 8; task++) repository.git("cat-file", "-e", `refs/sdlc/runs/T${task}-1:half.md`);
    report("SIGTERM to exit, with 8 agents that ignore it", took / 1000, 5, " s", "all work saved");
  });
}
