// `kill -9`, at random moments and at the gaps between two steps. KILLS and SEED change the run.

import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";
import test from "node:test";

import { round } from "./round.js";
import { GAPS } from "./traps.js";

const KILLS = Number(process.env.KILLS ?? 40);
const SEED = Number(process.env.SEED ?? 1);
const KILLS_PER_PLAN = 20;
/** The plans take turns. */
const HISTORIES = [{ style: "merge" }, { style: "squash", tags: false }];

function tally(names) {
  const counts = new Map();
  for (const name of names.toSorted()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => `${count} ${name}`).join("; ");
}

test(`plans finish with no help through ${KILLS} kills`, async (t) => {
  const [fell, failures] = [[], []];
  let plans = 0;
  while (fell.length < KILLS) {
    const history = HISTORIES[plans % HISTORIES.length];
    const result = await round({ seed: SEED + plans++, kills: Math.min(KILLS_PER_PLAN, KILLS - fell.length), history });
    fell.push(...result.fell);
    failures.push(...result.failures);
  }

  t.diagnostic(`Plans: ${plans}. Kills: ${tally(fell)}. Repairs: ${tally(failures)}.`);
  for (const gap of Object.keys(GAPS)) assert.ok(fell.includes(gap), `No kill fell at: ${gap}`);
  for (const code of ["GATE_FAILED", "MERGE_CONFLICT"]) assert.ok(failures.includes(code), `No ${code} occurred`);
});

test("the harness notices when recovery cannot save an agent's files", async () => {
  const loseLeases = ({ dataDir }) => {
    const pool = path.join(dataDir, "worktrees/project");
    if (!existsSync(pool)) return;
    for (const name of readdirSync(pool).filter((name) => name.endsWith(".lease"))) rmSync(path.join(pool, name));
  };

  await assert.rejects(round({ seed: SEED, kills: 6, afterKill: loseLeases }), /work\/T\d+-\d+\.txt is lost/);
});
