// Labelled issues, their labels, and directives in comments.

import { PIN, expect } from "../support/fixtures.js";
import { direct, hasLabels, polled, test } from "../support/forges/fixtures.js";

/** Takes a new issue as far as its open pull request. */
async function untilReview(github, api) {
  const issue = github.open("Sell gift cards");
  await hasLabels(issue, "refined");
  await api.act("dispatch");
  await hasLabels(issue, "in-review");
  return issue;
}

test("an issue is planned, worked and proposed, and its labels follow", async ({ github, connect, dashboard }) => {
  const { api } = await connect({ architect: "hold planned" });
  github.open("Not for agents", { labels: ["bug"] });
  github.open("A pull request", { pull_request: {} });
  const issue = github.open("Sell gift cards", { body: "In three sizes.\r\nBy post." });

  await hasLabels(issue, "in-refinement");
  expect((await api.task("T1")).task).toMatchObject({
    issue: { number: 3 },
    spec: { objective: "Sell gift cards\n\nIn three sizes.\nBy post.", output_type: "pr" },
  });
  expect(await direct(github, issue, "/agent replan")).toContain("already queued or working");
  dashboard.release("planned");
  await hasLabels(issue, "refined");
  expect(await direct(github, issue, "/agent status")).toMatch(/T2 ` First step `: Backlog/);
  await api.act("dispatch");
  await hasLabels(issue, "in-review");
  expect(github.pulls.at(-1).body).toContain("Closes #3");

  Object.assign(github.pulls.at(-1), { state: "closed", merged: true });
  await api.waitForTask("T1", "DONE");
  await hasLabels(issue);
  expect(await direct(github, issue, "/agent replan")).toMatch(/Nothing was done.*T1 is DONE/);
  await polled(github);
  expect((await api.get("status")).totals.tasks).toBe(3);
  expect(github.requests.findLast(({ call }) => call.endsWith("/issues")).status).toBe(304);
});

test("a directive is obeyed once, only from a writer, and always answered", async ({ github, connect }) => {
  const { api, server } = await connect({
    worker: 'grep -q "Try harder" "$SDLC_PROMPT_FILE"; hold forever',
    config: { execution: { maxAttempts: 1 } },
  });
  const issue = github.open("Sell gift cards", { labels: [] });
  github.comment(issue, "writer", "/agent cancel");
  Object.assign(issue, { labels: ["agent"], updated_at: github.now() });
  await hasLabels(issue, "refined");
  expect(await direct(github, issue, "/agent retry")).toContain("nothing to retry");
  await api.act("dispatch");
  await hasLabels(issue, "agent-blocked");

  github.comment(issue, "writer", "Someone could say /agent cancel");
  for (const login of ["reader", "stranger"]) {
    expect(await direct(github, issue, "/agent cancel", login)).toContain("write access");
  }
  expect(await direct(github, issue, "/agent approve")).toContain("That is no directive");
  expect(await direct(github, issue, "/agent retry Try harder")).toBe("T2 will run again.");
  await api.waitForTask("T2", "IN_PROGRESS");
  await hasLabels(issue, "refined");

  await server.restart("SIGKILL");
  for (const comment of github.comments) comment.updated_at = github.now();
  await polled(github);
  expect(github.replies(issue)).toHaveLength(5);
  expect(await direct(github, issue, "/agent cancel")).toBe("Cancelled T1, T2, T3.");
  await hasLabels(issue);
});

test("a replan closes the pull request, deletes its branch and says so", async ({ github, connect }) => {
  const { api } = await connect({ architect: '[ "$SDLC_RUN_ID" = T1-1 ] || hold forever' });
  const issue = await untilReview(github, api);
  issue.labels.push("refined", "agent-blocked", "theirs");

  const reply = await direct(github, issue, "/agent replan Use vouchers");

  expect(reply).toMatch(/Closed #2.*Deleted `sdlc\/pr\/T1-.*in-refinement/s);
  expect([github.pulls[0].state, github.branches]).toEqual(["closed", ["main"]]);
  await hasLabels(issue, "theirs", "in-refinement");
  const { task } = await api.task("T1");
  expect(task).toMatchObject({ phase: "refine", pullRequest: null, feedback: ["Use vouchers"] });
  await polled(github);
  expect(github.replies(issue)).toHaveLength(1);
});

test("the dashboard's replan cleans up too: what is gone is done, and a fault is a warning", async ({
  github,
  connect,
}) => {
  const { api } = await connect();
  const issue = await untilReview(github, api);
  github.git("branch", "--delete", "--force", github.pulls[0].head);
  github.faults.push([/^PATCH/, 500]);

  await api.act("replan", { taskId: "T1" });

  await expect.poll(() => github.replies(issue)[0]).toMatch(/Deleted `.*Warning: #2 is not closed.*500/s);
  await hasLabels(issue, "refined");
  await api.act("dispatch");
  await hasLabels(issue, "in-review");
  expect(github.git("diff", "--name-only", "main", github.pulls[1].head)).toBe("T2.md\nT3.md\nT4.md\nT5.md");
});

test("a protected workspace takes no issue and no directive", async ({ github, connect }) => {
  const { api, server, repository } = await connect();
  const issue = github.open("Before");
  await hasLabels(issue, "refined");
  await server.request("POST", "/workspaces/protect", { path: repository.path, protected: true, pin: PIN });

  const later = github.open("After");
  expect(await direct(github, issue, "/agent cancel")).toContain("protected");

  await polled(github);
  expect(later.labels).toEqual(["agent"]);
  expect((await api.get("status")).totals.byState).toMatchObject({ BACKLOG: 3, CANCELLED: 0 });
});

test("it pages through many issues, and sends nothing while the rate limit holds", async ({ github, connect }) => {
  const { api } = await connect();
  await api.act("pause");
  github.limitedUntil = Date.now() + 4000;
  const oldest = github.open("The oldest");
  for (let count = 0; count < 100; count++) github.open("A labelled pull request", { pull_request: {} });

  await hasLabels(oldest, "in-refinement");

  expect(github.requests.filter(({ status }) => status === 403)).toHaveLength(1);
  expect((await api.get("flow")).events.map((event) => event.message).join()).toContain("rate limit");
});
