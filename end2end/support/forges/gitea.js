// One repository on a real Gitea server, with the same verbs as the stand-ins have.

import { waitFor } from "../wait.js";

let made = 0;

export class Gitea {
  #server;

  constructor(server) {
    this.#server = server;
  }

  /** Publishes a copy of `repository`, and puts the variables that lead here in the server's environment. */
  async start(scratch, repository) {
    const { url, tokens } = this.#server;
    const created = await this.#server.request("owner", "POST", "/user/repos", { name: `shop-${++made}`, private: true });
    [this.name, this.cloneUrl] = [created.full_name, created.clone_url];
    this.personUrl = this.cloneUrl.replace("//", `//owner:${tokens.owner}@`);
    repository.git("push", this.personUrl, "--all");
    await this.#as("owner", "PUT", "collaborators/writer", { permission: "write" });
    await this.#as("owner", "PUT", "collaborators/reader", { permission: "read" });
    await waitFor("Gitea to see the push", async () => (await this.#as("owner", "GET", "branches"))?.length);
    Object.assign(scratch.env, { GITEA_TOKEN: tokens.owner, GITEA_URL: url, GITEA_POLL_SECONDS: "1" });
  }

  stop() {}

  #as(login, method, route, body) {
    return this.#server.request(login, method, `/repos/${this.name}/${route}`, body);
  }

  /** Makes the server act as `writer`, and returns the URL of that user's fork. */
  async fork(scratch) {
    scratch.env.GITEA_TOKEN = this.#server.tokens.writer;
    return (await this.#as("writer", "POST", "forks", {})).clone_url;
  }

  get pulls() {
    const read = (pull) => ({ ...pull, source: pull.head.repo.full_name, head: pull.head.label, base: pull.base.ref });
    return this.#as("owner", "GET", "pulls?state=all").then((all) => all.map(read).sort((a, b) => a.number - b.number));
  }

  async open(title, { labels = ["agent"] } = {}) {
    const created = await Promise.all(labels.map((name) => this.#as("owner", "POST", "labels", { name, color: "#000000" })));
    return this.#as("writer", "POST", "issues", { title, labels: created.map((label) => label.id) });
  }

  async labels({ number }) {
    return (await this.#as("owner", "GET", `issues/${number}/labels`)).map((label) => label.name);
  }

  comment({ number }, login, body) {
    return this.#as(login, "POST", `issues/${number}/comments`, { body });
  }

  async replies({ number }) {
    const comments = await this.#as("owner", "GET", `issues/${number}/comments`);
    return comments.filter((comment) => comment.user.login === "owner").map((comment) => comment.body);
  }

  /** Gitea refuses while it is still checking whether the pull request can be merged. */
  merge({ number }) {
    return waitFor("Gitea to merge", () => this.#as("writer", "POST", `pulls/${number}/merge`, { Do: "merge" }).catch(() => false));
  }

  /** No runner of Gitea Actions is there, so this is the status of another service, with the log as its description. */
  check(commit, context, hasPassed, description) {
    return this.#as("writer", "POST", `statuses/${commit}`, { context, description, state: hasPassed ? "success" : "failure" });
  }

  requestChanges({ number }, login, body, { path, onLine } = {}) {
    const comments = onLine ? [{ path, body: onLine, new_position: 1 }] : [];
    return this.#as(login, "POST", `pulls/${number}/reviews`, { event: "REQUEST_CHANGES", body, comments });
  }
}
