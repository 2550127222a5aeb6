// A workspace whose `origin` is on a forge, and a colleague's clone of the same repository.

import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

import { Scratch, waitFor } from "../support/index.js";

const PLAN = { steps: [{ id: "one", summary: "First step" }, { id: "two", summary: "Second step", depends_on: ["one"] }] };

/** A worker runs the script that was left for its task, or else writes a note. `hold NAME` waits for `release(NAME)`. */
const agent = (scripts) => `hold() { until [ -e "${scripts}/$1" ]; do sleep 0.1; done; }
if [ "$SDLC_ROLE" = architect ]; then echo '${JSON.stringify(PLAN)}' > "$SDLC_PLAN_FILE"
elif [ -e "${scripts}/$SDLC_TASK_ID" ]; then . "${scripts}/$SDLC_TASK_ID"
else echo "$SDLC_RUN_ID" > "$SDLC_TASK_ID.md"; echo "Wrote a note for @all."; fi`;

export const hasPull = (status) => ({ task }) => task.pullRequest?.status === status;

export class Team {
  #scripts;

  /** `prepare` gets this once the remote `origin` is set, and before the server starts. */
  static async start(t, forge, { files = {}, config = {}, tools = [], prepare } = {}) {
    const [team, scratch] = [new Team(), new Scratch({ tools })];
    t.after(() => scratch.remove().finally(() => forge.stop()));
    team.#scripts = scratch.folder("scripts");
    scratch.program("agent", agent(team.#scripts));
    const repository = scratch.repository({ "package.json": "{}", "README.md": "# Shop\n", ...files });
    repository.configure({ agents: { scripted: { command: ["agent"] } }, gates: [{ name: "check", command: "! grep BROKEN *.md" }], ...config });
    await forge.start(scratch, repository);
    repository.git("remote", "add", "origin", forge.cloneUrl);
    Object.assign(team, { forge, scratch, repository, colleague: scratch.repository({}, "colleague") });
    await prepare?.(team);
    team.server = await scratch.serve(repository);
    team.api = team.server.api();
    return team;
  }

  script(task, text) {
    writeFileSync(path.join(this.#scripts, task), text);
  }

  release(name) {
    this.script(name, "");
  }

  /** Runs a goal, and returns its pull request. */
  async propose(goal, options) {
    const id = await this.api.run(goal, options);
    await this.api.waitForTask(id, "DONE");
    await this.api.act("open_pull_request", { taskId: id });
    await this.api.waitForTask(id, ({ task }) => task.pullRequest.status === "open");
    return (await this.forge.pulls).at(-1);
  }

  /** Runs the Architect's plan of two steps as T1. Returns all pull requests, once the task `last` has one. */
  async proposePlan(last) {
    await this.server.request("POST", "/tasks", { workspace: this.repository.path, objective: "Greet", output_type: "pr" });
    await this.api.waitForTask("T1", ({ task }) => task.waitingOn === "steps");
    await this.api.act("dispatch");
    await this.api.waitForTask(last, hasPull("open"));
    return this.forge.pulls;
  }

  /** Checks the branch out in the colleague's clone as it is on the forge now, and returns its commit. */
  fetch(branch) {
    this.colleague.git("fetch", "--quiet", this.forge.personUrl, branch);
    this.colleague.git("checkout", "--quiet", "--detach", "FETCH_HEAD");
    return this.colleague.git("rev-parse", "HEAD");
  }

  push(branch, files) {
    this.fetch(branch);
    const commit = this.colleague.commit("By a colleague", files);
    this.colleague.git("push", this.forge.personUrl, `HEAD:refs/heads/${branch}`);
    return commit;
  }

  /** The server's first reply there that matches. */
  reply(thread, pattern) {
    return waitFor(`a reply like ${pattern}`, async () => (await this.forge.replies(thread)).find((text) => pattern.test(text)));
  }

  async prompt(id) {
    const { runs } = await this.api.task(id);
    return readFileSync(path.join(runs.findLast((run) => run.role === "worker").artifactsDir, "prompt.md"), "utf8");
  }
}
