// New projects, and the PIN of a protected workspace.

import { readFileSync } from "node:fs";
import path from "node:path";

import { PIN, button, expect, field, region, setPin, test, unlock } from "../support/fixtures.js";

test("a first start creates a project, whose stack the Planner then asks for", async ({
  page,
  dashboard,
  scratch,
  mayFail,
}) => {
  mayFail("add_workspace");
  await dashboard.serve();
  await page.goto(dashboard.server.url);
  await page.getByRole("link", { name: "Create new project" }).click();
  await expect(page.getByRole("heading", { name: "new project" })).toBeVisible();

  await page.getByLabel("Directory").fill("~");
  await expect(page.getByRole("status")).toContainText("only if it is empty");
  await button(page, "Create the project").click();
  await expect(page.getByRole("alert")).toContainText("is not empty");

  const project = path.join(scratch.home, "code/gift shop");
  await page.getByLabel("Directory").fill("'~/code/gift shop'");
  await expect(page.getByRole("status")).toContainText(`${project} will be made`);
  await button(page, "Create the project").click();
  await page.locator("[data-ready]").waitFor();
  await expect(page.getByRole("combobox", { name: "Workspace" })).toHaveValue("gift-shop");
  expect(readFileSync(path.join(project, ".sdlc/config.yml"), "utf8")).toContain("gates: []");

  await dashboard.visit("New task");
  for (const [question, answer] of [
    ["What should be built", "A shop for gift cards"],
    ["Which languages", "Go, SQL"],
    ["Which frameworks", "none"],
  ]) {
    await expect(page.locator('[data-speaker="planner"]').last()).toContainText(question);
    await expect(region(page, "Summary")).toBeHidden();
    await field(page, "Message").fill(answer);
    await button(page, "Send").click();
  }
  await expect(region(page, "Summary")).toContainText("A shop for gift cards");
  await expect(field(page, "Languages")).toHaveValue("Go, SQL");
  await expect(region(page, "Checklist")).not.toContainText("inferred");
});

test("the PIN is changed in Settings, and only the new one lets a conversation be submitted", async ({
  page,
  dashboard,
  scratch,
  mayFail,
}) => {
  mayFail("unlock", "submit_conversation");
  const OLD_PIN = "old-horse-1937";
  const { api } = await dashboard.start({ files: { "package.json": "{}" }, agent: "hold forever" });
  expect((await scratch.cli(["pin", "set"], { input: OLD_PIN })).status).toBe(0);
  const [settings, bar] = [region(page, "Reviewer's PIN"), region(page, "Protected workspace")];
  await dashboard.open("settings");
  await expect(button(settings, "Unlock")).toBeVisible();
  await expect(settings.getByLabel("New PIN")).toBeHidden();
  await unlock(settings, OLD_PIN);
  await button(settings, "Lock").waitFor();
  await button(page, "Protect").click();
  await expect(page.getByRole("img", { name: "Protected" })).toBeVisible();

  await dashboard.visit("New task");
  await field(page, "Message").fill("Sell gift cards");
  await page.keyboard.press("Enter");
  await expect(region(page, "Summary")).toBeVisible();

  await dashboard.visit("Settings");
  await setPin(settings, "mistyped");
  await expect(settings.getByRole("alert")).toContainText("The two PINs differ");
  await setPin(settings);
  await expect(page.getByText("The PIN is set.")).toBeVisible();
  await button(settings, "Lock").click();
  await expect(bar).toBeVisible();

  await page.goBack();
  await button(page, "Submit anyway").click();
  await expect(region(page, "Summary").getByRole("alert")).toContainText("Unlock it with the PIN");
  await unlock(bar, OLD_PIN);
  await expect(bar.getByRole("alert")).toContainText("That PIN is wrong");
  expect((await api.get("status")).totals.tasks).toBe(0);
  await unlock(bar, PIN);
  await expect(bar).toBeHidden();
  await button(page, "Submit anyway").click();
  await expect(page).toHaveURL(/task=T1/);
});
