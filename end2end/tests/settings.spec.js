import { writeFileSync } from "node:fs";
import path from "node:path";

import { button, expect, field, region, setPin, test, unlock } from "../support/fixtures.js";

const FILE = ".sdlc/config.yml";
const config = `# Kept by hand.
execution:
  maxAttempts: 2 # Enough for us.
gates:
  # The quick one.
  - name: check
    command: "true"
agents:
  scripted: { command: [agent] }
`;

const saveBar = (page) => page.locator(".save-bar");

async function save(page) {
  await button(page, "Save").click();
  await expect(saveBar(page)).toContainText("No unsaved changes");
}

test("the form saves only what changed, and keeps comments and edits made on disk", async ({
  page,
  dashboard,
  mayFail,
}) => {
  mayFail("save_config");
  const { repository } = await dashboard.start({ config });
  await dashboard.open("now");
  await dashboard.poll();
  expect(dashboard.calls("config")).toEqual([]);
  await dashboard.visit("Settings");
  const [attempts, dollars] = [field(page, "Attempts per task"), field(page, "Dollars per task")];
  await expect(attempts).toHaveValue("2");
  await expect(button(page, "Save")).toBeDisabled();

  const errorBeside = (control) =>
    control.locator("xpath=ancestor::*[contains(@class, 'field-box')]").getByRole("alert");
  for (const [control, wrong] of [
    [attempts, "0"],
    [dollars, "plenty"],
    [field(region(page, "Gates"), "Command"), ""],
  ]) {
    await control.fill(wrong);
    await button(page, "Save").click();
    await expect(errorBeside(control)).toBeVisible();
    await expect(control).toHaveAttribute("aria-invalid", "true");
    await button(page, "Discard").click();
    await expect(page.getByRole("alert")).toHaveCount(0);
  }
  expect(repository.read(FILE)).toBe(config);

  await attempts.fill("5");
  await dashboard.poll();
  await save(page);
  expect(dashboard.calls("save_config").at(-1).postDataJSON().changes.changes).toEqual({
    "execution.maxAttempts": 5,
  });
  expect(repository.read(FILE)).toBe(config.replace("maxAttempts: 2", "maxAttempts: 5"));

  const edited = `${config.replace("maxAttempts: 2", "maxAttempts: 7")}# Added meanwhile.\n`;
  await dollars.fill("2.5");
  repository.write({ [FILE]: edited });
  await button(page, "Save").click();
  await expect(saveBar(page).getByRole("alert")).toContainText("changed on disk, so nothing was saved");
  expect(repository.read(FILE)).toBe(edited);
  await button(page, "Load the file again").click();
  await expect(attempts).toHaveValue("7");
  await expect(dollars).toHaveValue("2.5");
  await save(page);
  expect(repository.read(FILE)).toMatch(/maxAttempts: 7 # Enough for us/);
  expect(repository.read(FILE)).toContain("# Added meanwhile.");
  expect(repository.read(FILE)).toContain("taskUsd: 2.5");

  await button(page, "Add gate").click();
  const gate = page.getByRole("group", { name: "gate", exact: true }).last();
  await field(gate, "Name").fill("readme");
  await field(gate, "Command").fill("cat MISSING.md");
  await button(gate, "Try it").click();
  await expect(gate).toContainText(/Failed.*MISSING.md: No such file/);
  await field(gate, "Command").fill("cat README.md");
  await button(gate, "Try it").click();
  await expect(gate).toContainText(/Passed.*# Project/);
  expect(repository.read(FILE)).not.toContain("readme");
  await save(page);
  expect(repository.read(FILE)).toMatch(/# The quick one\.\n {2}- name: check[^]*name: readme/);
});

test("this machine's model is offered once there is one, and a PIN guards the safeguards", async ({
  page,
  scratch,
  dashboard,
  mayFail,
}) => {
  const { repository, api } = await dashboard.start({ config });
  const hostAnswer = page.waitForResponse("**/fn/host");
  await dashboard.open("settings");
  await hostAnswer;
  await expect(field(page, "Attempts per task")).toHaveValue("2");
  await expect(region(page, "On this machine")).toBeHidden();

  scratch.program("codex-acp", "exit 1");
  writeFileSync(path.join(scratch.folder("home/.codex"), "config.toml"), 'model = "some-model"\n');
  await dashboard.reload();
  const [host, pin] = [region(page, "On this machine"), region(page, "Reviewer's PIN")];
  await expect(host).toContainText("codex with some-model");
  await setPin(pin);
  await button(pin, "Lock").click();
  await expect(button(pin, "Unlock")).toBeVisible();

  mayFail("use_host", "try_gate", "save_config");
  await button(host, "Use this model").click();
  await expect(host.getByRole("alert")).toContainText("This change needs a reviewer.");
  await button(page, "Try it").click();
  await expect(region(page, "Gates").getByRole("alert")).toContainText("This change needs a reviewer.");
  await field(page, "Dollars per task").fill("3");
  await save(page);
  await page.getByRole("combobox", { name: "Merges without a review" }).selectOption("R3");
  await button(page, "Save").click();
  await expect(saveBar(page).getByRole("alert")).toContainText("This change needs a reviewer.");
  expect(repository.read(FILE)).not.toContain("R3");

  await unlock(pin);
  await expect(button(pin, "Lock")).toBeVisible();
  await save(page);
  await button(host, "Use this model").click();
  for (const name of ["Cheap", "Base", "Elevated"]) {
    await expect(region(page, "Tiers").getByRole("combobox", { name })).toHaveValue("host");
  }
  expect((await api.get("status")).project).toMatchObject({
    autoAcceptUpTo: "R3",
    routing: Array(3).fill({ profile: "host", model: "some-model" }),
  });
});
