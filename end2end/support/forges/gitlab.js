// A stateful stand-in for a self-managed GitLab, written from its REST API's documentation.

import { StandIn, TOKEN } from "./stand-in.js";

const PROJECT_ID = 42;
const ACCESS_LEVELS = { admin: 50, write: 30, read: 20 };

export class FakeGitLab extends StandIn {
  name = "acme/team/shop";
  api = "/api/v4";
  gitUser = "oauth2";

  variables() {
    return { GITLAB_TOKEN: TOKEN, GITLAB_URL: this.url, GITLAB_POLL_SECONDS: "1" };
  }

  /** Merge requests are numbered apart from issues. */
  nextNumber({ pull_request }) {
    return (pull_request ? this.pulls.length : this.issues.length - this.pulls.length) + 1;
  }

  refusal() {}

  requestChanges(pull, login, body, { path, onLine } = {}) {
    super.requestChanges(pull, login, body);
    this.comment(pull, login, body);
    if (onLine) this.comment(pull, login, onLine, { position: { new_path: path, new_line: 1 }, resolved: false });
    this.comment(pull, login, "requested changes", { system: true });
  }

  /** Each returns `[status, body]`, or nothing for 404. */
  routes() {
    const at = `/projects/${encodeURIComponent(this.name)}`;
    const kindOf = (it) => (it.pull_request ? "merge_requests" : "issues");
    const find = (kind, iid) => this.issues.find((it) => kindOf(it) === kind && it.number === Number(iid));
    const precisely = (time) => time.replace("Z", ".000Z");
    const project = (name) => ({
      id: PROJECT_ID,
      path_with_namespace: name,
      http_url_to_repo: `${this.url}/${name}.git`,
      default_branch: "main",
      visibility: "private",
    });
    const item = (it) => ({
      iid: it.number,
      title: it.title,
      description: it.body,
      labels: it.labels,
      state: it.merged ? "merged" : it.state.replace(/^open$/, "opened"),
      updated_at: precisely(it.updated_at),
      web_url: `${this.url}/${this.name}/-/${kindOf(it)}/${it.number}`,
      ...(it.pull_request && { source_branch: it.head, target_branch: it.base, source_project_id: PROJECT_ID }),
    });
    const note = ({ issue, login, created_at, system = false, ...rest }) => ({
      ...rest,
      system,
      author: { username: login },
      created_at: precisely(created_at),
      noteable_type: issue.pull_request ? "MergeRequest" : "Issue",
      noteable_iid: issue.number,
    });
    const status = ({ id, name, hasPassed }) => {
      const target_url = `${this.url}/${this.name}/-/jobs/${id}`;
      return { id, name, target_url, status: hasPassed ? "success" : "failed", allow_failure: false, description: null };
    };

    return {
      "GET /projects": () => [200, [this.name].map(project)],
      [`GET ${at}`]: () => [200, project(this.name)],
      [`GET ${at}/repository/branches`]: () => [200, this.branches.map((name) => ({ name }))],
      [`DELETE ${at}/repository/branches/([^/]+)`]: (_, name) => this.deleteBranch(name) && [204],
      [`GET ${at}/members/all`]: ({ query }) => {
        const similar = Object.entries(this.permissions).filter(([username]) => username.includes(query.query));
        return [200, similar.map(([username, role]) => ({ username, access_level: ACCESS_LEVELS[role] }))];
      },
      [`GET ${at}/events`]: () => {
        const notes = this.comments.filter((it) => !it.system).toReversed().map(note);
        return [200, notes.map((it) => ({ action_name: "commented on", created_at: it.created_at, note: it }))];
      },

      [`GET ${at}/(issues|merge_requests)`]: ({ query }, kind) => {
        const matches = (it) => (query.labels ? it.labels.includes(query.labels) : it.head === query.source_branch);
        return [200, this.issues.filter((it) => kindOf(it) === kind && matches(it)).map(item).filter((it) => it.state === query.state)];
      },
      [`GET ${at}/(issues|merge_requests)/(\\d+)`]: (_, kind, iid) => [200, item(find(kind, iid))],
      [`PUT ${at}/(issues|merge_requests)/(\\d+)`]({ body }, kind, iid) {
        const [it, list] = [find(kind, iid), (names = "") => names.split(",").filter(Boolean)];
        it.labels = [...new Set([...it.labels, ...list(body.add_labels)])].filter((name) => !list(body.remove_labels).includes(name));
        it.base = body.target_branch ?? it.base;
        if (body.state_event === "close") it.state = "closed";
        return [200, item(it)];
      },
      [`GET ${at}/(issues|merge_requests)/(\\d+)/notes`]: (_, kind, iid) => [200, this.comments.filter((it) => it.issue === find(kind, iid)).map(note)],
      [`POST ${at}/(issues|merge_requests)/(\\d+)/notes`]: ({ body }, kind, iid) => [201, note(this.comment(find(kind, iid), "owner", body.body))],

      [`POST ${at}/merge_requests`]: ({ body }) => {
        const opened = this.openPull({ title: body.title, body: body.description, head: body.source_branch, base: body.target_branch });
        return typeof opened === "string" ? [409, { message: [opened] }] : [201, item(opened)];
      },
      [`GET ${at}/merge_requests/(\\d+)/reviewers`](_, iid) {
        const names = new Set(find("merge_requests", iid).reviews.map((review) => review.login));
        return [200, [...names].map((username) => ({ user: { username }, state: "requested_changes" }))];
      },
      [`GET ${at}/repository/commits/(\\w+)/statuses`]: (_, commit) => [200, this.checks.filter((it) => it.commit === commit).map(status)],
      [`GET ${at}/jobs/(\\d+)/trace`]: (_, id) => [200, this.checks.find((it) => it.id === Number(id)).log],
    };
  }
}
