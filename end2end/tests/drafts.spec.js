// Typed text is never lost or changed.
import { readFileSync } from "node:fs";
import path from "node:path";

import { PIN, button, delay, detail, expect, field, fileCard, goalBox, region, setPin, test, unlock } from "../support/fixtures.js";

const FILE = ".sdlc/config.yml";
const CONFIG = `agents:
  scripted: { command: [agent] }
gates:
  - name: check
    command: |
      set -e
      echo one
      test -e missing
    timeoutSeconds: 900 # Slow on CI.
`;

test("a goal and a message outlast panels and reloads, stay in their tab, and go once sent", async ({ page, context, dashboard }) => {
  const { api } = await dashboard.start({ agent: "hold forever" });
  await api.waitForTask(await api.run("Running"), "IN_PROGRESS");
  await dashboard.open("now?task=T1");
  await goalBox(page).fill("Two\nlines");
  await button(detail(page), "Message the agent").click();
  await field(page, "Message").fill("Use tabs");

  await dashboard.visit("Flow");
  await dashboard.open("now?task=T1");
  await expect(goalBox(page)).toHaveValue("Two\nlines");
  await expect(field(page, "Message")).toHaveValue("Use tabs");
  const other = await context.newPage();
  await other.goto(dashboard.url("now"));
  await other.locator("[data-ready]").waitFor();
  await goalBox(other).fill("From the other tab");

  const answer = await delay(page, "start_goal");
  await button(page, "Start").click();
  await dashboard.visit("Flow");
  answer();
  await expect(page.locator('[data-task="T2"]')).toContainText("Two");
  await dashboard.open("now");
  await expect(goalBox(page)).toHaveValue("");
  await other.reload();
  await expect(goalBox(other)).toHaveValue("From the other tab");
});

test("what is typed before the wasm has loaded is kept", async ({ page, dashboard }) => {
  await dashboard.start();
  let load;
  const loaded = new Promise((resolve) => (load = resolve));
  await page.route("**/*.wasm", (route) => loaded.then(() => route.continue()));
  await page.goto(dashboard.url("now"), { waitUntil: "commit" });

  await goalBox(page).fill("Early");
  load();

  await button(page, "Start").click();
  await expect(region(page, "Recently done")).toContainText("Early");
});

test("a gate of several lines stays so, and unsaved settings outlast a reload and another tab's save", async ({ page, context, dashboard }) => {
  const { repository } = await dashboard.start({ config: CONFIG });
  await dashboard.open("settings");
  const command = field(region(page, "Gates"), "Command").first();
  await command.fill((await command.inputValue()).replace("one", "two"));
  await button(page, "Add gate").click();
  const added = page.getByRole("group", { name: "gate", exact: true }).last();
  await field(added, "Name").fill("docs");
  await field(added, "Command").fill("make docs");
  await field(page, "Attempts per task").fill("5");

  const other = await context.newPage();
  await other.goto(dashboard.url("settings"));
  await field(other, "Attempts per task").fill("7");
  await field(other, "Reruns after a failure").fill("2");
  await button(other, "Save").click();
  await expect(other.getByText("No unsaved changes")).toBeVisible();
  await dashboard.visit("Now");
  await dashboard.open("settings");

  await expect(page.getByText("You had typed: 5")).toBeVisible();
  const answer = await delay(page, "save_config");
  await button(page, "Save").click();
  await field(added, "Command").fill("make all the docs");
  answer();
  await expect(page.getByText("Saved.", { exact: false }).last()).toContainText("next run");
  await expect(field(added, "Command")).toHaveValue("make all the docs");
  const saved = repository.read(FILE);
  expect(saved).toMatch(/command: \|\n {6}set -e\n {6}echo two\n {6}test -e missing\n/);
  expect(saved).toMatch(/timeoutSeconds: 900 # Slow on CI\.\n {4}retries: 2[^]*command: make docs/);
});

test("line comments outlast a closed file, an unlock and a new run, whose review shows the earlier ones", async ({ page, dashboard }) => {
  const agent = String.raw`case $SDLC_RUN_ID in T1-1) printf 'one\ntwo\nthree\n' ;; *) printf 'zero\none\n2\nthree\n' ;; esac > a.js`;
  const { api, server, repository } = await dashboard.start({ agent });
  await server.request("POST", "/pin", { newPin: PIN });
  await dashboard.waitForReview(await api.run("Count"));
  await dashboard.open("review");
  const [file, verdict, earlier] = [fileCard(page, "a.js"), region(page, "Verdict"), region(page, "Earlier comments")];
  async function type(line, text) {
    await button(file, `Comment on line ${line}`).click();
    await expect(field(file, "Your comment").last()).toBeFocused();
    await page.keyboard.type(text);
  }
  for (const [line, text] of [[1, "Keep this"], [2, "Use a digit"]]) {
    await type(line, text);
    await button(file, "Save the comment").click();
    await expect(field(file, "Your comment")).toBeHidden();
  }
  await type(3, "Half a thought");
  await file.getByLabel("Keep it as a standing rule").check();

  await button(file, "a.js").click();
  await expect(verdict).toContainText("a.js:3: Half a thought");
  await unlock(verdict);
  await field(verdict, "Comment").fill("Overall");
  await api.act("message", { taskId: "T1", text: "Again" });
  await api.waitForTask("T1", ({ task }) => task.runCount === 2 && task.waitingOn === "review");
  await dashboard.reload();

  await expect(verdict).toContainText("a.js: On the line `three`: Half a thought");
  await expect(field(file, "Your comment")).toBeHidden();
  await expect(field(verdict, "Comment")).toHaveValue("Overall");
  await expect(earlier.getByRole("listitem")).toContainText([/Keep this.*is now line 2.*never sent/, /Use a digit.*line has changed/]);
  await button(earlier, "Add to this review").first().click();
  await expect(verdict).toContainText("a.js:2: Keep this");
  await field(verdict, "Your name").fill("Grace");
  await button(verdict, "Request changes").click();
  const { runs } = await api.waitForTask("T1", ({ task }) => task.runCount === 3 && task.waitingOn === "review");
  expect(readFileSync(path.join(runs[2].artifactsDir, "prompt.md"), "utf8")).toMatch(/Overall[^]*Half a thought[^]*Keep this/);
  expect(repository.read(FILE)).toMatch(/rules:[^]*Half a thought/);
  await dashboard.poll();
  await expect(earlier.getByRole("listitem").filter({ hasText: "Half a thought" })).toContainText("sent to the agent");
  await expect(field(file, "Your comment")).toBeHidden();
});

test("a goal that is being sent cannot be sent again after a visit to another panel", async ({ page, dashboard }) => {
  await dashboard.start({ agent: "hold forever" });
  await dashboard.open("now");
  await goalBox(page).fill("Once");
  const answer = await delay(page, "start_goal");
  await button(page, "Start").click();

  await dashboard.visit("Flow");
  await dashboard.visit("Now");

  await expect(button(page, "Start")).toBeDisabled();
  await goalBox(page).press("Control+Enter");
  answer();
  await expect(goalBox(page)).toHaveValue("");
  expect(dashboard.calls("start_goal")).toHaveLength(1);
});

test("a message whose task has finished can be copied, and its form closed", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({ agent: "hold forever" });
  await dashboard.open(`tasks?task=${await api.run("Running")}`);
  await button(detail(page), "Message the agent").click();
  await field(page, "Message").fill("Too late");

  await api.act("cancel", { taskId: "T1" });

  await expect(detail(page)).toContainText("is not possible now");
  await expect(field(page, "Message")).toHaveValue("Too late");
  await button(page, "Close the form").click();
  await expect(field(page, "Message")).toBeHidden();
});

test("an edit of a line holds Approve back, also once a new run has moved its line", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({ agent: 'touch a.js; echo "// $SDLC_RUN_ID" | cat - a.js > b; mv b a.js' });
  await dashboard.waitForReview(await api.run("Count"));
  await dashboard.open("review");
  const verdict = region(page, "Verdict");
  await setPin(verdict);
  await button(page, "Edit line 1").click();
  await field(page, "The new text of the line").fill("// Mine");

  await api.act("message", { taskId: "T1", text: "Again" });
  await api.waitForTask("T1", ({ task }) => task.runCount === 2 && task.waitingOn === "review");

  await expect(fileCard(page, "a.js")).toContainText("T1-2");
  await expect(verdict).toContainText("a.js:1: // Mine");
  await expect(button(verdict, "Request changes")).toBeEnabled();
  await expect(button(verdict, "Approve")).toBeDisabled();
  await button(verdict, "Leave out").click();
  await expect(button(verdict, "Approve")).toBeEnabled();
});

test("the Planner submits a field whose first save failed", async ({ page, dashboard, mayFail }) => {
  mayFail("planner_turn");
  const { api } = await dashboard.start({ files: { "package.json": "{}" }, agent: "hold forever" });
  await dashboard.open("plan");
  await field(page, "Message").fill("Build this page");
  await button(page, "Send").click();
  await expect(button(page, "Submit anyway")).toBeEnabled();
  await page.route("**/fn/planner_turn", (route) => route.abort(), { times: 1 });
  await field(page, "Objective").fill("Build the other page");
  await field(page, "Message").focus();
  await expect(page.getByRole("alert")).toContainText("does not answer");

  await button(page, "Submit anyway").click();

  await expect(detail(page)).toBeVisible();
  expect((await api.task("T1")).task.spec.objective).toBe("Build the other page");
});
