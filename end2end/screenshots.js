// Photographs the dashboard while `sdlc demo` works through its plan.
//
// With no argument it writes the README's pictures. Given a folder, it writes every panel there:
// light and dark, wide and narrow.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

import { chromium } from "@playwright/test";

import { launchOptions } from "./support/chromium.js";
import { Scratch, waitFor } from "./support/index.js";
import { sdlcBinary } from "./support/programs.js";

const WIDE = { width: 1360, height: 860 };
const NARROW = { width: 390, height: 844 };
const everything = process.argv[2];
const folder = everything ?? fileURLToPath(new URL("../docs/images", import.meta.url));

const scratch = new Scratch({ tools: ["awk", "dirname", "sort"] });
const demo = spawn(sdlcBinary(), ["demo", "--port", "0", "--no-open"], { env: scratch.env });
const browser = await chromium.launch(launchOptions());
try {
  let output = "";
  demo.stdout.on("data", (text) => (output += text));
  const signInUrl = await waitFor("the demo to start", () => output.match(/Sign in: (\S+)/)?.[1]);
  const page = await browser.newPage({ viewport: WIDE });
  page.on("console", (message) => message.type() === "error" && console.error(message.text()));
  await page.goto(signInUrl);
  const base = page.url().replace(/now$/, "");

  async function shoot(name, address, readyText, inReadme) {
    if (!everything && !inReadme) return;
    await page.goto(base + address);
    await page.locator("[data-ready]").waitFor();
    await page.getByText(readyText).first().waitFor();
    await page.getByText("Loading…").first().waitFor({ state: "detached" });
    const looks = everything
      ? [["light", WIDE], ["dark", WIDE], ["light", NARROW]]
      : [[inReadme, WIDE]];
    for (const [colorScheme, viewport] of looks) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize(viewport);
      const suffix = everything ? `-${colorScheme}-${viewport.width}` : "";
      await page.screenshot({ path: `${folder}/${name}${suffix}.png` });
    }
    await page.setViewportSize(WIDE);
  }

  await page.getByRole("link", { name: "Open the review" }).waitFor({ timeout: 120_000 });
  await shoot("flow", "flow", "Stage 1", "dark");
  await shoot("now", "now", "Open the review", "light");
  await shoot("review", "review", "over_budget", "light");
  await shoot("task", "flow?task=T4", "Wrote tests/csv.sh");
  await shoot("tasks", "tasks", "Export entries");
  await shoot("compare", "review?task=T4", "B minus A");
  await shoot("settings", "settings", "Add gate");
} finally {
  await browser.close();
  demo.kill();
  await once(demo, "exit");
  await scratch.remove();
}
