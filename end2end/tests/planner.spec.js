import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";

import AxeBuilder from "@axe-core/playwright";

import { PIN, button, detail, expect, field, region, step, test, unlock } from "../support/fixtures.js";

const PLAN = {
  steps: [
    { id: "a", summary: "Store the cards" },
    { id: "b", summary: "Sell a card", depends_on: ["a"] },
    { id: "c", summary: "Redeem a card", depends_on: ["a"] },
  ],
  risks: [{ risk: "Double spending", mitigation: "Lock the row" }],
  assumptions: ["One currency"],
  open_questions: ["Do cards expire?"],
};

const AGENT = `if [ "$SDLC_ROLE" = architect ]; then echo '${JSON.stringify(PLAN)}' > "$SDLC_PLAN_FILE"
  else echo "$SDLC_RUN_ID" > "$SDLC_TASK_ID.md"; fi`;

async function expectReachable(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => ["serious", "critical"].includes(impact))).toEqual([]);
}

test("from an empty data directory, through the PIN, a chat and the plan, to merged steps", async ({
  page,
  dashboard,
  scratch,
  mayFail,
}) => {
  test.slow();
  mayFail("unlock");
  const repository = scratch.repository({ "package.json": '{"dependencies": {"express": "5"}}' });
  repository.configure({
    agents: { scripted: { command: [scratch.program("agent", AGENT)] } },
    gates: [{ name: "check", command: "true" }],
    review: { autoAcceptUpTo: "R1" },
  });
  await dashboard.serve();

  await test.step("add the directory, protected", async () => {
    await page.goto(dashboard.server.url);
    const directory = page.getByLabel("Directory");
    await directory.fill(repository.path.slice(0, -2));
    await expect(page.getByRole("status")).toContainText("does not exist");
    await expect(page.locator("datalist option")).toHaveAttribute("value", repository.path);
    await directory.fill(`"${repository.path}/"`);
    await expect(page.getByRole("status")).toContainText("is a git repository");
    await page.getByLabel("Protect it").check();
    await page.getByLabel("the first one that you give").fill(PIN);
    await expectReachable(page);
    await button(page, "Add directory").click();
    await expect(page.getByRole("img", { name: "Protected" })).toBeVisible();
  });

  await test.step("a wrong PIN, a lockout, and the right PIN", async () => {
    await page.context().clearCookies();
    await dashboard.signIn(page.context());
    await dashboard.open("now");
    await dashboard.visit("New task");
    const bar = region(page, "Protected workspace");
    await expect(page.getByText("Unlock it above")).toBeVisible();
    for (const refusal of ["4 attempts", "3 attempts", "2 attempts", "1 attempt", "Too many wrong PINs"]) {
      await unlock(bar, "wrong");
      await expect(bar.getByRole("alert")).toContainText(refusal);
    }
    await unlock(bar);
    await expect(bar.getByRole("alert")).toContainText("Too many wrong PINs");
    expect((await scratch.cli(["pin", "set"], { input: PIN })).status).toBe(0);
    await unlock(bar);
    await expect(bar).toBeHidden();
  });

  await test.step("the chat fills the checklist, and survives a reload", async () => {
    const item = (name) => page.locator(`[data-field="${name}"]`);
    await expect(page.locator('[data-speaker="system"]')).toContainText("No model is configured");
    await expect(item("frameworks")).toContainText("inferred");
    await expect(field(page, "Frameworks")).toHaveValue("Express");
    await expect(item("objective")).toHaveAttribute("data-satisfied", "false");
    await expect(region(page, "Summary")).toBeHidden();
    await field(page, "Message").fill("Sell gift cards");
    await page.keyboard.press("Enter");
    await expect(item("objective")).toHaveAttribute("data-satisfied", "true");
    await field(page, "Constraints").fill("No new dependencies");
    await page.keyboard.press("Tab");
    await expect(region(page, "Summary")).toContainText("No new dependencies");
    await dashboard.reload();
    await expect(page.locator('[data-speaker="user"]')).toContainText("Sell gift cards");
    await expect(page.getByText("success may suffer")).toBeVisible();
    await expectReachable(page);
    await button(page, "Submit anyway").dblclick();
  });

  await test.step("the plan is read, started and merged", async () => {
    await expect(step(page, "decide")).toContainText("Do cards expire?");
    await field(step(page, "decide"), "Your answer").fill("After a year");
    await button(step(page, "decide"), "Answer").click();
    await expect(step(page, "decide")).toBeHidden();
    await page.getByRole("link", { name: "See the plan" }).click();
    await expect(page.locator(".node")).toHaveCount(4);
    await expect(detail(page)).toContainText("Double spending");
    await expect(detail(page)).toContainText("One currency");
    await button(detail(page), "Queue and run").click();
    await expect(page.locator(".node.is-done")).toHaveCount(4, { timeout: 60_000 });
  });

  expect(repository.git("ls-tree", "--name-only", "sdlc/integration").split("\n")).toEqual(
    expect.arrayContaining(["T2.md", "T3.md", "T4.md"]),
  );
  expect((await dashboard.server.api(repository).get("status")).totals.tasks).toBe(4);
});

test("the selector offers git init and a new project, and Settings removes a workspace", async ({
  page,
  dashboard,
  scratch,
  mayFail,
}) => {
  const { repository } = await dashboard.start();
  const selector = page.getByRole("combobox", { name: "Workspace" });
  await dashboard.open("now");
  await selector.selectOption("Add directory…");
  await page.getByLabel("Directory").fill(repository.path);
  await expect(page.getByRole("status")).toContainText("is already added");
  const plain = scratch.folder("plain folder");
  await page.getByLabel("Directory").fill(plain);
  await expect(button(page, "Run git init and add")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toContainText(`Make ${plain} a git repository?`);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(existsSync(path.join(plain, ".git"))).toBe(false);
  await button(page, "Run git init and add").click();
  await button(page, "Run git init").click();
  await button(page, "Go on without gates").click();
  await page.locator("[data-ready]").waitFor();
  expect(existsSync(path.join(plain, ".git"))).toBe(true);

  await selector.selectOption("Create new project…");
  await expect(page.getByRole("heading", { name: "new project" })).toBeVisible();
  await page.getByLabel("Directory").fill("~/fresh");
  await button(page, "Create the project").click();
  await page.locator("[data-ready]").waitFor();
  await expect(selector).toHaveValue("fresh");

  await dashboard.visit("Settings");
  // The page polls the removed workspace once more as it leaves.
  mayFail("flow", "pin_state");
  await button(page, "Remove the workspace").click();
  await button(page, "Stop its agents and remove it").click();
  await expect(selector).toHaveValue("project");
  await expect(selector.getByRole("option", { name: "fresh" })).toHaveCount(0);
  const cwd = path.join(scratch.home, "fresh");
  const log = execFileSync("git", ["log", "--format=%s"], { cwd, env: scratch.env });
  expect(String(log)).toBe("Start the project\n");
});
