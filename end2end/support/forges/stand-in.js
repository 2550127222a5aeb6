// What the stand-ins for GitHub and GitLab share: their state, one real bare repository, paging and conditional
// requests. A subclass gives `api`, `gitUser`, `name`, `variables`, `routes`, `refusal` and `nextNumber`.

import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { buffer, text } from "node:stream/consumers";

export const TOKEN = "dummy-forge-token";

export class StandIn {
  /** Issues and pull requests. */
  issues = [];
  comments = [];
  checks = [];
  /** More names for the user's list of repositories. */
  others = [];
  permissions = { owner: "admin", writer: "write", reader: "read" };
  /** Each API request so far, as `{ call, status, at }`, where `call` is like "GET /user/repos". */
  requests = [];
  /** Each is `[pattern, status]`, and fails the calls that match. A push is the call "PUSH". */
  faults = [];
  /** Git's answers wait for this. */
  gitGate = Promise.resolve();
  limitedUntil = 0;
  #scratch;
  #root;
  #seconds = 0;
  #server = createServer((request, response) => {
    const answer = request.url.startsWith(this.api) ? this.#serveApi : this.#serveGit;
    answer.call(this, request, response).catch((error) => response.writeHead(500).end(error.stack));
  });

  /** Publishes a copy of `repository`, and puts the variables that lead here in the server's environment. */
  async start(scratch, repository) {
    [this.#scratch, this.#root] = [scratch, scratch.folder("forge")];
    repository.git("clone", "--bare", ".", path.join(this.#root, `${this.name}.git`));
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    this.cloneUrl = `${this.url}/${this.name}.git`;
    // A test waits for its own git, and so could not answer it over HTTP.
    this.personUrl = path.join(this.#root, `${this.name}.git`);
    Object.assign(scratch.env, this.variables());
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  git(...args) {
    const options = { cwd: path.join(this.#root, `${this.name}.git`), env: this.#scratch.env, encoding: "utf8" };
    return execFileSync("git", args, options).trimEnd();
  }

  get branches() {
    return this.git("branch", "--format=%(refname:short)").split("\n");
  }

  get pulls() {
    return this.issues.filter((issue) => issue.pull_request);
  }

  /** A clock of its own, so that nothing can rely on the server's agreeing with it. */
  now() {
    return new Date(Date.UTC(2030, 0, 1, 0, 0, this.#seconds++)).toISOString().replace(".000", "");
  }

  open(title, { labels = ["agent"], ...fields } = {}) {
    const number = this.nextNumber(fields);
    const issue = { number, title, body: null, state: "open", updated_at: this.now(), labels, reviews: [], ...fields };
    this.issues.push(issue);
    return issue;
  }

  labels(issue) {
    return issue.labels;
  }

  comment(issue, login, body, fields = {}) {
    const at = (issue.updated_at = this.now());
    const comment = { id: 5e9 + this.comments.length, issue, body, login, created_at: at, updated_at: at, ...fields };
    this.comments.push(comment);
    return comment;
  }

  /** What the server has posted there. */
  replies(issue) {
    return this.comments.filter((it) => it.login === "owner" && it.issue === issue).map((comment) => comment.body);
  }

  /** Returns why it cannot be opened, or else the pull request. */
  openPull({ title, head, base, body }) {
    if (![head, base].every((branch) => this.branches.includes(branch))) return "No such branch";
    if (this.pulls.some((pull) => pull.state === "open" && pull.head === head)) return `One exists for ${head}.`;
    return this.open(title, { labels: [], head, base, body, merged: false, pull_request: {} });
  }

  deleteBranch(name) {
    return this.branches.includes(name) && Boolean(this.git("branch", "--delete", "--force", name));
  }

  merge(pull) {
    const tree = this.git("merge-tree", "--write-tree", pull.base, pull.head);
    this.git("branch", "--force", pull.base, this.git("commit-tree", tree, "-p", pull.base, "-p", pull.head, "-m", "Merge"));
    Object.assign(pull, { state: "closed", merged: true });
  }

  check(commit, name, hasPassed, log) {
    this.checks.push({ id: 7000 + this.checks.length, commit, name, hasPassed, log });
  }

  /** `onLine` is a comment on the first line of the file `path`. */
  requestChanges(pull, login, body, { path, onLine } = {}) {
    pull.reviews.push({ id: 9000 + pull.reviews.length, login, body, path, onLine });
  }

  async #serveApi(request, response) {
    const url = new URL(request.url, this.url);
    const call = `${request.method} ${url.pathname.slice(this.api.length)}`;
    let [status, body, headers = {}] = this.#refusal(request, call) ?? (await this.#route(request, call, url));
    if (request.method === "GET" && status === 200) {
      if (Array.isArray(body)) [body, headers] = page(body, url);
      headers.etag = `W/"${createHash("sha256").update(JSON.stringify(body)).digest("hex")}"`;
      if (request.headers["if-none-match"] === headers.etag) [status, body] = [304, undefined];
    }
    this.requests.push({ call, status, at: Date.now() });
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  }

  #refusal({ headers }, call) {
    if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { message: "Bad credentials" }];
    return this.refusal(headers) ?? this.#fault(call);
  }

  #fault(call) {
    const fault = this.faults.find(([pattern]) => pattern.test(call));
    return fault && [fault[1], { message: "A scripted fault" }];
  }

  async #route(request, call, url) {
    const [query, body] = [Object.fromEntries(url.searchParams), JSON.parse((await text(request)) || "null")];
    for (const [pattern, handle] of Object.entries(this.routes())) {
      const found = call.match(`^${pattern}$`);
      const answer = found && handle({ query, body }, ...found.slice(1).map(decodeURIComponent));
      if (answer) return answer;
    }
    return [404, { message: "Not Found" }];
  }

  async #serveGit(request, response) {
    if (request.headers.authorization !== `Basic ${btoa(`${this.gitUser}:${TOKEN}`)}`) {
      return response.writeHead(401, { "www-authenticate": 'Basic realm="forge"' }).end();
    }
    await this.gitGate;
    const fault = request.url.endsWith("receive-pack") && this.#fault("PUSH");
    if (fault) return response.writeHead(fault[0]).end();
    const { pathname, search } = new URL(request.url, this.url);
    const env = {
      ...this.#scratch.env,
      GIT_PROJECT_ROOT: this.#root,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "owner",
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers["content-type"] ?? "",
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"] ?? "",
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.pipe(backend.stdin.on("error", () => {}));
    const output = await buffer(backend.stdout);
    const end = output.indexOf("\r\n\r\n");
    const lines = output.subarray(0, end).toString().split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
  }
}

function page(items, url) {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const number = Number(url.searchParams.get("page") ?? 1);
  const link = (to, rel) => {
    url.searchParams.set("page", to);
    return `<${url}>; rel="${rel}"`;
  };
  const last = Math.ceil(items.length / size);
  const links = [number > 1 && link(number - 1, "prev"), number < last && link(number + 1, "next")].filter(Boolean);
  return [items.slice((number - 1) * size, number * size), links.length ? { link: links.join(", ") } : {}];
}
