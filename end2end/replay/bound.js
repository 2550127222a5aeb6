// How long the night would take if SDLC Flow itself cost nothing, and no gate ever waited.

import { seeded } from "../support/random.js";

/** How long each step's agent works, in whole seconds: `mean`, give or take a third. */
export function agentSeconds(steps, mean) {
  const random = seeded(1);
  return Object.fromEntries(steps.map(({ id }) => [id, Math.round((mean * (2 + 2 * random())) / 3)]));
}

/** A step can start once those that it depends on have passed their own gates. Only agents take up slots. */
export function lowerBound(steps, agents, gates, slots) {
  const ends = {};
  for (const { id, depends_on } of steps) {
    ends[id] = Math.max(0, ...depends_on.map((other) => ends[other])) + agents[id] + gates[id];
  }
  const work = Object.values(agents).reduce((sum, seconds) => sum + seconds);
  return { criticalPath: Math.max(...Object.values(ends)), workPerSlot: work / slots };
}
