// The map opens readable, and any part of a large plan can be reached.
import { WRITE_NOTE, button, detail, expect, field, region, test } from "../support/fixtures.js";

const chain = (count) => Array.from({ length: count }, (_, index) => [`s${index}`, `Step ${index}`, ...(index ? [`s${index - 1}`] : [])]);
const node = (page, id) => page.locator(`[data-task="${id}"]`);
const width = async (locator) => (await locator.locator("rect").boundingBox()).width;

async function expectReadable(locator) {
  await locator.page().locator(".viewport").scrollIntoViewIfNeeded();
  await expect(locator).toBeInViewport();
  await expect.poll(() => width(locator)).toBeGreaterThan(140);
}

test("a plan of 30 steps opens on the one that is stuck, counts 30, and zooms by pinching", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({ agent: `[ $SDLC_STEP_ID != s12 ]; ${WRITE_NOTE}`, config: { execution: { maxAttempts: 1 } } });
  const { s12 } = await dashboard.plan("Thirty", chain(30));
  await api.act("dispatch");
  await api.waitForTask(s12, "FAILED");

  await dashboard.open("flow");

  await expect(page.getByText("12 of 30 done")).toBeVisible();
  await expectReadable(node(page, s12));
  const [before, { x, y }] = [await width(node(page, s12)), await node(page, s12).boundingBox()];
  const touch = await page.context().newCDPSession(page);
  for (const [type, apart] of [["touchStart", 60], ["touchMove", 90], ["touchMove", 120]]) {
    const touchPoints = [-1, 1].map((side, id) => ({ id, x: x + 100 + side * apart, y }));
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expect.poll(async () => (await width(node(page, s12))) / before).toBeCloseTo(2, 1);
  await expect(detail(page)).toBeHidden();
});

test("any step of a plan of 2,000 is reached, in the import's preview and on the map", async ({ page, dashboard }) => {
  await dashboard.start();
  const steps = chain(2000).map(([id, summary, ...depends_on]) => ({ id, summary, depends_on }));
  const part = page.getByRole("combobox", { name: "Part of the plan" });
  await dashboard.open("import");
  await field(page, "Paste it").fill(JSON.stringify({ steps }));
  await button(page, "Preview").click();
  await expectReadable(node(page, "T2"));
  await part.selectOption("Steps 1801 to 2000 of 2000");
  await expect(region(page, "Preview").getByRole("listitem").last()).toHaveText("s1999 Step 1999 after s1998");

  await button(page, "Add 2000 tasks").click();
  await expect(page).toHaveURL(/plan=T1/);
  await expectReadable(node(page, "T2"));
  await part.selectOption("Steps 1001 to 1200 of 2000");
  await expectReadable(node(page, "T1002"));

  await dashboard.open("tasks?task=T777");
  await detail(page).getByRole("link", { name: "Show it on the map" }).click();
  await expectReadable(node(page, "T777"));
  await expect(page.locator('[data-edge="T776-T777"]')).toBeAttached();
});
