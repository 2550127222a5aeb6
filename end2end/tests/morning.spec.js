// The morning after: the summary on Now, the walk through Review, stacks on the map, and what Settings offers for it.

import { PIN, WRITE_SOURCE, acpAgent, button, expect, field, region, test, unlock } from "../support/fixtures.js";

const AGENT = `case $SDLC_STEP_ID in
  note) echo x > note.md ;;
  bad) echo "Disk *not* found" >&2; exit 1 ;;
  *) ${WRITE_SOURCE}; echo "I wrote **$SDLC_STEP_ID** <img src=x>" ;;
esac`;

async function afterANight(dashboard) {
  const { api, server } = await dashboard.start({ agent: AGENT, config: { execution: { maxAttempts: 1 } } });
  await server.request("POST", "/pin", { newPin: PIN });
  const ids = await dashboard.plan("The night", [
    ["note", "Write a note"],
    ["low", "Lay the ground"],
    ["middle", "Build on it", "low"],
    ["top", "Finish it", "middle"],
    ["bad", "Go wrong"],
    ["after", "Follow on", "bad"],
  ]);
  await api.act("dispatch");
  await dashboard.waitForReview(ids.top);
  await expect.poll(async () => (await api.get("status")).totals.inFlight).toBe(0);
  return ids;
}

test("Now opens with the night's summary, which outlasts a reload and goes once it is read", async ({ page, dashboard }) => {
  const { after } = await afterANight(dashboard);
  await dashboard.open("now");

  const summary = region(page, "Summary");
  await expect(summary.locator(".figures")).toContainText(/Merged1Waiting3Stuck1Not started1Time.*Costunknown/);
  await expect(summary).toContainText(`It holds up ${after}.`);
  await summary.locator("summary", { hasText: "Merged" }).click();
  await expect(summary.getByRole("link", { name: "Write a note" })).toBeVisible();
  await dashboard.reload();
  await button(summary, "Mark as read").click();
  await expect(summary).toBeHidden();
  expect((await dashboard.api.get("report")).merged).toEqual([]);
});

test("the keyboard walks a stack from the bottom, and one confirmation approves what was viewed", async ({ page, dashboard }) => {
  const { low, middle, top } = await afterANight(dashboard);
  const headline = page.locator(".headline");
  await dashboard.open("flow");
  await expect(page.locator('.edge[data-look="stacked"]')).toHaveCount(2);
  await dashboard.visit("Review");

  await expect(region(page, "The agent's summary").locator("strong")).toHaveText("low");
  await expect(page.locator(".evidence img")).toHaveCount(0);
  await page.keyboard.press("k");
  await expect(headline).toContainText("Finish it");
  await page.keyboard.press("j");
  await expect(headline).toContainText("Lay the ground");
  await page.keyboard.press("v");
  await expect(headline).toContainText("Build on it");
  await expect(page.getByRole("button", { name: "Mark as viewed" })).toHaveAttribute("aria-busy", "false");
  await page.keyboard.press("v");
  await expect(page.getByRole("button", { name: "Approve the 2 viewed" })).toBeVisible();
  await page.keyboard.press("a");

  const dialog = page.getByRole("dialog", { name: "Approve the viewed changes" });
  await expect(dialog.getByRole("listitem")).toContainText([low, middle]);
  await unlock(dialog);
  await expect(button(dialog, "Approve 2 changes")).toHaveAttribute("aria-disabled", "false");
  await field(dialog, "Your name").fill("Grace");
  await page.keyboard.press("Enter");
  await expect(dialog).toBeHidden();
  await dashboard.api.waitForTask(middle, "DONE");
  expect((await dashboard.api.task(top)).task.waitingOn).toBe("review");
});

test("a revised change shows what differs from the version that was read, and a comment becomes a rule", async ({ page, dashboard }) => {
  const { low } = await afterANight(dashboard);
  await dashboard.open(`review?task=${low}`);
  const verdict = region(page, "Verdict");
  await unlock(verdict);
  await field(verdict, "Comment").fill("Name every export");
  await verdict.getByLabel("Keep it as a standing rule").check();
  await field(verdict, "Your name").fill("Grace");
  await button(verdict, "Request changes").click();
  await dashboard.api.waitForTask(low, ({ task }) => task.waitingOn === "review" && task.runCount === 2);
  await dashboard.poll();

  await page.getByText(`It has changed since you read ${low}-1`).click();
  const differences = region(page, "What differs from the version you read");
  await expect(differences.locator(".cell.removed")).toContainText(`${low}-1`);
  await dashboard.visit("Settings");
  await expect(page.getByLabel("Standing rules")).toHaveValue("Name every export");
});

test("a second opinion stands at its line, and a usage limit shows on Now", async ({ page, dashboard }) => {
  const answer = { summary: "One doubt.", findings: [{ path: "T1.js", line: 1, text: "<b>Why</b> a string?" }] };
  const { api } = await dashboard.start({
    agent: WRITE_SOURCE,
    config: {
      agents: { critic: acpAgent({ say: JSON.stringify(answer) }, { cost: 0.25 }), tired: { command: "exit 75" } },
      workflow: { reviewer: "critic" },
      review: { secondOpinion: "waiting" },
    },
  });
  await dashboard.waitForReview(await api.run("Write source"));
  await api.waitForTask(await api.run("Wait", { profile: "tired" }), ({ task }) => task.waitingOn === "rate_limit");
  await dashboard.open("review");

  await expect(region(page, "Second opinion")).toContainText("One doubt.");
  await expect(page.locator(".file .comment")).toHaveText("Second opinion: <b>Why</b> a string?");
  expect((await api.get("status")).totals.spend.costUsd).toBe(0.25);
  await dashboard.visit("Now");
  await expect(page.getByText("tired is at a usage limit")).toContainText("until");
});

test("Settings sends a test message through the saved command", async ({ page, dashboard }) => {
  await dashboard.start();
  await dashboard.open("settings");
  const section = region(page, "While you are away");
  await section.getByLabel("Program that gets each message").fill("cat > told.json");
  await button(page, "Save").click();
  await expect(page.getByText("No unsaved changes")).toBeVisible();

  await button(section, "Send a test message").click();

  await expect(section.getByRole("status")).toContainText("notify.command");
  expect(JSON.parse(dashboard.repository.read("told.json")).text).toContain("This is a test");
});
