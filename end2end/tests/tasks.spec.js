import { WRITE_NOTE, acpAgent, button, detail, expect, field, region, test } from "../support/fixtures.js";

test("search, filters and the open task live in the URL, and Back works", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({
    config: { execution: { maxAttempts: 1 } },
    agent: `case "$SDLC_STEP_ID" in broken) exit 1 ;; slow) hold slow ;; esac; ${WRITE_NOTE}`,
  });
  const { done, stuck, slow } = await dashboard.plan("Formats", [
    ["done", "Export CSV"],
    ["broken", "Import CSV & TSV", "done"],
    ["stuck", "Import JSON", "broken"],
    ["slow", "Export JSON", "done"],
  ]);
  await api.act("dispatch");
  await api.waitForTask(stuck, "BLOCKED");
  await api.waitForTask(slow, "IN_PROGRESS");
  await dashboard.open("tasks");
  const titles = page.getByRole("main").locator(".task-row .title");
  const [search, filters] = [page.getByRole("searchbox"), page.getByRole("navigation", { name: "Filter" })];
  await expect(page.getByRole("main").locator("h2 .state")).toHaveText([
    "Failed",
    "Running",
    "Blocked",
    "Backlog",
    "Done",
  ]);

  await filters.getByRole("link", { name: "Active" }).click();
  await expect(region(page, "Done")).toBeHidden();
  await expect(region(page, "Running")).toContainText("Export JSON");
  await filters.getByRole("link", { name: "Blocked" }).click();
  await expect(titles).toHaveText(["Import CSV & TSV", "Import JSON"]);
  await search.pressSequentially("csv & t");
  await expect(titles).toHaveText(["Import CSV & TSV"]);
  expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual({ filter: "blocked", q: "csv & t" });
  await dashboard.reload();
  await expect(search).toHaveValue("csv & t");
  await expect(titles).toHaveText(["Import CSV & TSV"]);

  await filters.getByRole("link", { name: "Done" }).click();
  await expect(page.getByRole("heading", { name: "No task matches" })).toBeVisible();
  await search.fill("export");
  await expect(titles).toHaveText(["Export CSV"]);
  await page.goBack();
  await expect(titles).toHaveText(["Import CSV & TSV"]);
  await expect(search).toHaveValue("csv & t");

  await titles.click();
  await expect(page).toHaveURL(/task=T3/);
  await detail(page).getByRole("link", { name: "Export CSV" }).click();
  await expect(detail(page)).toHaveAccessibleName(`Task ${done}`);
  await page.goBack();
  await expect(detail(page)).toHaveAccessibleName("Task T3");
  await page.goBack();
  await expect(detail(page)).toBeHidden();

  await search.fill("100%25 + more");
  await filters.getByRole("link", { name: "All" }).click();
  await dashboard.reload();
  await expect(search).toHaveValue("100%25 + more");

  await search.fill("");
  dashboard.release("slow");
  await api.waitForTask(slow, "DONE");
  await expect(region(page, "Done")).toContainText("Export JSON");
});

test("a task's detail follows it from the backlog to done", async ({ page, dashboard, mayFail }) => {
  const scripted = acpAgent(
    { say: "I will read the *README* first." },
    { tool: "Read README.md", output: "# Project" },
    { ask: "make docs" },
    { cost: 0.25 },
  );
  const gates = [{ name: "check", command: String.raw`printf '\033[32m3 passed\033[0m in all\n'` }];
  const { api } = await dashboard.start({ config: { agents: { scripted }, gates } });
  const { first, second } = await dashboard.plan("Guide", [
    ["first", "Outline"],
    ["second", "Write", "first"],
  ]);
  await dashboard.open(`tasks?task=${first}`);
  const task = detail(page);
  const stage = task.getByRole("list", { name: "Stages" }).locator("[aria-current]");
  await expect(stage).toHaveText("Queue");
  await expect(task.getByRole("button")).toHaveText([
    "Run",
    "Queue",
    "Edit",
    "Break into steps",
    "Cancel the task",
  ]);

  mayFail("act");
  await button(task, "Edit").click();
  await field(task, "Title").fill("Outline the guide");
  await task.getByLabel("Acceptance criteria").fill("Has three parts\nNames each command");
  await field(task, "Prerequisites").fill(second);
  await button(task, "Save").click();
  await expect(task.getByRole("alert")).toContainText("That would make a cycle");
  expect((await api.task(first)).task).toMatchObject({ title: "Outline", dependsOn: [] });
  await field(task, "Prerequisites").fill("");
  await button(task, "Save").click();
  await expect(task.getByRole("heading", { level: 2 })).toHaveText("Outline the guide");
  await expect(task.getByRole("listitem").filter({ hasText: "Names each command" })).toBeVisible();
  await expect(region(page, "Backlog")).toContainText("Outline the guide");

  await button(task, "Run").click();
  await expect(stage).toHaveText("Work");
  await expect(button(task, "Edit")).toBeHidden();
  const transcript = task.getByRole("group", { name: "Transcript" });
  await expect(transcript.locator("em")).toHaveText("README");
  await expect(transcript.getByText("# Project")).toBeHidden();
  await transcript.getByText("Read README.md").click();
  await expect(transcript.getByText("# Project")).toBeVisible();

  await button(task, "Allow once").click();
  await expect(stage).toHaveText("Done");
  await expect(transcript.getByText("# Project")).toBeVisible();
  await expect(task).toContainText(/Why this risk\s*Changes 1 line in 1 file/);
  await expect(task.locator(".figures")).toContainText(/Tokens\s*1000\s*Cost\s*\$0\.25/);
  await expect(button(task, "Cancel the task")).toBeHidden();
  await task
    .locator("summary", { hasText: /^check.*Passed$/ })
    .first()
    .click();
  const output = task.getByRole("group", { name: "Gate output" });
  await expect(output).toHaveText("3 passed in all");
  await expect(output.locator(".ansi-green")).toHaveText("3 passed");

  mayFail("task");
  await dashboard.open("tasks?task=T99");
  await expect(task.getByRole("alert")).toContainText("T99");
});
