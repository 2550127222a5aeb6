// The main job on a repository that we did not write, as a new user would run it: a fresh clone, the default data
// directory, the sandbox on, and no config.
//
// Usage: node end2end/trial/index.js REPO [AGENT]
// REPO is `owner/name` on GitHub, a URL or a path. The repository's own setup and tests are run, in the sandbox.
// AGENT is a preset whose real program does the work against a scripted model. Without it, a script does.

import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { PROJECT_ROOT, requireProgram } from "../support/programs.js";
import { editCommand } from "./change.js";
import { NewUser } from "./new-user.js";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

function runScripted(user, edit) {
  user.scriptedAgent(edit, "I added the comment.");
  return user.sdlc("run", user.goal, "--json");
}

/** A real agent gets no network. So the doctor fills the package managers' caches first, and they then work offline. */
function runReal(user, edit, agent) {
  user.sdlc("workspace", "add", ".");
  user.sdlc("doctor");
  user.goOffline();
  const node = `${PROJECT_ROOT}.tools/node/bin/node`;
  const inside = [existsSync(node) ? node : process.execPath, here("real-agent.js"), agent, edit, user.goal];
  const isolate = ["-rn", "sh", "-c", `${requireProgram("ip")} link set lo up && exec "$@"`, "sh"];
  return user.run(requireProgram("unshare"), [...isolate, ...inside]);
}

function report(user, { task, runs }, seconds) {
  console.log(`\n${user.read(".sdlc/config.yml")}`);
  const gates = runs.at(-1)?.gates ?? [];
  for (const { gate, status, durationMs } of gates) {
    console.log(`${status.padEnd(8)} ${gate} ${durationMs === null ? "" : `(${Math.round(durationMs / 1000)} s)`}`);
  }
  const tests = gates.filter(({ gate, status }) => gate.startsWith("test") && status === "pass");
  for (const { gate } of tests) {
    const log = user.sdlc("logs", runs.at(-1).id, "--gate", gate).stdout;
    console.log(`\nThe end of ${gate}:\n${log.trimEnd().split("\n").slice(-8).join("\n")}`);
  }
  const isSandboxed = JSON.parse(user.sdlc("status", "--json").stdout).project.sandboxed;
  const problems = [
    !(task.state === "DONE" || task.waitingOn === "review") && `the task is ${task.state}`,
    tests.length === 0 && "no test gate passed the change",
    runs.length !== 1 && `it took ${runs.length} runs`,
    !isSandboxed && "there was no sandbox",
  ].filter(Boolean);
  const verdict = problems.length ? `Failed: ${problems.join(", ")}` : "Passed";
  console.log(`\n${verdict}, after ${seconds} s.`);
  return problems.length === 0;
}

const [repository, agent] = process.argv.slice(2);
if (!repository) {
  console.error("Name a repository, such as: make trial REPO=pallets/click");
  process.exit(2);
}
const user = new NewUser();
try {
  user.cloneFrom(repository);
  const { edit, goal } = editCommand(user.clone);
  user.goal = goal;
  const began = Date.now();
  const { stdout } = agent ? runReal(user, edit, agent) : runScripted(user, edit);
  const detail = JSON.parse(stdout);
  if (!detail.ok) throw new Error(detail.detail);
  process.exitCode = report(user, detail, Math.round((Date.now() - began) / 1000)) ? 0 : 1;
} finally {
  user.remove();
}
