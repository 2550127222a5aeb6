// Real agents run only where they can reach nothing but this test's own servers.

import { readFileSync, readdirSync, readlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";

export function requireLoopbackOnly() {
  const outer = process.env.SDLC_OUTER_NETWORK;
  const hasOwnNetwork = outer && outer !== readlinkSync("/proc/self/ns/net");
  if (!hasOwnNetwork || Object.keys(networkInterfaces()).join() !== "lo") {
    throw new Error("Real agents run only in a loopback-only namespace. Use `make test-agents`.");
  }
}

/** The processes that work in `dir` or below it, whatever their parent or process group. */
export function processesIn(dir) {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    try {
      if (!readlinkSync(`/proc/${pid}/cwd`).startsWith(dir)) return [];
      return [readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim()];
    } catch {
      // It has ended, or is somebody else's.
      return [];
    }
  });
}
