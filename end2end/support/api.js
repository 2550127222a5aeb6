// The JSON routes of one workspace, called with the owner's token.

import { waitFor } from "./wait.js";

export class Api {
  #server;
  #workspace;

  constructor(server, workspace) {
    this.#server = server;
    this.#workspace = workspace;
  }

  /** `get("task", { id })` reads `/api/sdlc.task`. */
  get(route, query = {}) {
    const search = new URLSearchParams({ workspace: this.#workspace, ...query });
    return this.#server.request("GET", `/api/sdlc.${route}?${search}`);
  }

  post(route, body) {
    const search = new URLSearchParams({ workspace: this.#workspace });
    return this.#server.request("POST", `/api/sdlc.${route}?${search}`, body);
  }

  /** Returns the new task's id. */
  async run(goal, options = {}) {
    return (await this.post("tasks.run", { goal, ...options })).taskId;
  }

  act(action, fields = {}) {
    return this.post("action", { action, ...fields });
  }

  /** The task with its runs, events and escalations. */
  task(id) {
    return this.get("task", { id });
  }

  /** Returns the first answer of `task(id)` that is in the state `wanted`, or for which `wanted` is true. */
  waitForTask(id, wanted, options) {
    const isWanted = typeof wanted === "function" ? wanted : ({ task }) => task.state === wanted;
    let latest;
    const history = () => latest.events.map((event) => `  ${event.message}`).join("\n");
    return waitFor(
      () => `${id} to be ${wanted}. It is ${latest.task.state}, after:\n${history()}`,
      async () => {
        latest = await this.task(id);
        return isWanted(latest) && latest;
      },
      options,
    );
  }
}
