// A stateful stand-in for GitHub Enterprise, written from its REST API's documentation.

import { StandIn, TOKEN } from "./stand-in.js";

export const NAME = "acme/shop";

const invalid = (message) => [422, { message: "Validation Failed", errors: [{ code: "custom", message }] }];
const named = (names) => names.map((name) => ({ name }));

export class FakeGitHub extends StandIn {
  name = NAME;
  api = "/api/v3";
  gitUser = "x-access-token";

  variables() {
    return { GITHUB_TOKEN: TOKEN, GITHUB_API_URL: this.url + this.api, GITHUB_POLL_SECONDS: "1" };
  }

  /** Issues and pull requests share their numbers. */
  nextNumber() {
    return this.issues.length + 1;
  }

  refusal(headers) {
    if (!headers["user-agent"]) return [403, { message: "Please make sure your request has a User-Agent header" }];
    if (Date.now() >= this.limitedUntil) return;
    const limit = { "x-ratelimit-remaining": 0, "x-ratelimit-reset": Math.ceil(this.limitedUntil / 1000) };
    return [403, { message: "API rate limit exceeded" }, limit];
  }

  /** Each returns `[status, body]`, or nothing for 404. */
  routes() {
    const repo = `/repos/${NAME}`;
    const find = (number) => this.issues[number - 1];
    const repository = (full_name) => ({
      full_name,
      clone_url: `${this.url}/${full_name}.git`,
      default_branch: "main",
      private: full_name === NAME,
    });
    const issue = (it) => ({ ...it, labels: named(it.labels), html_url: `${this.url}/${NAME}/issues/${it.number}` });
    const pull = (it) => ({ ...issue(it), head: { ref: it.head }, base: { ref: it.base } });
    const comment = ({ issue, login, ...rest }) => ({ ...rest, user: { login }, issue_url: `${this.url}${this.api}${repo}/issues/${issue.number}` });
    const checkRun = ({ id, name, hasPassed }) => {
      const html_url = `${this.url}/${NAME}/runs/${id}`;
      return { id, name, html_url, status: "completed", conclusion: hasPassed ? "success" : "failure", output: { title: null } };
    };

    return {
      "GET /user/repos": () => [200, [...this.others, NAME].map(repository)],
      [`GET ${repo}`]: () => [200, repository(NAME)],
      [`GET ${repo}/branches`]: () => [200, named(this.branches)],
      [`DELETE ${repo}/git/refs/heads/(.+)`]: (_, name) => (this.deleteBranch(name) ? [204] : [422, { message: "Reference does not exist" }]),
      [`GET ${repo}/collaborators/([^/]+)/permission`]: (_, login) => this.permissions[login] && [200, { permission: this.permissions[login] }],

      [`GET ${repo}/issues`]: ({ query }) => {
        const matches = (it) => it.state === (query.state ?? "open") && it.labels.includes(query.labels);
        return [200, this.issues.filter(matches).toReversed().map(issue)];
      },
      [`GET ${repo}/issues/comments`]: ({ query }) => {
        const newer = this.comments.filter((it) => it.updated_at >= (query.since ?? ""));
        return [200, newer.toSorted((a, b) => a.updated_at.localeCompare(b.updated_at)).map(comment)];
      },
      [`POST ${repo}/issues/(\\d+)/comments`]: ({ body }, number) => [201, comment(this.comment(find(number), "owner", body.body))],
      [`GET ${repo}/issues/(\\d+)/labels`]: (_, number) => [200, named(find(number).labels)],
      [`POST ${repo}/issues/(\\d+)/labels`]({ body }, number) {
        find(number).labels = [...new Set([...find(number).labels, ...body.labels])];
        return [200, named(find(number).labels)];
      },
      [`DELETE ${repo}/issues/(\\d+)/labels/(.+)`](_, number, label) {
        if (!find(number).labels.includes(label)) return [404, { message: "Label does not exist" }];
        find(number).labels = find(number).labels.filter((other) => other !== label);
        return [200, named(find(number).labels)];
      },

      [`GET ${repo}/pulls`]: ({ query }) => [200, this.pulls.filter((it) => it.state === "open" && `acme:${it.head}` === query.head).map(pull)],
      [`POST ${repo}/pulls`]: ({ body }) => {
        const opened = this.openPull(body);
        return typeof opened === "string" ? invalid(opened) : [201, pull(opened)];
      },
      [`GET ${repo}/pulls/(\\d+)`]: (_, number) => [200, pull(find(number))],
      [`PATCH ${repo}/pulls/(\\d+)`]: ({ body }, number) => [200, pull(Object.assign(find(number), body))],
      [`GET ${repo}/pulls/(\\d+)/reviews`]: (_, number) => [
        200,
        find(number).reviews.map(({ id, login, body }) => ({ id, body, user: { login }, state: "CHANGES_REQUESTED" })),
      ],
      [`GET ${repo}/pulls/(\\d+)/reviews/(\\d+)/comments`](_, number, id) {
        const onLines = find(number).reviews.filter((review) => review.id === Number(id) && review.onLine);
        return [200, onLines.map(({ path, onLine }) => ({ path, body: onLine, diff_hunk: "@@ -0,0 +1 @@\n+first" }))];
      },

      [`GET ${repo}/commits/(\\w+)/status`]: () => [200, { state: "pending", statuses: [] }],
      [`GET ${repo}/commits/(\\w+)/check-runs`]: (_, commit) => [200, { check_runs: this.checks.filter((it) => it.commit === commit).map(checkRun) }],
      [`GET ${repo}/actions/runs`]: ({ query }) => [200, { workflow_runs: this.checks.filter((it) => it.commit === query.head_sha) }],
      [`GET ${repo}/actions/runs/(\\d+)/jobs`]: (_, id) => [200, { jobs: this.checks.filter((it) => it.id === Number(id)).map(checkRun) }],
      [`GET ${repo}/actions/jobs/(\\d+)/logs`]: (_, id) => [302, undefined, { location: `${this.url}${this.api}/stored-logs/${id}` }],
      "GET /stored-logs/(\\d+)": (_, id) => [200, this.checks.find((it) => it.id === Number(id)).log],
    };
  }
}
