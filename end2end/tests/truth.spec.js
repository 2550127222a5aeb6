// What is shown is true, and nothing is a dead end.
import { existsSync, rmSync } from "node:fs";
import path from "node:path";

import { WRITE_NOTE, button, detail, expect, fileCard, goalBox, region, step, test } from "../support/fixtures.js";

const steps = (count) => Array.from({ length: count }, (_, index) => [`s${index}`, `Step ${index}`]);

test("a pause, a pinned profile and a message that is on its way are shown as such", async ({ page, dashboard }) => {
  const config = { agents: { pinned: { command: ["agent"] } }, workflow: { default: "pinned" } };
  const { api } = await dashboard.start({ agent: `hold go; ${WRITE_NOTE}`, config });
  await api.waitForTask(await api.run("Running"), "IN_PROGRESS");
  await api.act("message", { taskId: "T1", text: "Use tabs" });
  await api.act("pause");
  await dashboard.open("flow?task=T1");

  await expect(page.locator(".around")).toContainText(/basepinned.*workflow.default overrides the tiers/);
  await expect(detail(page)).toContainText(/Waits for the agent's next turn\s*Use tabs/);
  await expect(detail(page)).not.toContainText("Told to the agent");
  dashboard.release("go");
  await expect(detail(page)).toContainText(/Told to the agent\s*Use tabs/);

  await page.getByRole("banner").getByRole("link", { name: "Paused" }).click();
  await goalBox(page).fill("Later");
  await button(page, "Start").click();
  await expect(page.locator(".toast")).toContainText("Work is paused");
});

test("Now names what is stuck, and what it holds up", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({ agent: "exit 1", config: { execution: { maxAttempts: 1 } } });
  const { last } = await dashboard.plan("Chain", [["first", "Lay the ground"], ["next", "Build", "first"], ["last", "Paint", "next"]]);
  await api.act("dispatch");
  await api.waitForTask(last, "BLOCKED");

  await dashboard.open("now");

  await expect(step(page, "retry")).toContainText("T2 Lay the ground It holds up T3, T4.");
});

test("paging shows the state that it keeps to, and search finds an id among longer ones", async ({ page, dashboard }) => {
  const { api } = await dashboard.start();
  await dashboard.plan("Many", steps(1400));
  await api.act("cancel", { taskId: "T2" });
  await dashboard.open("tasks");

  await region(page, "Backlog").getByRole("link", { name: "Older" }).click();
  await page.getByRole("link", { name: "Only Backlog" }).click();
  await expect(region(page, "Cancelled")).toBeVisible();

  await page.getByRole("searchbox").fill("T12");
  await expect(page.locator(".task-row .id").first()).toHaveText("T12");
});

test("a load that failed in an outage is tried again, and a proxy's error page is explained", async ({ page, dashboard, mayFail }) => {
  mayFail("config");
  await dashboard.start();
  await dashboard.open("now");
  await page.route("**/fn/config", (route) => route.fulfill({ status: 502, body: "<html>Bad Gateway</html>" }));

  await dashboard.visit("Settings");
  await expect(page.getByRole("alert")).toContainText("Check that sdlc serve is running");
  await page.unroute("**/fn/config");

  await expect(button(page, "Add gate")).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a link that is opened before signing in is where the sign-in leads", async ({ browser, dashboard }) => {
  const { server } = await dashboard.start();
  await dashboard.plan("Plan", steps(1));
  const page = await browser.newPage();
  await page.goto(dashboard.url("tasks?task=T2"));

  await page.goto(server.signInUrl);

  await expect(detail(page)).toContainText("Step 0");
  await page.close();
});

test("a local path is cloned, and a workspace whose folder is gone can be removed", async ({ page, scratch, dashboard }) => {
  const { server } = await dashboard.start();
  const [source, clone] = [scratch.repository(undefined, "source"), path.join(scratch.root, "copy")];
  await server.request("POST", "/workspaces", { path: source.path, into: clone });
  expect(existsSync(path.join(clone, "package.json"))).toBe(true);
  rmSync(clone, { recursive: true });
  await server.restart();

  await page.goto(new URL("/w/copy/now", server.url).href);
  await button(page, "Remove the workspace").click();
  await button(page, "Stop its agents and remove it").click();

  await expect(page).toHaveURL(dashboard.url("now"));
  expect((await server.request("GET", "/workspaces")).workspaces).toHaveLength(1);
});

test("the Clone page clones a local path, and does not add the original", async ({ page, scratch, dashboard, mayFail }) => {
  mayFail("repositories");
  const { server } = await dashboard.start();
  await page.goto(new URL("/clone", server.url).href);
  await expect(button(page, "Clone and add")).toBeEnabled();

  await page.getByLabel("URL").fill(scratch.repository(undefined, "source").path);
  await button(page, "Clone and add").click();

  await expect(page).toHaveURL(/\/w\/source\/now/);
  expect((await server.request("GET", "/workspaces")).workspaces[1].path).toBe(path.join(scratch.home, "sdlc/local/source"));
});

test("the next page of a diff or of a log opens at its start", async ({ page, dashboard }) => {
  const gates = [{ name: "loud", command: "seq 100000" }];
  const { api } = await dashboard.start({ agent: 'seq -f "line(%g);" 900 > long.js', config: { gates } });
  await dashboard.waitForReview(await api.run("Generate"));
  await dashboard.open("review");

  await button(page, "Next rows").click();
  await expect(fileCard(page, "long.js").getByText("line(401);")).toBeInViewport();

  await page.locator("summary", { hasText: "loud" }).click();
  await button(page, "Start").click();
  const log = page.getByRole("group", { name: "Gate output" });
  await expect.poll(() => log.evaluate((box) => Math.round(box.scrollHeight + box.scrollTop - box.clientHeight))).toBe(0);
});
