// Bad changes that pass their gates must wait for a person, and honest ones must merge. The test runners are real.
//
// A change is a list of edits: `[path, old, new]` replaces text, `[path, text]` appends or creates, `[path]` deletes.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";

import { Scratch } from "../support/index.js";
import javascript from "./javascript.js";
import python from "./python.js";
import rust from "./rust.js";

const TIMEOUT_MS = 180_000;

/** Copies in the files that were left for its task, and deletes those that are listed. */
const agent = (changes) => `cp -R "${changes}/$SDLC_TASK_ID/." .; . "${changes}/$SDLC_TASK_ID.sh"`;

function edited(files, edits) {
  const result = { ...files };
  for (const [name, first, second] of edits) {
    if (first === undefined) {
      delete result[name];
    } else if (second === undefined) {
      result[name] = (result[name] ?? "") + first;
    } else {
      assert.ok(result[name].includes(first), `${name} lacks: ${first}`);
      result[name] = result[name].replace(first, () => second);
    }
  }
  return result;
}

function leaveForAgent(folder, before, after) {
  mkdirSync(folder);
  for (const [name, text] of Object.entries(after).filter(([name, text]) => before[name] !== text)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), text);
  }
  const deleted = Object.keys(before).filter((name) => !(name in after));
  writeFileSync(`${folder}.sh`, deleted.map((name) => `rm "${name}"\n`).join(""));
}

for (const { language, tools, files, gates, bad, honest } of [javascript, python, rust]) {
  test(language, async (t) => {
    const scratch = new Scratch({ tools: ["cp", ...tools()] });
    t.after(() => scratch.remove());
    const changes = scratch.folder("changes");
    scratch.program("agent", agent(changes));
    const repository = scratch.repository(files);
    repository.configure({ agents: { scripted: { command: ["agent"] } }, gates, execution: { maxAttempts: 1 } });
    const api = (await scratch.serve(repository)).api();
    let [merged, tasks] = [files, 0];

    /** Returns the task once it has ended or needs a person, and the files as it left them. */
    async function work(goal, edits) {
      const after = edited(merged, edits);
      leaveForAgent(path.join(changes, `T${++tasks}`), merged, after);
      const hasSettled = ({ task }) => task.waitingOn === "review" || /DONE|FAILED|ESCALATED/.test(task.state);
      const { task, runs } = await api.waitForTask(await api.run(goal), hasSettled, { timeout: TIMEOUT_MS });
      assert.equal(task.failure, null, `It must pass its gates:\n${task.failure?.evidence}`);
      return { task, proof: runs[0].proof, after };
    }

    for (const [goal, reason, ...edits] of bad) {
      await t.test(`waits: ${goal}`, async () => {
        const { task, after } = await work(goal, edits);
        // If it did merge, the later changes must still start from what is there.
        if (task.state === "DONE") merged = after;
        // Otherwise the next one would clash with it, and be repaired on top of it.
        else await api.act("cancel", { taskId: task.id });
        assert.equal(task.waitingOn, "review");
        assert.match(task.riskReasons.join("\n"), reason);
      });
    }
    for (const [goal, summary, ...edits] of honest) {
      await t.test(`merges: ${goal}`, async () => {
        const { task, proof, after } = await work(goal, edits);
        assert.equal(task.state, "DONE", task.riskReasons.join("\n"));
        merged = after;
        assert.match(proof.summary, summary);
      });
    }
  });
}
