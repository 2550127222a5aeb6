// A running `sdlc serve`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";

import { Api } from "./api.js";
import { sdlcBinary } from "./programs.js";
import { waitFor } from "./wait.js";

const STOP_LIMIT_MS = 20_000;

export class Server {
  url;
  signInUrl;
  token;
  /** All that it has printed. */
  output = "";
  #scratch;
  #repositories;
  #process;

  constructor(scratch, repositories) {
    this.#scratch = scratch;
    this.#repositories = repositories;
  }

  get pid() {
    return this.#process.pid;
  }

  get isRunning() {
    return this.#process?.exitCode === null && this.#process.signalCode === null;
  }

  /** A later start takes the same port again, so that an open page finds the server. */
  async start() {
    const { root, env, dataDir, serveOptions } = this.#scratch;
    const port = this.url ? new URL(this.url).port : "0";
    const dirs = this.#repositories.map((repository) => repository.path);
    const earlierOutput = this.output.length;
    this.#process = spawn(sdlcBinary(), ["serve", ...dirs, "--port", port, "--no-open", ...serveOptions], {
      cwd: root,
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    for (const pipe of [this.#process.stdout, this.#process.stderr]) {
      pipe.setEncoding("utf8").on("data", (text) => (this.output += text));
    }
    await waitFor("the server to start", () => {
      if (!this.isRunning) throw new Error(`The server did not start:\n${this.output}`);
      return this.output.includes("Sign in:", earlierOutput);
    }, { interval: 1 });
    const read = (name) => readFileSync(path.join(dataDir, name), "utf8");
    ({ url: this.url, signInUrl: this.signInUrl } = JSON.parse(read("server.json")));
    this.token = read("token").trim();
  }

  /** Pass "SIGKILL" for a crash. */
  async stop(signal = "SIGTERM") {
    if (!this.isRunning) return;
    const exited = once(this.#process, "exit");
    const deadline = setTimeout(() => this.#process.kill("SIGKILL"), STOP_LIMIT_MS);
    this.#process.kill(signal);
    const [, endedBy] = await exited;
    clearTimeout(deadline);
    if (endedBy === "SIGKILL" && signal !== "SIGKILL") {
      throw new Error(`The server ignored ${signal}:\n${this.output}`);
    }
  }

  async restart(signal) {
    await this.stop(signal);
    await this.start();
  }

  /** Returns the JSON answer. A refusal is thrown, with its HTTP `status`, its `code` and its `body`. */
  async request(method, route, body) {
    const response = await fetch(new URL(route, this.url), {
      method,
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const answer = await response.json();
    if (response.ok) return answer;
    const refusal = new Error(`${method} ${route}: ${answer.error}: ${answer.detail}`);
    throw Object.assign(refusal, { status: response.status, code: answer.error, body: answer });
  }

  api(repository = this.#repositories[0]) {
    return new Api(this, repository.path);
  }
}
