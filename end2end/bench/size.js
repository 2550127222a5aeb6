// How the server and the page behave as a workspace grows.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "@playwright/test";

import { launchOptions } from "../support/chromium.js";
import { fetchBytes, ms, report, reportRatio, sideBySide, time, withServer } from "./measure.js";

const WORDS = ["export", "parser", "billing", "search", "upload", "session", "report"];

/** Nine in ten tasks are finished, and the rest wait in chains of ten. */
function plan(tasks) {
  const step = (_, n) => ({
    id: `s${n}`,
    summary: `Improve the ${WORDS[n % 7]} module, part ${n === 500 ? "omega" : n}\n\nKeep its tests green, and update the guide.`,
    depends_on: n % 10 ? [`s${n - 1}`] : [],
    done: n < tasks * 0.9 - 1,
  });
  return JSON.stringify({ steps: Array.from({ length: tasks - 1 }, step) });
}

/** Ten events for each task, as its runs would have left. */
async function addHistory({ scratch, server }, tasks) {
  await server.stop();
  const copies = `INSERT INTO events SELECT id + value * ${tasks}, workspace, task, kind,
      json_set(doc, '$.id', id + value * ${tasks})
    FROM generate_series(2, 10) CROSS JOIN events WHERE task IS NOT NULL AND kind = 'task_created'`;
  execFileSync("sqlite3", [path.join(scratch.dataDir, "sdlc.db"), copies]);
  await server.start();
}

/** Calls `use` with a served workspace of each size, all alive at once. */
function withSizes([tasks, ...more], use, made = {}) {
  if (tasks === undefined) return use(made);
  return withServer({}, async (place) => {
    if (tasks > 0) {
      const content = plan(tasks);
      let isImporting = true;
      const imported = time(() => place.api.post("import", { content })).finally(() => (isImporting = false));
      for (place.slowest = 0; isImporting; await sleep(20)) {
        place.slowest = Math.max(place.slowest, await time(() => fetchBytes(place.server, "/api/sdlc.status")));
      }
      place.importMs = await imported;
      await addHistory(place, tasks);
    }
    return withSizes(more, use, { ...made, [tasks]: place });
  });
}

async function routes({ 1000: small, 100000: large }) {
  const call = ({ server }, route) => () => time(() => fetchBytes(server, route));
  for (const [name, route] of [
    ["`flow`", "flow"],
    ["`board`", "board"],
    ["Search for a common word", "board?q=module"],
    ["Search for one task", "board?q=omega+part"],
  ]) {
    const works = [call(large, `/api/sdlc.${route}`), call(small, `/api/sdlc.${route}`), call(large, "/health")];
    const [ofLarge, ofSmall, health] = await sideBySide(501, works);
    reportRatio(`${name} at 100,000 tasks, against 1,000`, [ofLarge, ofSmall], 2);
    reportRatio(`${name} at 100,000 tasks, against \`/health\``, [ofLarge, health], 20);
  }
  const { cursor } = await large.api.get("flow");
  report("A poll with no news", await fetchBytes(large.server, `/api/sdlc.flow?after=${cursor}`), 2000, " B");
}

async function footprint({ 10000: { server } }) {
  const read = (name) => readFileSync(`/proc/${server.pid}/${name}`, "utf8");
  for (const route of ["/api/sdlc.flow", "/api/sdlc.board?q=module", "/w/project/now", "/w/project/flow"]) {
    for (let count = 0; count < 25; count++) await fetchBytes(server, route);
  }
  const ticks = () => read("stat").split(" ").slice(13, 15).reduce((sum, field) => sum + Number(field), 0);
  const before = ticks();
  await sleep(30_000);
  const mib = (field) => read("status").match(`${field}:\\s*(\\d+)`)[1] / 1024;
  const mapped = `${mib("RssFile").toFixed(0)} MiB of it mapped from files`;
  const idle = `idle CPU: ${(ticks() - before) * 10} ms in 30 s`;
  report("Peak memory at 10,000 tasks", mib("VmHWM"), 40, " MiB", `${mapped}; ${idle}`);
}

async function starts({ 0: empty, 100000: large }) {
  const restart = ({ server }) => async () => {
    await server.stop();
    return time(() => server.start().then(() => fetchBytes(server, "/api/sdlc.flow")));
  };
  const times = await sideBySide(15, [restart(large), restart(empty)]);
  reportRatio("Start to first `flow` at 100,000 tasks, against none", times, 2);
}

async function pages({ 10: small, 100000: large }) {
  const browser = await chromium.launch(launchOptions());
  try {
    const [nodes, bytes] = [{}, {}];
    const visit = ({ server }, panel) => async () => {
      const context = await browser.newContext();
      await context.request.get(server.signInUrl, { maxRedirects: 0 });
      const page = await context.newPage();
      await page.addInitScript(noteWhenReady);
      await page.goto(`${server.url}/w/project/${panel}`, { waitUntil: "commit" });
      const took = await (await page.waitForFunction(() => window.readyAt)).jsonValue();
      if (server === large.server) [nodes[panel], bytes[panel]] = await page.evaluate(weigh);
      await context.close();
      return took;
    };
    for (const panel of ["now", "tasks", "flow"]) {
      const times = await sideBySide(25, [visit(large, panel), visit(small, panel)]);
      reportRatio(`\`/${panel}\` ready at 100,000 tasks, against 10`, times, 1.5);
    }
    const list = (figures) => Object.entries(figures).map(([panel, figure]) => `${panel}: ${figure}`).join(", ");
    report("DOM elements at 100,000 tasks", Math.max(...Object.values(nodes)), 3000, "", list(nodes));
    report("What Now needs before it answers a click, compressed", bytes.now, 350, " kB");
    report("First page, cold and compressed", Math.max(...Object.values(bytes)), 600, " kB", list(bytes));
  } finally {
    await browser.close();
  }
}

function noteWhenReady() {
  const note = () => (window.readyAt ??= performance.now());
  new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ["data-ready"] });
}

/** The elements, and the kB that arrived before the page was ready. The other panels' wasm comes afterwards. */
function weigh() {
  const needed = performance.getEntries().filter((entry) => entry.responseEnd <= window.readyAt);
  const bytes = needed.reduce((sum, entry) => sum + entry.transferSize, 0);
  return [document.querySelectorAll("*").length, Math.round(bytes / 1000)];
}

export function size() {
  return withSizes([0, 10, 1000, 10_000, 100_000], async (places) => {
    const { 10000: medium, 100000: large } = places;
    const detail = `${ms(large.importMs)} against ${ms(medium.importMs)}; slowest \`status\` meanwhile ${ms(large.slowest)}`;
    report("Importing 100,000 steps, against 10,000", large.importMs / medium.importMs, 12, "×", detail);
    for (const measure of [routes, footprint, starts, pages]) await measure(places);
  });
}
