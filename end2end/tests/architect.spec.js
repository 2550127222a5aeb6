// What follows a submitted spec: the plan, its questions, a replan, and a report.

import { readFileSync } from "node:fs";
import path from "node:path";

import {
  WRITE_NOTE,
  button,
  detail,
  expect,
  field,
  region,
  setPin,
  step,
  test,
} from "../support/fixtures.js";

const FILES = { "package.json": "{}" };
const STORE = { id: "store", summary: "Store the cards" };
const SELL = { id: "sell", summary: "Sell a card", acceptance: ["Takes cash"], depends_on: ["store"] };

const writePlan = (plan) => `echo '${JSON.stringify(plan)}' > "$SDLC_PLAN_FILE"`;

/** Submits a spec as T1, and waits for its plan. `architect` and `worker` are each role's script. */
async function startWithPlan(dashboard, architect, worker = WRITE_NOTE) {
  const agent = `if [ "$SDLC_ROLE" = architect ]; then ${architect}; else ${worker}; fi`;
  const { api, repository, server } = await dashboard.start({ files: FILES, agent });
  await server.request("POST", "/tasks", { workspace: repository.path, objective: "Sell gift cards" });
  await api.waitForTask("T1", ({ task }) => task.waitingOn === "steps");
  return dashboard;
}

async function latestPrompt(api, id) {
  const { runs } = await api.task(id);
  return readFileSync(path.join(runs.at(-1).artifactsDir, "prompt.md"), "utf8");
}

test("a step is edited before the plan runs, and its agent gets the edit", async ({
  page,
  dashboard,
  mayFail,
}) => {
  mayFail("act");
  const { api } = await startWithPlan(dashboard, writePlan({ steps: [STORE, SELL] }));
  await dashboard.open("now");
  await page.getByRole("link", { name: "See the plan" }).click();
  await detail(page).getByRole("link", { name: "Sell a card" }).click();
  await expect(detail(page).getByRole("heading", { name: "Sell a card" })).toBeVisible();

  await button(detail(page), "Edit").click();
  await field(page, "Title").fill("Sell a card online");
  await field(page, "Objective").fill("Sell cards in the web shop only");
  await field(page, "Acceptance criteria, one on each line").fill("Sends a receipt");
  await field(page, "Prerequisites").fill("T2, T99");
  await button(detail(page), "Save").click();
  await expect(detail(page).getByRole("alert")).toContainText("T99");
  await field(page, "Prerequisites").fill("T2");
  await button(detail(page), "Save").click();
  await expect(page.locator(".node", { hasText: "Sell a card online" })).toBeVisible();
  expect((await api.task("T2")).runs).toEqual([]);

  await detail(page).getByRole("link", { name: "Step of T1" }).click();
  await button(detail(page), "Queue and run").click();
  await api.waitForTask("T1", "DONE");
  const prompt = await latestPrompt(api, "T3");
  expect(prompt).toContain("Sell cards in the web shop only");
  expect(prompt).toContain("Sends a receipt");
  expect(prompt).toContain("T2: Store the cards (changed T2.md)");
  expect(prompt).not.toContain("Takes cash");
});

test("one open question is answered and one left, and only the answer reaches the step", async ({
  page,
  dashboard,
}) => {
  const plan = { steps: [STORE], open_questions: ["Do cards expire?", "Which colour?"] };
  const { api } = await startWithPlan(dashboard, writePlan(plan));
  const [expiry, colour] = plan.open_questions.map((hasText) => step(page, "decide").filter({ hasText }));
  await dashboard.open("now");

  await field(colour, "Your answer").fill("Perhaps gre");
  await field(expiry, "Your answer").fill("After a year");
  await button(expiry, "Answer").click();
  await expect(expiry).toBeHidden();
  await expect(field(colour, "Your answer")).toHaveValue("Perhaps gre");
  await button(colour, "Leave it to the agents").click();
  await expect(colour).toBeHidden();

  await button(page, "Queue and run").click();
  await api.waitForTask("T1", "DONE");
  const prompt = await latestPrompt(api, "T2");
  expect(prompt).toMatch(/Do cards expire\?\s+Answer: After a year/);
  expect(prompt).not.toContain("Perhaps gre");
});

test("Enter sends an answer, and so does starting the plan", async ({ page, dashboard }) => {
  const plan = { steps: [STORE], open_questions: ["Do cards expire?", "Which colour?"] };
  const { api } = await startWithPlan(dashboard, writePlan(plan));
  const [expiry, colour] = plan.open_questions.map((hasText) => step(page, "decide").filter({ hasText }));
  await dashboard.open("now");

  await field(expiry, "Your answer").fill("After a year");
  await page.keyboard.press("Enter");
  await expect(expiry).toBeHidden();
  await field(colour, "Your answer").fill("Green");
  await button(page, "Queue and run").click();

  await api.waitForTask("T1", "DONE");
  expect(await latestPrompt(api, "T2")).toMatch(/Answer: After a year[^]*Answer: Green/);
});

test("a replan stops the running step, keeps the old plan, and offers the new one", async ({
  page,
  dashboard,
}) => {
  const first = writePlan({ steps: [STORE, SELL], assumptions: ["Cash is enough"] });
  const second = writePlan({ steps: [{ id: "invoice", summary: "Send an invoice" }] });
  const { api, repository } = await startWithPlan(
    dashboard,
    `if [ "$SDLC_RUN_ID" = T1-1 ]; then ${first}; else ${second}; fi`,
    `${WRITE_NOTE}; if [ "$SDLC_STEP_ID" = sell ]; then echo "Half done"; hold forever; fi`,
  );
  await api.act("dispatch", { taskId: "T1" });
  await api.waitForTask("T3", "IN_PROGRESS");
  await dashboard.open("tasks?task=T3");
  await expect(detail(page)).toContainText("Half done");

  await detail(page).getByRole("link", { name: "Step of T1" }).click();
  await expect(detail(page)).toContainText("Cash is enough");
  await button(detail(page), "Replan").click();
  await field(page, "A note for the Architect (optional)").fill("Bill by invoice");
  await button(detail(page), "Stop the work and replan").click();
  await api.waitForTask("T1", ({ steps }) => steps.some(({ title }) => title === "Send an invoice"));
  await dashboard.poll();
  await expect(detail(page).getByRole("link", { name: "Send an invoice" })).toBeVisible();
  await expect(button(detail(page), "Queue and run")).toBeVisible();

  const earlier = detail(page).getByRole("group").filter({ hasText: "Earlier plan 1" });
  await earlier.getByText("Earlier plan 1").click();
  await expect(earlier.getByRole("link", { name: "Store the cards" })).toContainText("Done");
  await expect(earlier.getByRole("link", { name: "Sell a card" })).toContainText("Cancelled");
  await expect(earlier).toContainText("Cash is enough");

  const prompt = await latestPrompt(api, "T1");
  expect(prompt).toContain("Bill by invoice");
  expect(prompt).toContain("T2: Store the cards (changed T2.md)");
  await api.waitForTask("T3", ({ runs }) => runs[0].status === "cancelled");
  expect(repository.git("show", "refs/sdlc/runs/T3-1:T3.md")).toBe("T3-1");
  await expect.poll(() => repository.git("branch", "--list", "sdlc/task/T3")).toBe("");
});

test("a report is asked for, read and accepted, and nothing merges", async ({ page, dashboard }) => {
  const agent = `${WRITE_NOTE}; echo "Two routes have **no tests**."`;
  const { api, repository } = await dashboard.start({ files: FILES, agent });
  await dashboard.open("now");
  await dashboard.visit("New task");
  await field(page, "Message").fill("Which of the routes in this shop have no tests at all?");
  await page.keyboard.press("Enter");
  await expect(region(page, "Summary")).toContainText("Which of the routes");
  await page.getByRole("combobox", { name: "Output type" }).selectOption("A report to read");
  await button(page, "Start the report").click();

  await step(page, "review").getByRole("link", { name: "Open the review" }).click({ timeout: 60_000 });
  await expect(page).toHaveURL(/\/review/);
  await expect(region(page, "Report").locator("strong")).toHaveText("no tests");
  await expect(region(page, "The change")).toBeHidden();
  await setPin(region(page, "Verdict"));
  await field(page, "Your name").fill("Ada");
  await button(page, "Approve").click();

  const { runs } = await api.waitForTask("T1", "DONE");
  expect(runs.map(({ role }) => role)).toEqual(["worker"]);
  expect(repository.git("rev-parse", "sdlc/integration")).toBe(repository.git("rev-parse", "main"));
  await dashboard.open("tasks?task=T1");
  await expect(region(detail(page), "Report")).toContainText("Two routes have no tests.");
});
