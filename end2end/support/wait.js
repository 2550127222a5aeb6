import { setTimeout as sleep } from "node:timers/promises";

/**
 * Calls `probe` until it gives something truthy, and returns that.
 * `what` completes "Timed out waiting for ...", and may be a function that describes the latest state.
 */
export async function waitFor(what, probe, { timeout = 90_000, interval = 100 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    const found = await probe();
    if (found) return found;
    if (Date.now() > deadline) {
      throw new Error(`Timed out waiting for ${typeof what === "function" ? what() : what}`);
    }
    await sleep(interval);
  }
}
