import AxeBuilder from "@axe-core/playwright";

import { WRITE_NOTE, button, detail, expect, goalBox, test } from "../support/fixtures.js";

const LONG_WORD = "unbroken".repeat(11);

/** Each view's address, and some text that shows only once all of it has loaded. */
const VIEWS = [
  ["now", "uncommitted edits"],
  ["flow", "Stage 3"],
  ["tasks", "Keep running"],
  ["tasks?task=T3", "Editing the source"],
  ["review?task=T3", "New PIN"],
  ["review?task=T3&a=T3-1&b=T3-2", "const word"],
  ["settings", "Add gate"],
  ["import", "Paste it"],
];

/** Leaves a task done, one in review after a repair, one escalated, one blocked and one running. */
async function startWork(dashboard) {
  const { api, repository } = await dashboard.start({
    config: { gates: [{ name: "check", command: "! grep -s wrong app.js" }] },
    agent: String.raw`printf '\033[32mEditing\033[0m the source ${LONG_WORD}\n'
      case "$SDLC_STEP_ID-$SDLC_ATTEMPT" in
        repaired-1) echo 'const word = "wrong"; // 1' > app.js ;;
        repaired-2) echo 'const word = "right"; // ${LONG_WORD}' > app.js; echo 1 > ${LONG_WORD}.js ;;
        broken-*) exit 1 ;;
        slow-*) hold forever ;;
        *) ${WRITE_NOTE} ;;
      esac`,
  });
  repository.write({ "README.md": "# Edited\n" });
  const { repaired, broken } = await dashboard.plan("Every state", [
    ["done", "Lay the base"],
    ["repaired", `Review ${LONG_WORD}`, "done"],
    ["broken", "Fail twice", "done"],
    ["blocked", "Wait for the failure", "broken"],
    ["slow", "Keep running", "done"],
  ]);
  await api.act("dispatch");
  await dashboard.waitForReview(repaired);
  await api.waitForTask(broken, "ESCALATED");
}

async function seriousFindings(page, rules) {
  const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
  const { violations } = await (rules ? axe.withRules(rules) : axe).analyze();
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
}

for (const width of [390, 1440]) {
  test(`at ${width} px every panel fits, with no serious axe-core finding in light or dark`, async ({
    page,
    dashboard,
  }) => {
    await startWork(dashboard);
    await page.setViewportSize({ width, height: 900 });
    for (const [address, lastText] of VIEWS) {
      await dashboard.open(address);
      await expect(page.getByText(lastText).filter({ visible: true }).first()).toBeVisible();
      await expect(page.getByText("Loading…")).toHaveCount(0);
      expect
        .soft(await page.evaluate(() => document.documentElement.scrollWidth), address)
        .toBeLessThanOrEqual(width);
      await page.emulateMedia({ colorScheme: "light" });
      expect.soft(await seriousFindings(page), `${address}, light`).toEqual([]);
      // Only colours differ in the dark.
      await page.emulateMedia({ colorScheme: "dark" });
      expect
        .soft(await seriousFindings(page, ["color-contrast", "link-in-text-block"]), `${address}, dark`)
        .toEqual([]);
    }
  });
}

test("the keyboard reaches every panel, and the theme can be switched", async ({ page, dashboard }) => {
  await dashboard.start();
  await dashboard.plan("Plan", [["only", "Find me"]]);
  await dashboard.open("now");
  const { keyboard } = page;

  await keyboard.press("?");
  const help = page.getByRole("dialog", { name: "Keyboard shortcuts" });
  await expect(help).toContainText("Search tasks");
  expect(await seriousFindings(page)).toEqual([]);
  await keyboard.press("Escape");
  await expect(help).toBeHidden();
  for (const [key, panel] of [
    ["2", "flow"],
    ["3", "tasks"],
    ["4", "review"],
    ["5", "settings"],
    ["1", "now"],
  ]) {
    await keyboard.press(key);
    await expect(page).toHaveURL(dashboard.url(panel));
  }

  await keyboard.press("/");
  await expect(page.getByRole("searchbox")).toBeFocused();
  await keyboard.type("find");
  const rows = page.getByRole("main").locator(".task-row");
  await expect(rows).toHaveCount(1);
  // Past the four filters and the import link.
  for (let tabs = 0; tabs < 6; tabs++) await keyboard.press("Tab");
  await expect(rows).toBeFocused();
  await keyboard.press("Enter");
  await expect(detail(page)).toBeFocused();
  await keyboard.press("Escape");
  await expect(detail(page)).toBeHidden();
  await expect(rows).toBeFocused();

  await keyboard.press("n");
  await expect(goalBox(page)).toBeFocused();
  await keyboard.type("Is 1/2 in range?");
  await expect(goalBox(page)).toHaveValue("Is 1/2 in range?");
  await keyboard.press("Control+Enter");
  await expect(page.getByText("Started T3.")).toBeVisible();

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  await button(page, "Switch between light and dark").press("Enter");
  await dashboard.reload();
  expect(await background()).toBe(light);
});
