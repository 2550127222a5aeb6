import { createHash } from "node:crypto";

/** A generator of numbers from 0 up to 1 that depends on `seed` alone. */
export function seeded(seed) {
  let count = 0;
  return () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

/** Plan steps `s0` onwards, each waiting for up to `most` earlier ones. */
export function randomSteps(random, count, most) {
  return Array.from({ length: count }, (_, index) => {
    const picks = Array.from({ length: index && Math.floor(random() * (most + 1)) }, random);
    const earlier = new Set(picks.map((pick) => `s${Math.floor(pick * index)}`));
    return { id: `s${index}`, summary: `Step ${index}`, depends_on: [...earlier] };
  });
}
