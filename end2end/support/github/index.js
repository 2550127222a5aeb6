// A stateful stand-in for GitHub Enterprise, with one real bare repository. It follows the REST API's documented
// paging, conditional requests, rate limits and errors.

import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { buffer, text } from "node:stream/consumers";

import { routes } from "./routes.js";

export const TOKEN = "dummy-github-token";
export const NAME = "acme/shop";
const API = "/api/v3";

export class FakeGitHub {
  /** Issues and pull requests, which share their numbers. */
  issues = [];
  comments = [];
  /** More names for the user's list of repositories. */
  others = [];
  permissions = { owner: "admin", writer: "write", reader: "read" };
  /** Each API request so far, as `{ call, status, at }`, where `call` is like "GET /user/repos". */
  requests = [];
  /** Each is `[pattern, status]`, and fails the calls that match. */
  faults = [];
  /** Git's answers wait for this. */
  gitGate = Promise.resolve();
  limitedUntil = 0;
  #scratch;
  #root;
  #seconds = 0;
  #server = createServer((request, response) => {
    const answer = request.url.startsWith(API) ? this.#serveApi : this.#serveGit;
    answer.call(this, request, response).catch((error) => response.writeHead(500).end(error.stack));
  });

  /** Publishes a copy of `repository`, and puts the variables that lead here in the server's environment. */
  async start(scratch, repository) {
    [this.#scratch, this.#root] = [scratch, scratch.folder("github")];
    repository.git("clone", "--bare", ".", path.join(this.#root, `${NAME}.git`));
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    this.cloneUrl = `${this.url}/${NAME}.git`;
    Object.assign(scratch.env, { GITHUB_TOKEN: TOKEN, GITHUB_API_URL: this.url + API, GITHUB_POLL_SECONDS: "1" });
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  git(...args) {
    const options = { cwd: path.join(this.#root, `${NAME}.git`), env: this.#scratch.env, encoding: "utf8" };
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
    const number = this.issues.length + 1;
    const html_url = `${this.url}/${NAME}/issues/${number}`;
    const issue = { number, title, body: null, state: "open", html_url, updated_at: this.now(), labels, ...fields };
    this.issues.push(issue);
    return issue;
  }

  comment(issue, login, body) {
    const at = (issue.updated_at = this.now());
    const issue_url = `${this.url}${API}/repos/${NAME}/issues/${issue.number}`;
    const comment = { id: 5e9 + this.comments.length, body, user: { login }, issue_url, created_at: at, updated_at: at };
    this.comments.push(comment);
    return comment;
  }

  /** What the server has posted there. */
  replies(issue) {
    const isOurs = ({ user, issue_url }) => user.login === "owner" && issue_url.endsWith(`/${issue.number}`);
    return this.comments.filter(isOurs).map((comment) => comment.body);
  }

  async #serveApi(request, response) {
    const url = new URL(request.url, this.url);
    const call = `${request.method} ${decodeURIComponent(url.pathname.slice(API.length))}`;
    let [status, body, headers = {}] = this.#refusal(request, call) ?? (await this.#route(request, call, url));
    if (request.method === "GET" && status === 200) {
      if (Array.isArray(body)) [body, headers] = page(body, url);
      headers.etag = `W/"${createHash("sha256").update(JSON.stringify(body)).digest("hex")}"`;
      if (request.headers["if-none-match"] === headers.etag) [status, body] = [304, undefined];
    }
    this.requests.push({ call, status, at: Date.now() });
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  }

  #refusal({ headers }, call) {
    if (!headers["user-agent"]) return [403, { message: "Please make sure your request has a User-Agent header" }];
    if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { message: "Bad credentials" }];
    if (Date.now() < this.limitedUntil) {
      const limit = { "x-ratelimit-remaining": 0, "x-ratelimit-reset": Math.ceil(this.limitedUntil / 1000) };
      return [403, { message: "API rate limit exceeded" }, limit];
    }
    const fault = this.faults.find(([pattern]) => pattern.test(call));
    return fault && [fault[1], { message: "A scripted fault" }];
  }

  async #route(request, call, url) {
    const [query, body] = [Object.fromEntries(url.searchParams), JSON.parse((await text(request)) || "null")];
    for (const [pattern, handle] of Object.entries(routes(this, NAME))) {
      const found = call.match(`^${pattern}$`);
      const answer = found && handle({ query, body }, ...found.slice(1));
      if (answer) return answer;
    }
    return [404, { message: "Not Found" }];
  }

  async #serveGit(request, response) {
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${TOKEN}`)}`) {
      return response.writeHead(401, { "www-authenticate": 'Basic realm="GitHub"' }).end();
    }
    await this.gitGate;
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
