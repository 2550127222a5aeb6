import { readFileSync } from "node:fs";
import path from "node:path";

import { WRITE_NOTE, button, detail, expect, field, goalBox, region, setPin, test } from "../support/fixtures.js";

test("the checklist ticks live, a message reaches the agent, and its work is reverted", async ({
  page,
  scratch,
  dashboard,
}) => {
  const { api, server, repository } = await dashboard.start({
    agent: `echo "$SDLC_RUN_TOKEN" > ~/token; echo Working; hold done; ${WRITE_NOTE}
      grep "Use tabs" "$SDLC_PROMPT_FILE" > heard.md || true`,
  });
  await dashboard.open(`now?task=${await api.run("Write a note")}`);
  const task = detail(page);
  const item = (name) => task.getByRole("list", { name: "Checklist" }).getByRole("listitem").filter({ hasText: name });
  await expect(task.getByText("Working")).toBeVisible();
  await expect(item("Understand the request")).toContainText("Open");

  const call = { name: "update_task", arguments: { id: "understand-request", status: "completed", note: "Plain" } };
  await fetch(`${server.url}/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${readFileSync(path.join(scratch.home, "token"), "utf8").trim()}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: call }),
  });
  await expect(item("Understand the request")).toContainText(/Done.*Plain/);

  await button(task, "Message the agent").click();
  await field(task, "Message").fill("Use tabs");
  await button(task, "Send").click();
  await expect(page.getByText("gets it when its turn ends.").last()).toBeVisible();
  await api.waitForTask("T1", ({ task }) => task.feedback.length);
  dashboard.release("done");
  await expect(item("Pass the gates")).toContainText("Done");
  await button(task, "Revert").click();
  expect(repository.git("show", "sdlc/integration:heard.md")).toContain("Use tabs");

  await button(task, "Revert T1").click();
  await expect(task).toContainText("Reverted by T2");
  expect(repository.git("diff", "main", "sdlc/integration")).toBe("");
});

test("candidates stand side by side in Review, and the one that is read is the one picked", async ({
  page,
  dashboard,
}) => {
  const agents = Object.fromEntries(["3", "30"].map((lines) => [`of${lines}`, { command: ["agent", lines] }]));
  const { api, repository } = await dashboard.start({ agent: 'seq "$1" > note.md', config: { agents } });
  await dashboard.open("now");
  await goalBox(page).fill("Write a note");
  await page.getByText("Try several agents").click();
  await page.getByLabel("Two to five profiles").fill("of30, of3");
  await button(page, "Start").click();
  await page.getByRole("link", { name: "Open the review" }).click();

  const candidates = region(page, "Candidates");
  await expect(candidates.getByRole("heading")).toHaveText(["1. of3", "2. of30"]);
  await candidates.getByRole("link", { name: "Read T1-1" }).click();
  await setPin(page);
  await page.getByLabel("Your name").fill("Grace");
  await page.getByRole("button", { name: /^Approve/ }).click();

  await api.waitForTask("T1", "DONE");
  expect(repository.git("show", "sdlc/integration:note.md").split("\n")).toHaveLength(30);
});

test("Settings says whether the sandbox is on, and shows and frees the disk", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({
    files: { ".gitignore": "out\n" },
    agent: `head -c 5000000 /dev/zero > out; ${WRITE_NOTE}`,
  });
  await api.waitForTask(await api.run("Write a note"), "DONE");
  await dashboard.open("settings");

  await expect(region(page, "Sandbox and permissions")).toContainText("The sandbox is off");
  await expect(region(page, "Disk")).toContainText(/5\.[01] MB in 2 worktrees/);
  await button(page, "Free disk").click();
  await expect(region(page, "Disk")).toContainText("0 kB in 0 worktrees");
});
