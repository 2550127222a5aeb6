// Throughput on Temporal workers, and what one job costs the server.

import { readFileSync } from "node:fs";

import { Cluster } from "../support/cluster.js";
import { waitFor } from "../support/index.js";
import { follow, time } from "./measure.js";

const [SLOTS, TASKS, SECONDS] = [2, 32, 10];
const CONFIG = { agents: { scripted: { command: ["agent"] } }, gates: [{ name: "check", command: "true" }] };
const FILES = { "README.md": "# Bench\n" };

/** Of the process and the children that it has waited for, in milliseconds. */
function cpu(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 17);
  return 10 * ticks.reduce((sum, count) => sum + Number(count), 0);
}

const memory = (pid) => readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)[1] / 1024;
const row = (what, value, least = "", target = "", detail = "") =>
  console.log(`| ${what} | ${value} | ${least} | ${target} | ${detail} |`);

async function withWorkers(count, agent, options, tasks, use) {
  const cluster = new Cluster();
  try {
    const { server, api } = await cluster.serve(FILES, CONFIG);
    for (let index = 0; index < count; index++) await cluster.worker(`w${index}`, agent, options);
    const totals = async () => (await api.get("status")).totals;
    await waitFor("the workers", async () => (await totals()).parallelism.workers.length === count);
    const steps = Array.from({ length: tasks }, (_, index) => ({ id: `s${index}`, summary: `Step ${index}` }));
    const { parentId } = await api.post("import", { content: JSON.stringify({ steps }) });
    return await use({ server, api, totals, parentId });
  } finally {
    await cluster.remove();
  }
}

export async function workers() {
  const agent = `sleep ${SECONDS}; echo x > "$SDLC_TASK_ID.md"`;
  let alone;
  for (const count of [1, 2, 4]) {
    await withWorkers(count, agent, { slots: SLOTS }, TASKS, async ({ server, api, parentId }) => {
      const [next, before] = [await follow(server), cpu(server.pid)];
      const done = () => next((event) => event.taskId === parentId && event.to === "DONE");
      const took = await time(() => Promise.all([api.act("dispatch"), done()]));
      alone ??= took;
      const target = count === 4 ? ["at least 3.5×", alone / took >= 3.5 ? "met" : "**missed**"] : ["", ""];
      const cost = Math.round((cpu(server.pid) - before) / TASKS);
      const detail = `${((TASKS * 60_000) / took).toFixed(1)} tasks a minute; ${cost} ms of the server's CPU each`;
      row(`Throughput with ${count} of the workers`, `${(alone / took).toFixed(2)}×`, ...target, detail);
    });
  }
}

/** Each agent writes a line of transcript a second, and changes a file between checkpoints. */
export async function crowd() {
  const [agents, seconds] = [100, 60];
  const agent = 'while sleep 1; do echo "Still at work"; echo x >> notes.md; done';
  await withWorkers(1, agent, { slots: agents }, agents, async ({ server, api, totals }) => {
    const idle = memory(server.pid);
    await api.act("dispatch");
    await waitFor("every agent", async () => (await totals()).byState.IN_PROGRESS >= agents, { interval: 1000 });
    const before = cpu(server.pid);
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    const [share, grown] = [(cpu(server.pid) - before) / seconds / 10, memory(server.pid) - idle];
    row(`Server with ${agents} agents at work`, `${share.toFixed(1)}% of a core`, "", "", `${grown.toFixed(1)} MiB above idle`);
  });
}
