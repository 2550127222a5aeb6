// The branch that work is for, and the message with which it merges.
import { WRITE_SOURCE, button, expect, field, goalBox, region, setPin, step, test } from "../support/fixtures.js";

test("a goal for another branch is picked on Now, and lands from its own card", async ({ page, dashboard }) => {
  const { api, repository } = await dashboard.start({ prepare: (repository) => repository.git("branch", "release/2.x") });
  await api.waitForTask(await api.run("A feature"), "DONE");
  await dashboard.open("now");

  await page.getByRole("combobox", { name: "Base branch" }).selectOption("release/2.x");
  await goalBox(page).fill("A fix");
  await button(page, "Start").click();
  await expect(step(page, "land")).toHaveCount(2);
  await button(step(page, "land").filter({ hasText: "Land 1 change on release/2.x" }), "Land").click();

  await expect(step(page, "land")).toHaveText([/Land 1 change on main/]);
  expect(repository.git("diff", "--name-only", "main", "release/2.x")).toBe("T2.md");
});

test("a reviewer edits the agent's commit message, and the edit outlasts a reload", async ({ page, dashboard }) => {
  const agent = `${WRITE_SOURCE}; printf 'Done.\\n\`\`\`commit\\nfeat: export it\\n\`\`\`\\n'`;
  const { api, repository } = await dashboard.start({ agent, config: { history: { style: "squash" } } });
  await dashboard.waitForReview(await api.run("Export a constant"));
  await dashboard.open("review");
  await expect(field(page, "Commit message")).toHaveValue("feat: export it");

  await field(page, "Commit message").fill("feat: export the run");
  await dashboard.reload();
  await setPin(region(page, "Verdict"));
  await field(page, "Your name").fill("Grace");
  await button(page, "Approve").click();

  await api.waitForTask("T1", "DONE");
  expect(repository.git("log", "--format=%s", "main..sdlc/integration")).toBe("feat: export the run");
});
