// Takes the manual's pictures by following docs/tutorial.md in `sdlc demo`, so it fails when a step stops working.
//
// With no argument it writes docs/images. Given a folder, it writes every panel there: light and dark, wide and narrow.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";

import { chromium } from "@playwright/test";

import { launchOptions } from "./support/chromium.js";
import { button, detail, field, goalBox, region, setPin, step } from "./support/fixtures.js";
import { Scratch, waitFor } from "./support/index.js";
import { PROJECT_ROOT, sdlcBinary } from "./support/programs.js";

const WIDE = { width: 1360, height: 860 };
const NARROW = { width: 390, height: 844 };
// Small enough to be read at the width of a page of the manual.
const TUTORIAL = { width: 1120, height: 800 };
const MARGIN = 12;

const DOCS = path.join(PROJECT_ROOT, "docs");
const IMAGES = path.join(DOCS, "images");

/** Starts the demo, and calls `visit` with a tab that is signed in to it. */
async function withDemo(browser, visit) {
  const scratch = new Scratch({ tools: ["awk", "dirname", "sort"] });
  const demo = spawn(sdlcBinary(), ["demo", "--port", "0", "--no-open"], { env: scratch.env });
  const exited = once(demo, "exit");
  try {
    let output = "";
    demo.stdout.on("data", (text) => (output += text));
    const signInUrl = await waitFor("the demo to start", () => output.match(/Sign in: (\S+)/)?.[1]);
    const page = await browser.newPage({ viewport: WIDE });
    page.setDefaultTimeout(120_000);
    page.on("console", (message) => message.type() === "error" && console.error(message.text()));
    await page.goto(signInUrl);
    await page.locator("[data-ready]").waitFor();
    await visit(page);
    await page.close();
  } finally {
    demo.kill();
    await exited;
    await scratch.remove();
  }
}

/** Loads a page of the workspace, such as `flow?task=T4`, and waits until it shows `readyText`. */
async function open(page, address, readyText) {
  await page.goto(new URL(address, page.url()).href);
  await page.locator("[data-ready]").waitFor();
  await page.getByText(readyText).first().waitFor();
  await page.getByText("Loading…").first().waitFor({ state: "detached" });
}

const reviewLink = (page) => page.getByRole("link", { name: "Open the review" });
const visitPanel = (page, name) => page.getByRole("banner").getByRole("link", { name }).click();

/** Saves a picture in docs/images: of the whole window, or of one element with a margin at its sides. */
async function save(page, name, element) {
  await page.locator(".toast p").waitFor({ state: "detached" });
  const clip = element && (await areaAround(element));
  await page.screenshot({ path: path.join(IMAGES, `${name}.png`), clip, animations: "disabled" });
}

async function areaAround(element) {
  await element.evaluate((node) => node.scrollIntoView({ block: "center" }));
  const { x, y, width, height } = await element.boundingBox();
  return { x: x - MARGIN, y, width: width + 2 * MARGIN, height };
}

/** The tutorial's code block in this language. It has one goal in `text` and one plan in `json`. */
function tutorialBlock(language) {
  const tutorial = readFileSync(path.join(DOCS, "tutorial.md"), "utf8");
  return tutorial.split(`\`\`\`${language}\n`)[1].split("\n```")[0];
}

async function shootReadme(page) {
  await reviewLink(page).waitFor();
  await page.emulateMedia({ colorScheme: "dark" });
  await open(page, "flow", "Stage 1");
  await save(page, "flow");
  await page.emulateMedia({ colorScheme: "light" });
  await open(page, "now", "Open the review");
  await save(page, "now");
  await open(page, "review", "over_budget");
  await save(page, "review");
}

async function startGoal(page) {
  await open(page, "now", "Open the review");
  await goalBox(page).fill(tutorialBlock("text"));
  await button(page, "Start").click();
  await region(page, "In flight").getByRole("link", { name: "T9" }).click();
  await detail(page).locator(".standing", { hasText: "Done" }).waitFor();
  await detail(page).getByText("Wrote notes/T9.md").waitFor();
  await save(page, "tutorial-goal");
  await detail(page).getByRole("link", { name: "See the change" }).click();
  await page.locator('.file[data-path="notes/T9.md"]').waitFor();
}

async function watchRepair(page) {
  await visitPanel(page, "Flow");
  await button(page, "Fit").click();
  await page.locator(".node", { hasText: "Export entries as CSV" }).click();
  const fold = (text) => detail(page).locator("summary", { hasText: text });
  await fold("Attempt 1").click();
  await fold(/^\s*test.*Failed/).click();
  const failedRun = fold("Attempt 1").locator("..");
  await failedRun.getByText("quotes a comma").waitFor();
  await save(page, "tutorial-repair", failedRun);
}

async function approve(page) {
  await visitPanel(page, "Now");
  await reviewLink(page).click();
  const verdict = region(page, "Verdict");
  await setPin(verdict);
  await field(verdict, "Your name").fill("me");
  await button(verdict, "Approve").click();
}

async function land(page, changes) {
  await visitPanel(page, "Now");
  await step(page, "land").getByText(`Land ${changes} changes on main`).waitFor();
  await button(page, "Land").click();
  await step(page, "land").waitFor({ state: "detached" });
}

async function runPlan(page) {
  await visitPanel(page, "Tasks");
  await page.getByRole("link", { name: "Import a plan" }).click();
  await field(page, "Paste it").fill(tutorialBlock("json"));
  await button(page, "Preview").click();
  const preview = region(page, "Preview");
  await preview.locator(".node").first().waitFor();
  await save(page, "tutorial-plan", preview);
  await button(preview, "Add 3 tasks").click();
  await button(detail(page), "Run").click();
}

async function shootManual(page) {
  await shootReadme(page);
  await page.setViewportSize(TUTORIAL);
  await startGoal(page);
  await watchRepair(page);
  await approve(page);
  await land(page, 8);
  await runPlan(page);
  await land(page, 3);
}

async function shootEveryPanel(page, folder) {
  const panels = [
    ["flow", "flow", "Stage 1"],
    ["now", "now", "Open the review"],
    ["review", "review", "over_budget"],
    ["task", "flow?task=T4", "Wrote tests/csv.sh"],
    ["tasks", "tasks", "Export entries"],
    ["compare", "review?task=T4", "B minus A"],
    ["settings", "settings", "Add gate"],
  ];
  await reviewLink(page).waitFor();
  for (const [name, address, readyText] of panels) {
    await page.setViewportSize(WIDE);
    await open(page, address, readyText);
    for (const [colorScheme, viewport] of [["light", WIDE], ["dark", WIDE], ["light", NARROW]]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize(viewport);
      await page.screenshot({ path: path.join(folder, `${name}-${colorScheme}-${viewport.width}.png`) });
    }
  }
}

const folder = process.argv[2];
const browser = await chromium.launch(launchOptions());
try {
  await withDemo(browser, (page) => (folder ? shootEveryPanel(page, folder) : shootManual(page)));
} finally {
  await browser.close();
}
