// Playwright's `test`, with a scratch server for each test and a watch on what the browser does.

import { test as base, expect } from "@playwright/test";

import { Dashboard } from "./dashboard.js";
import { Scratch } from "./scratch.js";

export { expect };
export { WRITE_NOTE, WRITE_SOURCE, acpAgent } from "./dashboard.js";

export const test = base.extend({
  async scratch({}, use) {
    const scratch = new Scratch({ tools: ["cp", "head", "seq", "yes"] });
    await use(scratch);
    await scratch.remove();
  },

  async dashboard({ page, scratch }, use) {
    await use(new Dashboard(page, scratch));
  },

  // Any page error, console error or request to another host fails the test.
  // `mayFail("unlock")` excuses the browser's report of a failed call to that server function.
  // `mayFail("preview")` also lets it load a preview, which has a host name of its own.
  // `mayFail("wasm")` excuses a part of the dashboard that cannot be fetched.
  mayFail: [
    async ({ context, dashboard }, use) => {
      const [problems, excused] = [[], new Set()];
      context.on("weberror", (error) => problems.push(`Page error: ${error.error().stack}`));
      context.on("console", (message) => {
        const [text, { url }] = [message.text(), message.location()];
        const isExcused = text.startsWith("Failed to load resource") && excused.has(url.split("/fn/")[1]);
        const isOfAPart = excused.has("wasm") && url.includes("/pkg/");
        if (message.type() === "error" && !isExcused && !isOfAPart) problems.push(`Console error at ${url}: ${text}`);
      });
      context.on("request", (request) => {
        const { origin, hostname } = new URL(request.url());
        const isOurs = origin === new URL(dashboard.server.url).origin || (excused.has("preview") && hostname === "localhost");
        if (!isOurs) problems.push(`Request to another host: ${request.url()}`);
      });
      await use((...names) => names.forEach((name) => excused.add(name)));
      expect(problems).toEqual([]);
    },
    { auto: true },
  ],
});

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const field = (within, name) => within.getByRole("textbox", { name, exact: true });
export const region = (within, name) => within.getByRole("region", { name, exact: true });
export const goalBox = (page) => field(page, "What should be built next?");
export const detail = (page) => page.getByRole("complementary");

/** The card on Now for one kind of next step. */
export const step = (page, kind) => page.locator(`.step[data-kind="${kind}"]`);

export const PIN = "correct-horse-7391";

export async function setPin(within, repeated = PIN) {
  await within.getByLabel("New PIN").fill(PIN);
  await within.getByLabel("Once more").fill(repeated);
  await button(within, "Set the PIN").click();
}

export async function unlock(within, pin = PIN) {
  await within.getByLabel("PIN", { exact: true }).fill(pin);
  await button(within, "Unlock").click();
}

/** Holds back the tab's calls to one server function, and returns what lets them go on. */
export async function delay(page, name) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(`**/fn/${name}`, (route) => released.then(() => route.continue()));
  return release;
}

export const fileCard = (page, name) => page.locator(`.file[data-path="${name}"]`);
