// What must hold whenever the server is down, before any recovery has run.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";

import { waitFor } from "../support/index.js";
import { GATE } from "./work.js";

const INTEGRATION = "sdlc/integration";

export class Invariants {
  /** The tasks that the API said it had made, by id, each with its title. */
  acknowledged = new Map();
  #scratch;
  #repository;
  #ledger;
  #approved;
  #proven = new Set();
  #saved = new Set();

  constructor(scratch, repository, ledger, approved) {
    [this.#scratch, this.#repository, this.#ledger, this.#approved] = [scratch, repository, ledger, approved];
  }

  /** Returns the tasks. With `isFinal`, no work may be left in a worktree. */
  async check({ isFinal = false } = {}) {
    const survivors = () => this.#scratch.processes();
    await waitFor(() => `these to end: ${survivors()}`, () => survivors().length === 0, { timeout: 15_000 });
    const tasks = await this.#storedTasks();
    for (const [id, title] of this.acknowledged) {
      assert.equal(tasks.find((task) => task.id === id)?.title, title, `${id} was acknowledged`);
    }
    this.#gitAgrees(tasks);
    this.#nothingMergedEarly(tasks);
    this.#noFileIsLost(isFinal);
    this.#everyPositionPasses();
    return tasks;
  }

  /** A command that finds no server reads the database, and recovers nothing. */
  async #storedTasks() {
    const { status, stdout, stderr } = await this.#scratch.cli(["tasks", "--json"], { cwd: this.#repository.path });
    assert.equal(status, 0, stdout + stderr);
    const { columns } = JSON.parse(stdout);
    for (const { state, total, tasks } of columns) assert.equal(tasks.length, total, `the count of ${state}`);
    return columns.flatMap((column) => column.tasks);
  }

  #lines(...args) {
    return this.#repository.git(...args).split("\n").filter(Boolean);
  }

  #gitAgrees(tasks) {
    const format = "--format=%(trailers:key=Sdlc-Task,valueonly,separator=%x20) %H";
    const merges = this.#lines("log", "--first-parent", format, `main..${INTEGRATION}`).sort();
    const accepted = ["refs/tags/sdlc/accepted", "refs/sdlc/accepted"];
    const tags = this.#lines("for-each-ref", "--format=%(refname:lstrip=-1) %(objectname)", ...accepted);
    assert.deepEqual(tags.sort(), merges, "each task has one merge, and its tag");

    const recorded = (state) =>
      tasks.filter((task) => task.state === state && task.mergeCommit).map((task) => `${task.id} ${task.mergeCommit}`);
    const [done, intended] = [recorded("DONE"), recorded("MERGING")];
    assert.deepEqual(merges.filter((merge) => !intended.includes(merge)), done.sort(), "git and the database agree");
    assert.equal(done.length, tasks.filter((task) => task.state === "DONE" && !task.stepCount).length);
  }

  /** Every run writes a file of its own name, so the files of the branch tell whose lines have reached it. */
  #nothingMergedEarly(tasks) {
    const format = "--format=%(trailers:key=Sdlc-Task,valueonly)";
    const merged = this.#lines("log", "--first-parent", "--reverse", format, `main..${INTEGRATION}`);
    for (const [place, id] of merged.entries()) {
      const { dependsOn, risk } = tasks.find((task) => task.id === id);
      assert.ok(risk !== "R4" || this.#approved.has(id), `${id} merged unreviewed`);
      for (const beneath of dependsOn) assert.ok(merged.slice(0, place).includes(beneath), `${id} merged before ${beneath}`);
    }
    for (const file of this.#lines("ls-tree", "--name-only", INTEGRATION, "work/")) {
      assert.ok(merged.includes(file.match(/T\d+/)[0]), `${file} came in with another change`);
    }
  }

  #noFileIsLost(isFinal) {
    const pool = path.join(this.#scratch.dataDir, "worktrees/project");
    const worktrees = isFinal || !existsSync(pool) ? [] : readdirSync(pool);
    for (const run of readdirSync(this.#ledger).filter((run) => !this.#saved.has(run))) {
      const file = `work/${run}.txt`;
      const options = { cwd: this.#repository.path, env: this.#scratch.env };
      if (spawnSync("git", ["cat-file", "-e", `refs/sdlc/runs/${run}:${file}`], options).status === 0) {
        this.#saved.add(run);
      } else {
        assert.ok(worktrees.some((name) => existsSync(path.join(pool, name, file))), `${file} is lost`);
      }
    }
  }

  #everyPositionPasses() {
    for (const commit of this.#lines("rev-list", "--walk-reflogs", INTEGRATION)) {
      if (this.#proven.has(commit)) continue;
      const cwd = this.#scratch.folder("proof");
      const archive = execFileSync("git", ["archive", commit], { cwd: this.#repository.path, env: this.#scratch.env });
      execFileSync("tar", ["-x"], { cwd, input: archive });
      assert.equal(spawnSync("sh", ["-c", GATE], { cwd }).status, 0, `${INTEGRATION} stood at ${commit}`);
      rmSync(cwd, { recursive: true });
      this.#proven.add(commit);
    }
  }
}
