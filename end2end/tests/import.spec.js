import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

import { button, detail, expect, field, region, test } from "../support/fixtures.js";

const SPEC_KIT = `# Tasks: Albums

## Phase 1: Set-up
- [x] T001 Make the project
- [ ] T002 [P] Add the model
- [ ] T003 [P] Add the view (depends on T001, T009)
`;

test("a pasted plan is previewed, added without its finished tasks, and exported", async ({
  page,
  dashboard,
  mayFail,
}) => {
  mayFail("import");
  const { api } = await dashboard.start();
  await dashboard.open("tasks");
  await page.getByRole("link", { name: "Import a plan" }).click();
  const preview = region(page, "Preview");

  await field(page, "Paste it").fill("Just some words");
  await button(page, "Preview").click();
  await expect(page.getByRole("alert")).toContainText("no format that can be imported");
  await field(page, "Paste it").fill(SPEC_KIT);
  await button(page, "Preview").click();
  await expect(preview).toContainText("Read as speckit: 3 new tasks (1 finished), 2 edges (1 inferred)");
  await expect(preview.getByRole("list", { name: "Warnings" })).toContainText("T009");
  await expect(preview.locator(".node")).toHaveCount(3);
  await expect(preview.locator(".edge.inferred")).toHaveCount(1);
  expect((await api.get("status")).totals.tasks).toBe(0);

  await page.getByLabel("Leave out finished tasks").check();
  await button(preview, "Add 2 tasks").click();
  await expect(page).toHaveURL(/flow\?plan=T1/);
  const download = page.waitForEvent("download");
  await detail(page).getByRole("link", { name: "Export as plan.md" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(/^---\n[^]*Add the view/);
});

test("a folder and a file are imported, and the same source adds only what is new", async ({
  page,
  scratch,
  dashboard,
}) => {
  await dashboard.start();
  const folder = path.join(scratch.root, "albums");
  const write = (name, text) => writeFileSync(path.join(folder, name), text);
  const task = (id, after) => `---\r\nid: ${id}\r\ntitle: Build ${id}\r\ndepends_on: ${after}\r\n---\r\nDo it.\r\n`;
  mkdirSync(folder);
  write("plan.md", "# Albums\n");
  write("cover.png", "not a plan");
  write("task-01-model.md", task("model", "None"));
  write("task-02-view.md", task("view", "model"));
  const choose = async (label, files) => {
    await dashboard.open("import");
    await page.getByLabel(label).setInputFiles(files);
  };

  await choose("Or a folder", folder);
  await button(page, "Add 2 tasks").click();
  await expect(page).toHaveURL(/plan=T1/);
  write("task-03-share.md", task("share", "view"));
  await choose("Or a folder", folder);
  await expect(region(page, "Preview")).toContainText("1 new task (0 finished), 1 edge (0 inferred), 2 imported before");

  await choose("Or choose a file", { name: "tasks.md", mimeType: "text/markdown", buffer: Buffer.from(SPEC_KIT) });
  await button(page, "Add 3 tasks").click();
  await dashboard.open("tasks?task=T5");
  await expect(detail(page)).toContainText("Imported as finished");
});

test("a UTF-16 export is read, and a document that is no list is offered to the Architect", async ({ page, dashboard, mayFail }) => {
  mayFail("import");
  const { api } = await dashboard.start({ files: { "package.json": "{}" }, agent: "hold forever" });
  await dashboard.open("import");
  const buffer = Buffer.from("\ufeffIssue key\tSummary\r\nA-1\tGrüße\r\n", "utf16le");
  await page.getByLabel("Or choose a file").setInputFiles({ name: "Jira.csv", mimeType: "text/csv", buffer });
  await expect(region(page, "Preview")).toContainText("Grüße");

  await field(page, "Paste it").fill("Sell gift cards, since people keep asking.");
  await button(page, "Preview").click();
  await button(page, "Give it to the Architect").click();

  await expect(detail(page)).toContainText("Sell gift cards");
  expect((await api.task("T1")).task.phase).toBe("refine");
});
