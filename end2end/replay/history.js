// The commits that are replayed. `commits[0]` is where the night starts, and each later one is a step.

import { execFileSync } from "node:child_process";

export class History {
  #dir;

  constructor(dir, commits) {
    [this.#dir, this.commits] = [dir, commits];
  }

  /** Takes the clone's branch back by `count` commits. A merged pull request counts as one. */
  static rewind(dir, count) {
    const history = new History(dir, []);
    history.commits = history.git("rev-list", "--first-parent", "--reverse", `-${count + 1}`, "HEAD").trim().split("\n");
    if (history.commits.length <= count) throw new Error(`The repository has fewer than ${count + 1} commits.`);
    history.git("reset", "--quiet", "--hard", history.commits[0]);
    return history;
  }

  git(...args) {
    const options = { cwd: this.#dir, encoding: "utf8", maxBuffer: Infinity };
    return execFileSync("git", ["--literal-pathspecs", ...args], options);
  }

  filesBetween(from, to) {
    return this.git("diff", "--name-only", "--no-renames", "-z", from, to).split("\0").filter(Boolean);
  }

  filesOf(step) {
    return this.filesBetween(this.commits[step - 1], this.commits[step]);
  }

  differencesFrom(revision) {
    return this.filesBetween(this.commits.at(-1), revision);
  }

  /** With dependencies, a step waits for the last earlier one that touched each of its files. */
  plan(statesDependencies) {
    const lastToTouch = new Map();
    const steps = this.commits.slice(1).map((commit, index) => {
      const [id, files] = [String(index + 1), this.filesOf(index + 1)];
      const earlier = new Set(files.flatMap((file) => lastToTouch.get(file) ?? []));
      for (const file of files) lastToTouch.set(file, id);
      const summary = this.git("log", "-1", "--format=%s", commit).trim();
      return { id, summary, depends_on: statesDependencies ? [...earlier] : [] };
    });
    return { meta: { title: `Replay ${steps.length} commits` }, steps };
  }
}
