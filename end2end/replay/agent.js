// An agent that never errs, since it knows what the project's authors wrote. Its arguments are the replayed commits.
//
// It applies its step's commit to the files that it is given. Where that does not apply, it writes the file as the
// authors had it at the first commit that holds both. After a failed gate, it does that for the whole tree.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

import { History } from "./history.js";

const history = new History(process.cwd(), process.argv.slice(2));
const { commits } = history;
const step = Number(process.env.SDLC_STEP_ID);
const prompt = readFileSync(process.env.SDLC_PROMPT_FILE, "utf8");
const base = prompt.includes("already hold the earlier attempt") ? "HEAD^" : "HEAD";
const scratch = mkdtempSync(path.join(tmpdir(), "replay-"));

const read = (commit, file) => spawnSync("git", ["show", `${commit}:${file}`], { maxBuffer: Infinity }).stdout;
const restore = (commit, file) => history.git("restore", "--source", commit, "--staged", "--worktree", "--", file);

/** The file of `onto` with the change between `from` and `to`, or null if they conflict. */
function merged(file, onto, from, to) {
  const copies = [onto, from, to].map((commit, index) => {
    writeFileSync(path.join(scratch, String(index)), read(commit, file));
    return path.join(scratch, String(index));
  });
  const { status, stdout } = spawnSync("git", ["merge-file", "--stdout", ...copies], { maxBuffer: Infinity });
  return status === 0 ? stdout : null;
}

/** The first commit from this step on in which `files` hold all that the base has changed in them. */
function firstThatHolds(files) {
  const holds = (commit, file) => merged(file, commit, commits[0], base)?.equals(read(commit, file));
  return commits.slice(step).find((commit) => files.every((file) => holds(commit, file))) ?? commits.at(-1);
}

if (/## The last attempt failed\n\n[^\n]* gate /.test(prompt)) {
  restore(firstThatHolds(history.filesBetween(commits[0], base)), ".");
} else {
  restore(base, ".");
  const differing = new Set(history.filesBetween(commits[step - 1], base));
  const outdated = new Set(history.filesBetween(commits[step], base));
  for (const file of history.filesOf(step).filter((file) => outdated.has(file))) {
    const text = differing.has(file) && merged(file, base, commits[step - 1], commits[step]);
    if (text?.length && read(base, file).length) writeFileSync(file, text);
    else restore(differing.has(file) ? firstThatHolds([file]) : commits[step], file);
  }
}
