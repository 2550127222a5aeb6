// The wasm of every panel but Now, and of what Now shows only later, is fetched apart.
import { expect, test } from "../support/fixtures.js";

const PARTS = /\/(split|chunk)_\w+\.wasm$/;

test("Now works without the other panels' wasm, and a panel waits for its own", async ({ page, dashboard }) => {
  await dashboard.start();
  let load;
  const loaded = new Promise((resolve) => (load = resolve));
  await page.route(PARTS, (route) => loaded.then(() => route.continue()));
  await dashboard.open("now");

  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await expect(page.getByRole("main")).toHaveText("Loading…");
  load();

  await expect(page.getByLabel("Attempts per task")).toBeVisible();
});

test("a panel whose wasm does not arrive says so, and appears once it does", async ({ page, dashboard, mayFail }) => {
  mayFail("wasm");
  await dashboard.start();
  await page.route(PARTS, (route) => route.abort());
  await dashboard.open("now");

  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await expect(page.getByRole("main")).toContainText("This part of the dashboard did not load");
  await page.unroute(PARTS);

  await expect(page.getByLabel("Attempts per task")).toBeVisible();
});
