// An action applies to what the person saw.
import { WRITE_NOTE, WRITE_SOURCE, acpAgent, button, delay, detail, expect, field, region, setPin, step, test } from "../support/fixtures.js";

/** Clicks where the pointer is, whatever is there now. A `clickCount` of 2 is the second half of a double click. */
async function clickAgain(page, clickCount = 1) {
  await page.mouse.down({ clickCount });
  await page.mouse.up({ clickCount });
}

const stopTheClock = async (page) => page.clock.pauseAt((await page.evaluate(() => Date.now())) + 5000);

test("the second click of a double click, fast or slow, does not cancel the next task", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({ agent: "exit 1", config: { execution: { maxAttempts: 1 } } });
  for (const goal of ["First", "Second", "Third"]) await api.waitForTask(await api.run(goal), "FAILED");
  await dashboard.open("now");
  await expect(region(page, "Summary")).toBeVisible();
  const cancel = button(step(page, "retry").first(), "Cancel the task");
  await expect(cancel).toBeEnabled();
  await stopTheClock(page);
  const shrinkSummary = await delay(page, "report");

  await cancel.click();
  await expect(step(page, "retry")).toHaveCount(2);
  await cancel.hover();
  await clickAgain(page);
  await page.clock.runFor(1000);
  await expect(cancel).toBeEnabled();
  shrinkSummary();
  await expect(region(page, "Summary")).not.toContainText("First");
  await cancel.hover();
  await clickAgain(page);
  await page.clock.runFor(1000);
  await expect(cancel).toBeEnabled();
  await clickAgain(page, 2);

  expect(dashboard.calls("act")).toHaveLength(1);
  await clickAgain(page);
  await api.waitForTask("T2", "CANCELLED");
  expect((await api.task("T3")).task.state).toBe("FAILED");
});

test("a permission request that has just appeared takes no click", async ({ page, dashboard }) => {
  const scripted = acpAgent({ ask: "npm install" }, { ask: "npm publish" });
  const { api, repository } = await dashboard.start({ config: { agents: { scripted } } });
  await api.waitForTask(await api.run("Release"), ({ escalations }) => escalations.length === 1);
  await dashboard.open("now");
  await stopTheClock(page);
  const showNext = await delay(page, "flow");

  await button(page, "Allow once").click();
  await api.waitForTask("T1", ({ escalations }) => escalations.length === 2);
  showNext();
  await expect(step(page, "decide")).toContainText("npm publish");
  await button(page, "Allow once").click({ force: true });

  await page.clock.resume();
  await button(page, "Deny").click();
  await api.waitForTask("T1", "DONE");
  expect(repository.git("show", "sdlc/integration:answers.md")).toBe("npm install: allowed\nnpm publish: denied");
});

test("Reject drops the candidate that is shown, and Approve picks the one shown after a comparison", async ({ page, dashboard }) => {
  const agents = Object.fromEntries(["1", "2", "3"].map((lines) => [`of${lines}`, { command: ["agent", lines] }]));
  const { api, repository } = await dashboard.start({ agent: 'seq "$1" > note.md', config: { agents } });
  await dashboard.waitForReview(await api.run("Write", { candidates: Object.keys(agents) }));
  await dashboard.open("review?task=T1&run=T1-2");
  const verdict = region(page, "Verdict");
  await setPin(verdict);
  await field(verdict, "Your name").fill("Grace");

  await button(verdict, "Reject").click();
  await expect(region(page, "Candidates").getByRole("heading")).toHaveText(["1. of1", "2. of3"]);
  await page.getByRole("link", { name: "Read T1-3" }).click();
  await page.getByRole("link", { name: "Compare runs" }).click();
  await page.getByRole("link", { name: "Latest change" }).click();
  await expect(verdict).toContainText("the candidate T1-3, by of3");
  await button(verdict, "Approve").click();

  await api.waitForTask("T1", "DONE");
  expect(repository.git("show", "sdlc/integration:note.md")).toBe("1\n2\n3");
});

test("taking over one of several candidates first says that the others are dropped", async ({ page, dashboard }) => {
  const agents = { one: { command: ["agent", "1"] }, two: { command: ["agent", "2"] } };
  const { api } = await dashboard.start({ agent: 'seq "$1" > note.md', config: { agents } });
  await dashboard.waitForReview(await api.run("Write", { candidates: Object.keys(agents) }));
  await dashboard.open("review?task=T1&run=T1-2");

  await button(page, "Take over").click();
  await expect(page.getByRole("dialog")).toContainText("the work of T1-2. This drops 1 other candidate.");
  await button(page, "Take over this one").click();

  await api.waitForTask("T1", ({ task }) => task.takeOver?.worktree && task.work.run === "T1-2");
});

test("Land lands the changes that its card counts, and no later one", async ({ page, dashboard }) => {
  const { api, repository } = await dashboard.start({ agent: 'echo note > "$SDLC_TASK_ID.md"' });
  await api.waitForTask(await api.run("Seen"), "DONE");
  await dashboard.open("now");
  await expect(button(page, "Land")).toBeEnabled();
  const showNext = await delay(page, "flow");
  await api.waitForTask(await api.run("Not seen"), "DONE");

  await button(page, "Land").click();

  await expect(page.getByText("Landed 1 change").first()).toBeVisible();
  showNext();
  expect(repository.git("ls-tree", "--name-only", "main")).toBe("README.md\nT1.md");
});

test("Mark as viewed does not mark a run that is not on the screen yet", async ({ page, dashboard, mayFail }) => {
  mayFail("mark_viewed");
  const { api } = await dashboard.start({ agent: WRITE_SOURCE });
  await dashboard.waitForReview(await api.run("Export a constant"));
  await dashboard.open("review");
  const showNext = await delay(page, "task");
  await api.act("message", { taskId: "T1", text: "Again" });
  await api.waitForTask("T1", ({ task }) => task.runCount === 2 && task.waitingOn === "review");
  await dashboard.poll();

  const answered = page.waitForResponse("**/fn/mark_viewed");
  await page.getByRole("button", { name: "Mark as viewed" }).click();
  await answered;

  showNext();
  expect((await api.task("T1")).task.isViewed).toBeFalsy();
});

test("cancelling a plan first says how many steps go with it", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({ agent: WRITE_NOTE });
  await dashboard.plan("Large", Array.from({ length: 100 }, (_, index) => [`s${index}`, `Step ${index}`]));
  await dashboard.open("tasks?task=T1");
  const dialog = page.getByRole("dialog");

  await button(detail(page), "Cancel the task").click();
  await expect(dialog).toContainText("This also cancels its 100 unfinished steps");
  await page.keyboard.press("Enter");
  await expect(dialog).toBeHidden();
  expect(dashboard.calls("act")).toEqual([]);

  await button(detail(page), "Cancel the task").click();
  await button(dialog, "Cancel it for good").click();
  await api.waitForTask("T101", "CANCELLED");
});

test("a preview and a trial go with what they were made from, even if they arrive late", async ({ page, dashboard }) => {
  await dashboard.start();
  const plan = (summary) => JSON.stringify({ steps: [{ id: "a", summary }] });
  await dashboard.open("import");
  const answer = await delay(page, "import");
  await field(page, "Paste it").fill(plan("Old"));
  await button(page, "Preview").click();
  await field(page, "Paste it").fill(plan("New"));
  answer();
  await expect(button(page, "Preview")).toHaveAttribute("aria-busy", "false");
  await expect(region(page, "Preview")).toBeHidden();

  await button(page, "Preview").click();
  await expect(region(page, "Preview")).toContainText("New");
  await page.getByLabel("Or choose a file").setInputFiles({ name: "plan.json", mimeType: "text/plain", buffer: Buffer.from(plan("Chosen")) });
  await expect(region(page, "Preview")).toContainText("Chosen");

  await dashboard.visit("Settings");
  const gates = region(page, "Gates");
  await button(gates, "Try it").click();
  await expect(gates).toContainText("Passed");
  await field(gates, "Command").fill("false");
  await expect(gates).not.toContainText("Passed");
});
