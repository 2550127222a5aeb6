// What the benchmarks share: timing, the report's rows, and a served repository.

import { Agent, get } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";

import { Scratch } from "../support/index.js";

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
export const ms = (time) => (time < 10 ? `${time.toFixed(2)} ms` : `${Math.round(time).toLocaleString("en")} ms`);

export async function time(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The median time of each piece of work. They take turns, so that the machine's moods hit all alike. */
export async function sideBySide(rounds, works) {
  const times = works.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, work] of works.entries()) times[index].push(await work(round));
  }
  return times.map(median);
}

/** One row of a Markdown table. */
export function report(what, value, limit, unit, detail = "") {
  const shown = Number.isInteger(value) ? value.toLocaleString("en") : value.toFixed(2);
  const verdict = value <= limit ? "met" : "**missed**";
  console.log(`| ${what} | ${shown}${unit} | ${limit.toLocaleString("en")}${unit} | ${verdict} | ${detail} |`);
}

export const reportRatio = (what, [ours, theirs], limit) =>
  report(what, ours / theirs, limit, "×", `${ms(ours)} against ${ms(theirs)}`);

/** Runs `use` on a served repository, which is removed afterwards. */
export async function withServer({ files = { "README.md": "# Bench\n" }, agent, config = {}, ...more }, use) {
  const scratch = new Scratch(more.scratch);
  try {
    const repository = scratch.repository(files);
    repository.configure({
      agents: { scripted: { command: [scratch.program("agent", agent ?? 'echo x > "$SDLC_TASK_ID.md"')] } },
      gates: [{ name: "check", command: "true" }],
      review: { autoAcceptUpTo: "R1" },
      ...config,
    });
    const server = await scratch.serve(repository);
    const api = server.api();
    await api.get("status");
    return await use({ scratch, repository, server, api });
  } finally {
    await scratch.remove();
  }
}

/** Returns a function that waits for the next event that matches. Polling would add load and delay. */
export async function follow(server) {
  const headers = { authorization: `Bearer ${server.token}` };
  const { body } = await fetch(`${server.url}/api/sdlc.events`, { headers });
  const input = Readable.fromWeb(body);
  const lines = createInterface({ input }).on("error", () => {})[Symbol.asyncIterator]();
  return async (matches) => {
    for (;;) {
      const { value } = await lines.next();
      if (value.startsWith("data:") && matches(JSON.parse(value.slice(5)))) return;
    }
  };
}

const agent = new Agent({ keepAlive: true });

/** Reads a route's answer to its end over a kept connection, and returns its size. */
export function fetchBytes(server, route) {
  return new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${server.token}` };
    get(server.url + route, { agent, headers }, (response) => {
      if (response.statusCode !== 200) reject(new Error(`${route} answered ${response.statusCode}`));
      let size = 0;
      response.on("data", (chunk) => (size += chunk.length)).on("end", () => resolve(size));
    }).on("error", reject);
  });
}
