// The check of the base before an agent starts, and what a run leaves out.

import { button, detail, expect, field, region, step, test } from "../support/fixtures.js";

test("Now shows the check's live output, then its failure with the fix, and one click goes on", async ({
  page,
  dashboard,
}) => {
  const { api, repository } = await dashboard.start({
    files: { ".gitignore": "local.conf\n" },
    config: {
      gates: [{ name: "test", command: "echo 'Running 12 tests'; gate" }],
      execution: { checkBase: true },
    },
    prepare: (repository) => repository.write({ "local.conf": "mode=test\n" }),
  });
  dashboard.program("gate", "hold tested; cat local.conf");
  await api.run("Write a note");

  await dashboard.open("now");
  const check = region(page, "Checking the base");
  await expect(check.getByRole("heading")).toHaveText("Checking main: the test gate");
  await expect(check).toContainText("Running 12 tests");
  dashboard.release("tested");

  const card = step(page, "decide");
  await expect(card).toContainText("The test gate already fails on main");
  await expect(card).toContainText("Add that to copyFiles.");
  await expect(check).toBeHidden();

  repository.configure({ ...JSON.parse(repository.read(".sdlc/config.yml")), copyFiles: ["local.conf"] });
  await button(card, "Try again").click();
  await expect(region(page, "Recently done")).toContainText("Write a note");
});

test("a run names the ignored file that it left out, and the gate that its change did not concern", async ({
  page,
  dashboard,
}) => {
  const gates = [
    { name: "api", command: "true", paths: ["api"] },
    { name: "web", command: "true", paths: ["web"] },
  ];
  const { api } = await dashboard.start({
    files: { ".gitignore": "lib/\n" },
    agent: "mkdir -p web/lib; echo x > web/lib/client.ts; echo x > web/notes.md",
    config: { gates },
  });
  await api.waitForTask(await api.run("Add a client"), ({ task }) => task.waitingOn === "review");

  await dashboard.open("tasks");
  await page.getByRole("link", { name: "Add a client" }).click();
  await expect(detail(page).locator(".caution")).toContainText("Git ignores web/lib/client.ts");
  await expect(detail(page)).toContainText("none of its paths changed");

  await dashboard.visit("Settings");
  await field(page, "Only for changes to").first().fill("api\nshared/**");
  await button(page, "Save").click();
  await expect(page.locator(".save-bar")).toContainText("No unsaved changes");
  const saved = (await api.get("config")).config.gates.map((gate) => gate.paths);
  expect(saved).toEqual([["api", "shared/**"], ["web"]]);
});
