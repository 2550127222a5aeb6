import { WRITE_NOTE, button, detail, expect, test } from "../support/fixtures.js";

const DIAMOND = [
  ["top", "Lay the base"],
  ["left", "Build the left", "top"],
  ["right", "Build the right", "top"],
  ["bottom", "Join them", "left", "right"],
];

const map = (page) => page.getByRole("group", { name: "Task graph" });
const node = (page, id) => page.locator(`[data-task="${id}"]`);
const edge = (page, from, to) => page.locator(`[data-edge="${from}-${to}"]`);
const card = (page, name) =>
  page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
const attributes = (locator, name) =>
  locator.evaluateAll((all, name) => all.map((one) => one.getAttribute(name)), name);

test("the map shows parallel work side by side, and follows it without moving a node", async ({
  page,
  dashboard,
}) => {
  const { api } = await dashboard.start({
    config: { execution: { maxParallelWorkers: 2, maxAttempts: 1 } },
    agent: `hold "$SDLC_STEP_ID"; [ "$SDLC_STEP_ID" != right ]; ${WRITE_NOTE}`,
  });
  await dashboard.open("flow");
  await expect(page.getByRole("heading", { name: "No tasks yet" })).toBeVisible();
  const { parent, top, left, right, bottom } = await dashboard.plan("A diamond", DIAMOND);
  await dashboard.poll();
  await expect(page.locator(".band")).toHaveText(["Stage 1", "Stage 2", "Stage 3", "Stage 4"]);
  const box = (id) => node(page, id).locator("rect").boundingBox();
  for (const [stage, ids] of [[top], [left, right], [bottom], [parent]].entries()) {
    const band = await page.locator(".band rect").nth(stage).boundingBox();
    for (const { y, height } of await Promise.all(ids.map(box))) {
      expect(y).toBeGreaterThan(band.y);
      expect(y + height).toBeLessThan(band.y + band.height);
    }
  }
  const [one, other] = [await box(left), await box(right)];
  expect(one.y).toBe(other.y);
  expect(Math.abs(one.x - other.x)).toBeGreaterThan(one.width);
  const picture = async () => [
    await attributes(page.locator(".node"), "transform"),
    await attributes(page.locator(".edge"), "d"),
  ];
  const atFirst = await picture();
  const meter = page.getByRole("meter", { name: "Workers in use" });
  await expect(meter).toHaveAttribute("aria-valuenow", "0");
  await expect(meter).toHaveAttribute("aria-valuemax", "2");

  dashboard.release("top");
  await api.act("dispatch");
  for (const id of [left, right]) await api.waitForTask(id, "IN_PROGRESS");
  await dashboard.poll();
  await expect(meter).toHaveAttribute("aria-valuenow", "2");
  await expect(card(page, "Workers")).toContainText("Every slot is taken");
  await expect(card(page, "Progress")).toContainText("1 of 4 done");
  await expect(card(page, "Decisions")).toContainText("Accepted by policy");
  await expect(card(page, "Activity")).toContainText("The agent scripted started");
  await expect(card(page, "Spend")).toContainText("unknown");
  await expect(card(page, "Routing")).toContainText(/check.*true.*base.*scripted/);
  await expect(edge(page, left, bottom)).toHaveAttribute("data-look", "idle");
  const [glowing, streaming] = [node(page, left).locator("rect"), edge(page, top, left)];
  await expect(glowing).toHaveCSS("animation-name", "glow");
  await expect(streaming).toHaveCSS("animation-name", "stream");
  expect(await picture()).toEqual(atFirst);

  const colour = (locator) => locator.evaluate((element) => getComputedStyle(element).stroke);
  const active = await colour(streaming);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await expect.poll(() => page.evaluate(() => document.getAnimations().length)).toBe(0);
  await expect(streaming).toHaveCSS("stroke", active);
  await expect(node(page, left)).toContainText("Running");

  dashboard.release("left", "right");
  await api.waitForTask(left, "DONE");
  await api.waitForTask(bottom, "BLOCKED");
  await dashboard.poll();
  await expect(edge(page, top, left)).toHaveAttribute("data-look", "finished");
  await expect(edge(page, top, right)).toHaveAttribute("data-look", "stuck");
  await expect(edge(page, right, bottom)).toHaveAttribute("data-look", "stuck");
  expect(
    new Set([active, await colour(edge(page, top, left)), await colour(edge(page, top, right))]).size,
  ).toBe(3);
  await expect(node(page, bottom)).toHaveAccessibleName(`${bottom}: Join them. Blocked`);
  expect(await picture()).toEqual(atFirst);
  await card(page, "Needs you")
    .getByRole("link", { name: `${right} failed` })
    .click();
  await expect(button(detail(page), "Retry")).toBeVisible();
  await dashboard.reload();
  expect(await picture()).toEqual(atFirst);
});

test("the map traces, pans and zooms by pointer and by keyboard", async ({ page, dashboard }) => {
  await dashboard.start();
  const { top, left, right, bottom } = await dashboard.plan("A diamond", DIAMOND);
  await dashboard.open("flow");
  const expectDimmed = (...ids) =>
    expect.poll(() => attributes(page.locator(".node.dimmed"), "data-task")).toEqual(ids);
  const leave = () => page.mouse.move(0, 0);

  await node(page, left).hover();
  await expectDimmed(right);
  expect(await attributes(page.locator(".edge.dimmed"), "data-edge")).toEqual([
    `${top}-${right}`,
    `${right}-${bottom}`,
  ]);
  await leave();
  await expectDimmed();

  await map(page).focus();
  const reached = [];
  while (reached.length < 5) {
    await page.keyboard.press("Tab");
    reached.push(await page.locator(":focus").getAttribute("data-task"));
  }
  expect(reached.toSorted()).toEqual(["T1", "T2", "T3", "T4", "T5"]);
  await node(page, right).focus();
  await expectDimmed(left);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(dashboard.url(`flow?task=${right}`));
  await expect(detail(page)).toBeFocused();
  await expectDimmed(left);
  await page.keyboard.press("Escape");
  await expect(detail(page)).toBeHidden();
  await expect(node(page, right)).toBeFocused();

  const box = () => node(page, top).locator("rect").boundingBox();
  const fitted = await box();
  const expectFitted = () => expect.poll(box).toEqual(fitted);
  await page.keyboard.press("+");
  expect((await box()).width).toBeGreaterThan(fitted.width);
  await page.keyboard.press("0");
  await expectFitted();
  await page.keyboard.press("ArrowRight");
  expect((await box()).x).toBeLessThan(fitted.x);
  await button(page, "Zoom out").click();
  expect((await box()).width).toBeLessThan(fitted.width);
  await button(page, "Fit").click();
  await expectFitted();

  // A drag that starts on a node pans, and does not open it.
  await page.mouse.move(fitted.x + 20, fitted.y + 20);
  await page.mouse.down();
  await page.mouse.move(fitted.x + 120, fitted.y + 70, { steps: 2 });
  await page.mouse.up();
  const dragged = await box();
  expect(dragged.x - fitted.x).toBeCloseTo(100, -1);
  expect(dragged.y - fitted.y).toBeCloseTo(50, -1);
  await dashboard.poll();
  expect(await box()).toEqual(dragged);
  await expect(detail(page)).toBeHidden();
  await node(page, left).click();
  await expect(detail(page)).toContainText("Build the left");
});

test("a large graph folds finished plans, and says what is hidden", async ({ page, dashboard }) => {
  const { api } = await dashboard.start();
  const steps = (count) => Array.from({ length: count }, (_, index) => [`S${index}`, `Step ${index}`]);
  const { parent } = await dashboard.plan("Given up", steps(60));
  await api.act("cancel", { taskId: parent });
  await dashboard.plan("A diamond", DIAMOND);
  await dashboard.open("flow");
  await expect(page.getByText("Folded: 1 finished plan with 60 steps.")).toBeVisible();
  await expect(page.locator(".node")).toHaveCount(6);
  await button(page, "Unfold").click();
  await expect(page.locator(".node")).toHaveCount(66);

  await dashboard.plan("Far too much", steps(149));
  await dashboard.poll();
  await expect(page.getByText("Not drawn: 16 more tasks.")).toBeVisible();
  await expect(page.locator(".node")).toHaveCount(200);
  // From this far no text could be read.
  await expect(page.locator(".node text")).toHaveCount(0);
  await expect(page.getByRole("link", { name: /^T\d+: Step 148\./ })).toBeVisible();
  for (let step = 0; step < 12; step++) await button(page, "Zoom in").click();
  await expect(page.locator(".node-title", { hasText: "Step 148" })).toHaveCount(1);
  await page.getByRole("link", { name: "Find them in Tasks" }).click();
  const cancelled = page.getByRole("region", { name: "Cancelled" });
  await cancelled.getByRole("link", { name: "Older" }).click();
  await expect(cancelled).toContainText("26 to 50 of 61");
  await expect(cancelled.getByRole("listitem")).toHaveCount(25);
});
