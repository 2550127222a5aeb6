// A signed-in browser tab on a running server, and the scripted work behind it.

import { writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { waitFor } from "./wait.js";

const ACP_AGENT = fileURLToPath(new URL("acp-agent.js", import.meta.url));
const FILES = { "README.md": "# Project\n" };

/** An agent's script that makes a change small enough to merge without a review. */
export const WRITE_NOTE = 'echo "$SDLC_RUN_ID" > "$SDLC_TASK_ID.md"';

/** An agent's script that makes a change which waits for a review. */
export const WRITE_SOURCE = 'echo "export const run = \\"$SDLC_RUN_ID\\";" > "$SDLC_TASK_ID.js"';

/** A profile for the config. `acp-agent.js` lists the steps. */
export const acpAgent = (...steps) => ({
  protocol: "acp",
  command: ["node", ACP_AGENT, JSON.stringify(steps)],
});

export class Dashboard {
  repository;
  server;
  api;
  #page;
  #scratch;
  #calls = [];

  constructor(page, scratch) {
    this.#page = page;
    this.#scratch = scratch;
    page.on("request", (request) => this.#calls.push(request));
  }

  /**
   * Serves a new repository whose agent is the shell script `agent`, in which `hold NAME` waits for `release(NAME)`.
   * `config` adds to the config; a string is the whole file, and null leaves the settings to be detected.
   * `prepare` gets the repository before the server starts.
   */
  async start({ files = FILES, agent = WRITE_NOTE, config = {}, prepare } = {}) {
    this.program("agent", agent);
    this.repository = this.#scratch.repository(files);
    if (typeof config === "string") {
      this.repository.write({ ".sdlc/config.yml": config });
    } else if (config) {
      this.repository.configure({
        tiers: { cheap: "scripted", base: "scripted", elevated: "scripted" },
        gates: [{ name: "check", command: "true" }],
        review: { autoAcceptUpTo: "R1" },
        execution: { maxParallelWorkers: 4 },
        ...config,
        agents: { scripted: { command: ["agent"] }, ...config.agents },
      });
    }
    await prepare?.(this.repository);
    await this.serve(this.repository);
    this.api = this.server.api();
    return this;
  }

  /** Puts a shell script on the server's PATH, in which `hold NAME` works as for the agent. */
  program(name, script) {
    const hold = `hold() { until [ -e "${this.#scratch.folder("released")}/$1" ]; do sleep 0.1; done; }`;
    this.#scratch.program(name, `${hold}\n${script}`);
  }

  async serve(...repositories) {
    this.server = await this.#scratch.serve(...repositories);
    await this.signIn(this.#page.context());
    // The clock runs as usual until a test moves it.
    await this.#page.clock.install();
  }

  signIn(context) {
    return context.request.get(this.server.signInUrl, { maxRedirects: 0 });
  }

  release(...names) {
    for (const name of names) writeFileSync(path.join(this.#scratch.folder("released"), name), "");
  }

  /** Imports a plan with each step given as `[id, summary, ...prerequisites]`. Returns the tasks' ids by step. */
  async plan(title, rows, fields = {}) {
    const steps = rows.map(([id, summary, ...depends_on]) => ({ id, summary, depends_on, ...fields[id] }));
    const { parentId, tasks } = await this.api.post("import", {
      content: JSON.stringify({ meta: { title }, steps }),
    });
    return { parent: parentId, ...Object.fromEntries(tasks.map((task) => [task.sourceId, task.id])) };
  }

  waitForReview(id) {
    return this.api.waitForTask(id, ({ task }) => task.waitingOn === "review");
  }

  url(address) {
    return new URL(`/w/project/${address}`, this.server.url).href;
  }

  /** `open("tasks?task=T1")` loads that page and waits until it is hydrated. */
  async open(address) {
    await this.#page.goto(this.url(address));
    await this.#page.locator("[data-ready]").waitFor();
  }

  reload() {
    return this.open(this.#page.url().replace(this.url(""), ""));
  }

  /** Follows a link in the header. */
  visit(panel) {
    return this.#page.getByRole("banner").getByRole("link", { name: panel }).click();
  }

  /** The tab's requests to one server function so far. */
  calls(name) {
    return this.#calls.filter((request) => new URL(request.url()).pathname === `/fn/${name}`);
  }

  /** Skips the wait for the next poll, and returns once that has been answered or has failed. */
  async poll() {
    const earlier = this.calls("flow").length;
    const request = await waitFor("a poll", async () => {
      return this.calls("flow")[earlier] ?? (await this.#page.clock.fastForward(2500));
    });
    await (await request.response())?.finished();
  }
}
