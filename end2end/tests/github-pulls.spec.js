// The repository picker, and pull requests.

import { spawnSync } from "node:child_process";
import path from "node:path";

import { button, detail, expect, step } from "../support/fixtures.js";
import { NAME, TOKEN, test } from "../support/forges/fixtures.js";

test("a repository is searched for and cloned on a branch, and the token is left nowhere", async ({
  page,
  scratch,
  dashboard,
  github,
}) => {
  const source = scratch.repository(undefined, "source");
  source.git("branch", "next");
  await github.start(scratch, source);
  github.others = Array.from({ length: 230 }, (_, index) => `acme/other-${index}`);
  await dashboard.serve();
  await page.goto(dashboard.server.url);
  await page.getByRole("link", { name: "Clone from GitHub" }).click();

  const listed = page.getByRole("list", { name: "Repositories" }).getByRole("button");
  await expect(listed).toHaveCount(50);
  await page.getByRole("searchbox").fill("SHOP");
  await expect(listed).toHaveText([`${NAME}Private`]);
  await listed.click();
  await expect(page.locator("#branches option")).toHaveCount(2);
  await page.getByLabel("Branch").fill("next");
  let release;
  github.gitGate = new Promise((resolve) => (release = resolve));
  await button(page, "Clone and add").click();
  await expect(page.getByRole("status")).toContainText(/Connecting|Cloning/);
  release();

  await expect(page).toHaveURL(/\/w\/shop\/now/);
  const clone = path.join(scratch.home, "sdlc", NAME);
  const api = dashboard.server.api({ path: clone });
  expect((await api.get("status")).project).toMatchObject({ baseBranch: "next", github: NAME });
  const secrets = [TOKEN, btoa(`x-access-token:${TOKEN}`)].flatMap((secret) => ["-e", secret]);
  expect(spawnSync("grep", ["-rlF", ...secrets, scratch.root], { encoding: "utf8" }).stdout).toBe("");
  expect(dashboard.server.output).not.toContain(TOKEN);
});

test("a URL is a TaskSpec's workspace, cloned once for each branch", async ({ scratch, dashboard, github }) => {
  const source = scratch.repository(undefined, "source");
  source.git("branch", "next");
  await github.start(scratch, source);
  await dashboard.serve();
  const submit = (workspace) => dashboard.server.request("POST", "/tasks", { workspace, objective: "Greet" });

  await expect(submit(`${github.cloneUrl}#nope`)).rejects.toThrow(/clone failed.*nope/);
  await expect(submit(github.cloneUrl.replace("//", "//me:secret@"))).rejects.toThrow("user name or token");
  const ids = [];
  for (const branch of ["", "#main", "#next"]) ids.push((await submit(github.cloneUrl + branch)).task_id);

  expect(ids).toEqual(["T1", "T2", "T1"]);
  const { workspaces } = await dashboard.server.request("GET", "/workspaces");
  expect(workspaces.map((it) => path.relative(scratch.home, it.path))).toEqual([`sdlc/${NAME}`, `sdlc/${NAME}@next`]);
});

test("a pull request holds one plan's steps and nothing else, with its evidence", async ({
  page,
  dashboard,
  github,
  connect,
}) => {
  const { api, repository } = await connect({ worker: 'env | grep -c GITHUB > "$SDLC_TASK_ID.md" || true' });
  repository.commit("Not pushed", { "local.md": "mine\n" });
  await api.waitForTask(await api.run("Other work"), "DONE");
  const { parent } = await dashboard.plan("Gift cards", [
    ["one", "First step"],
    ["two", "Second step", "one"],
  ]);
  await api.act("dispatch");
  await api.waitForTask(parent, "DONE");
  await dashboard.open("now");

  const row = step(page, "land").getByRole("listitem").filter({ hasText: "Gift cards" });
  await expect(button(step(page, "land"), "Land")).toBeVisible();
  await button(row, "Open pull request").click();

  await expect(row.getByRole("link", { name: "Pull request #1" })).toHaveAttribute("href", /shop\/issues\/1$/);
  const [pull] = github.pulls;
  expect(pull).toMatchObject({ title: "Gift cards", base: "main" });
  expect(pull.body).toMatch(/` check `: pass in .*T3 \(R1\): ` First step `.*Second step/s);
  expect(pull.body).toContain("  - Proof: No proof was made, since it changes no tests.");
  expect(github.git("log", "--format=%s", `main..${pull.head}`)).toBe("Second step\nFirst step");
  expect(github.git("diff", "--name-only", "main", pull.head)).toBe("T3.md\nT4.md");
  expect(github.git("show", `${pull.head}:T3.md`)).toBe("0");
  await expect(api.act("open_pull_request", { taskId: parent })).rejects.toThrow("has a pull request already");
});

test("steps that fail without other work are not pushed, and a closed pull request asks a person", async ({
  page,
  dashboard,
  github,
  connect,
}) => {
  const gates = [{ name: "check", command: "cat needed.md" }];
  const { api, server, repository } = await connect({ config: { gates } });
  repository.commit("Not pushed yet", { "needed.md": "mine\n" });
  await server.request("POST", "/tasks", { workspace: repository.path, objective: "Greet", output_type: "pr" });
  await api.waitForTask("T1", ({ task }) => task.waitingOn === "steps");
  await api.act("dispatch");
  await api.waitForTask("T1", "ESCALATED");
  await dashboard.open("now?task=T1");

  await expect(step(page, "decide")).toContainText(/could not be opened.*do not pass on GitHub's main.*needed.md/s);
  expect(github.branches).toEqual(["main"]);
  github.git("fetch", "--quiet", repository.path, "main:main");
  await button(step(page, "decide"), "Try again").click();
  await expect(detail(page)).toContainText("Pull request #1 is open");
  await expect(detail(page)).toContainText("Waits for its pull request");

  github.pulls[0].state = "closed";
  await expect(step(page, "decide")).toContainText("was closed unmerged");
  await button(step(page, "decide"), "Finish as it is").click();
  await api.waitForTask("T1", "DONE");
});

test("a pull request leaves out a reverted step, and holds one that was brought back", async ({
  dashboard,
  github,
  connect,
}) => {
  const { api } = await connect({ config: { review: { autoAcceptUpTo: "R3" } } });
  const { parent } = await dashboard.plan("Gift cards", [
    ["one", "First step"],
    ["two", "Second step"],
  ]);
  await api.act("dispatch");
  await api.waitForTask(parent, "DONE");
  for (const [taskId, revert] of [["T2", "T4"], ["T3", "T5"], ["T5", "T6"]]) {
    await api.act("revert", { taskId, confirm: true });
    await api.waitForTask(revert, "DONE");
  }

  await api.act("open_pull_request", { taskId: parent });

  await expect.poll(() => github.pulls.length).toBe(1);
  expect(github.git("diff", "--name-only", "main", github.pulls[0].head)).toBe("T3.md");
});

test("a pull request that can no longer be followed asks a person", async ({ github, connect }) => {
  const { api, server, repository } = await connect();
  await server.request("POST", "/tasks", { workspace: repository.path, objective: "Greet", output_type: "pr" });
  await api.waitForTask("T1", ({ task }) => task.waitingOn === "steps");
  await api.act("dispatch");
  await api.waitForTask("T1", ({ task }) => task.pullRequest?.thread);

  github.faults.push([/pulls\/1$/, 301]);
  const warnings = async () => JSON.stringify((await api.get("flow")).events);
  await expect.poll(warnings).toContain("The repository has moved. Point the remote `origin` at its new name");
  repository.git("remote", "remove", "origin");

  expect(JSON.stringify((await api.waitForTask("T1", "ESCALATED")).escalations)).toContain("a remote `origin`");
});

test("the Planner offers a pull request, and it opens though a step was cancelled", async ({
  page,
  dashboard,
  github,
  connect,
}) => {
  const { api, server, repository } = await connect();
  await dashboard.open("plan");
  await expect(page.getByRole("option", { name: "A pull request" })).toBeAttached();
  await server.request("POST", "/tasks", { workspace: repository.path, objective: "Greet", output_type: "pr" });
  await api.waitForTask("T1", ({ task }) => task.waitingOn === "steps");
  await api.act("cancel", { taskId: "T3" });
  await api.act("dispatch");
  const { escalations } = await api.waitForTask("T1", "ESCALATED");

  await api.act("decide", { escalationId: escalations[0].id, disposition: "finish" });

  await expect.poll(() => github.pulls.length).toBe(1);
  expect(github.git("diff", "--name-only", "main", github.pulls[0].head)).toBe("T2.md");
});

test("a pull request's checks, reviews and repairs show on its task", async ({ page, dashboard, github, connect }) => {
  const { api } = await connect({ worker: '[ "$SDLC_TASK_ID" = T1 ] || hold forever; echo note > T1.md' });
  await api.waitForTask(await api.run("Greet"), "DONE");
  await api.act("open_pull_request", { taskId: "T1" });
  await dashboard.open("tasks?task=T1");
  await expect(detail(page)).toContainText("Pull request #1 is open");
  const [pull] = github.pulls;

  github.requestChanges(pull, "reader", "No");
  github.check(github.git("rev-parse", pull.head), "<b>unit</b>", false, "It failed");

  const shown = page.getByRole("list", { name: "On its pull request" });
  await expect(shown.getByRole("listitem")).toHaveText(["failed<b>unit</b>", "reader asked for changes", "Repairs:T2"]);
  await shown.getByRole("link", { name: "T2" }).click();
  await expect(detail(page)).toContainText(`For ${pull.head}`);
});
