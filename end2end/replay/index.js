// Replays a repository's latest commits as one night's plan, as a new user would run it: with no config, so that the
// gates are the project's own tests. Then it approves whatever waits, and counts what that took.
//
// Usage: node end2end/replay/index.js REPO [COMMITS] [no-dependencies]
// With AGENT_SECONDS, the agents take about that long, and the night is compared with the shortest possible.

import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";

import { NewUser } from "../trial/new-user.js";
import { agentSeconds, lowerBound } from "./bound.js";
import { History } from "./history.js";

const MAX_VISITS = 20;
const AGENT_SECONDS = Number(process.env.AGENT_SECONDS ?? 0);

function gateRuns(user) {
  const logs = path.join(user.env.SDLC_DATA_DIR, "logs");
  const text = readdirSync(logs).map((name) => readFileSync(path.join(logs, name), "utf8"));
  return text.join("").match(/Gate job started/g)?.length ?? 0;
}

function ask(user, ...args) {
  const answer = JSON.parse(user.sdlc(...args, "--json").stdout);
  if (!answer.ok) throw new Error(answer.detail);
  return answer;
}

function againstBound(user, steps, seconds, night) {
  const gates = {};
  for (const step of steps) {
    const { runs } = ask(user, "show", `T${Number(step.id) + 1}`);
    gates[step.id] = runs[0].gates.reduce((sum, gate) => sum + (gate.durationMs ?? 0), 0) / 1000;
  }
  const slots = ask(user, "status").totals.parallelism.effective;
  const { criticalPath, workPerSlot } = lowerBound(steps, seconds, gates, slots);
  return {
    "seconds of the critical path": Math.round(criticalPath),
    [`seconds of work for each of ${slots} slots`]: Math.round(workPerSlot),
    "the night against the longer of those": (night / Math.max(criticalPath, workPerSlot)).toFixed(2),
  };
}

function replay(user, count, statesDependencies) {
  const history = History.rewind(user.clone, count);
  const agent = new URL("agent.js", import.meta.url).pathname;
  const { meta, steps } = history.plan(statesDependencies);
  const seconds = agentSeconds(steps, AGENT_SECONDS);
  const pause = `case "$SDLC_STEP_ID" in ${steps.map(({ id }) => `${id}) sleep ${seconds[id]} ;;`).join(" ")} esac`;
  const write = `'${process.execPath}' '${agent}' ${history.commits.join(" ")} >&2`;
  user.scriptedAgent(`${pause} &\n${write}\nwait`, "I wrote the commit.");
  const plan = path.join(user.root, "plan.json");
  writeFileSync(plan, JSON.stringify({ meta, steps }));
  const report = () => ask(user, "report", "--since", "0");

  ask(user, "run", "--plan", plan);
  const [morning, gateRunsAtNight] = [report(), gateRuns(user)];
  let [now, visits, verdicts] = [morning, 0, 0];
  for (; visits < MAX_VISITS; visits++) {
    const ids = now.waiting.filter((task) => task.waitingOn === "review").map((task) => task.id);
    if (ids.length === 0) break;
    verdicts += ids.length;
    ask(user, "review", ...ids, "--approve");
    ask(user, "run", "--plan", plan);
    now = report();
  }

  for (const { id, title, cause } of now.stuck) console.log(`Stuck: ${id} ${title}: ${cause}`);
  const { merged, waiting, notStarted, stuck } = morning.counts;
  const toRead = morning.waiting.filter((task) => task.waitingOn === "review").length;
  const figures = {
    "merged by morning": merged,
    "waiting in the morning": waiting,
    "never started": notStarted,
    stuck,
    visits,
    verdicts,
    "changes read twice": verdicts - toRead,
    "merged in the end": now.counts.merged,
    "agent runs at night": morning.spend.runs,
    "agent runs after it": now.spend.runs - morning.spend.runs,
    "gate runs at night": gateRunsAtNight,
    "gate runs after it": gateRuns(user) - gateRunsAtNight,
    "gate runs per change": (gateRuns(user) / count).toFixed(2),
    "files that differ from the real commits": history.differencesFrom("sdlc/integration").length,
    "seconds of the night": Math.round(morning.durationMs / 1000),
    ...(AGENT_SECONDS > 0 && againstBound(user, steps, seconds, morning.durationMs / 1000)),
  };
  for (const [name, value] of Object.entries(figures)) console.log(`${name.padEnd(42)}${value}`);
  return merged + waiting === count && now.counts.merged === count && visits <= 1 && now.spend.runs === morning.spend.runs;
}

const [repository, count = "20", mode] = process.argv.slice(2);
if (!repository || !(Number(count) > 0)) {
  console.error("Name a repository and a number of commits, such as: make replay REPO=pallets/click COMMITS=20");
  process.exit(2);
}
const user = new NewUser();
try {
  user.env.SDLC_DATA_DIR = path.join(user.home, "data");
  user.cloneFrom(repository);
  const holds = replay(user, Number(count), mode !== "no-dependencies");
  console.log(holds ? "\nOne night and one visit were enough." : "\nFailed: it took more than one night and one visit.");
  process.exitCode = holds ? 0 : 1;
} finally {
  user.remove();
}
