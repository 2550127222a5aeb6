// A Temporal dev server, a server that uses it, and workers. Each has a scratch folder of its own.

import { execFileSync, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";

import { sdlcBinary } from "./programs.js";
import { Scratch } from "./scratch.js";
import { waitFor } from "./wait.js";

const TEMPORAL = path.join(import.meta.dirname, "../../.tools/temporal/bin/temporal");

/** Below the range that the kernel hands out, where Temporal's other ports and every connection come from. */
async function freePort() {
  for (;;) {
    const port = randomInt(20_000, 30_000);
    const listener = createServer().listen(port, "127.0.0.1");
    if (await once(listener, "listening").catch(() => false)) return once(listener.close(), "close").then(() => port);
  }
}

export class Cluster {
  /** The server's. */
  scratch = new Scratch();
  #scratches = [this.scratch];
  #children = [];
  #temporalEnv = { HOME: this.scratch.folder("temporal") };

  /** Returns the repository, the server and its API. */
  async serve(files, config, { workerTimeout = 30 } = {}) {
    const port = await freePort();
    this.address = `127.0.0.1:${port}`;
    const options = ["--headless", "--ip", "127.0.0.1", "--port", `${port}`];
    options.push("--db-filename", path.join(this.#temporalEnv.HOME, "temporal.db"));
    await this.#start(TEMPORAL, ["server", "start-dev", ...options], this.#temporalEnv, "Server:");
    this.scratch.serveOptions = ["--temporal", this.address, "--worker-timeout", `${workerTimeout}`];
    const repository = this.scratch.repository(files);
    repository.configure(config);
    this.server = await this.scratch.serve(repository);
    this.workerToken = readFileSync(path.join(this.scratch.dataDir, "worker-token"), "utf8").trim();
    return { repository, server: this.server, api: this.server.api() };
  }

  /** `agent` is the script behind the program `agent`, which only workers have. Returns the process. */
  async worker(name, agent, { slots = 2, options = [], env = {} } = {}) {
    const variables = { SDLC_WORKER_TOKEN: this.workerToken, ...env };
    const scratch = new Scratch({ tools: ["setsid", "sort", "uniq"], env: variables });
    this.#scratches.push(scratch);
    scratch.program("agent", `WORKER=${name}\n${agent}`);
    const args = ["worker", "--temporal", this.address, "--server", this.server.url, "--name", name];
    args.push("--slots", `${slots}`, ...options);
    return Object.assign(await this.#start(sdlcBinary(), args, scratch.env, "serves the queue"), { scratch });
  }

  /** Runs Temporal's command line, and returns what it printed. */
  temporal(...args) {
    return execFileSync(TEMPORAL, [...args, "--address", this.address], { env: this.#temporalEnv, encoding: "utf8" });
  }

  /** Every byte that Temporal has stored. */
  history() {
    const { HOME } = this.#temporalEnv;
    const files = readdirSync(HOME).filter((name) => name.startsWith("temporal.db"));
    return files.map((name) => readFileSync(path.join(HOME, name), "latin1")).join("");
  }

  async #start(program, args, env, greeting) {
    const child = Object.assign(spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"] }), { output: "" });
    this.#children.push([child, once(child, "exit")]);
    for (const pipe of [child.stdout, child.stderr]) {
      pipe.setEncoding("utf8").on("data", (text) => (child.output += text));
    }
    await waitFor(`${args[0]} to start`, () => {
      if (child.exitCode !== null) throw new Error(child.output);
      return child.output.includes(greeting);
    });
    return child;
  }

  async remove() {
    await this.server?.stop();
    for (const [child, exited] of this.#children.toReversed()) {
      child.kill("SIGKILL");
      await exited;
    }
    for (const scratch of this.#scratches) await scratch.remove();
  }
}
