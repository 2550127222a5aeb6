// What a person does themselves: take a task over, edit a line, try the app, and show a picture.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

import AxeBuilder from "@axe-core/playwright";

import { PROJECT_ROOT } from "../support/programs.js";
import { WRITE_SOURCE, button, delay, detail, expect, field, fileCard, goalBox, region, setPin, step, test } from "../support/fixtures.js";

const PICTURE = path.join(PROJECT_ROOT, "public/icon.svg");

/** Shows the task's file, and the cookies that it was sent. */
const APP = `const fs = require("fs");
require("http").createServer((request, response) => {
  response.setHeader("content-type", "text/html");
  response.setHeader("set-cookie", "cart=1; SameSite=Lax");
  response.end("<html lang=en><title>Shop</title><h1>" + fs.readFileSync("T1.js") + "</h1><p>Cookies: " + request.headers.cookie);
}).listen(process.env.PORT, "127.0.0.1", () => console.log("The shop is open"));
`;

async function expectUsable(page) {
  await page.setViewportSize({ width: 390, height: 844 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().exclude("iframe").analyze();
  expect(violations.filter(({ impact }) => ["serious", "critical"].includes(impact))).toEqual([]);
  await page.setViewportSize({ width: 1280, height: 720 });
}

/** Sends a `paste` or a `drop` that carries one file. */
function give(target, type, name, content) {
  return target.evaluate((element, [type, name, content]) => {
    const data = new DataTransfer();
    data.items.add(new File([content], name));
    const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
    element.dispatchEvent(type === "paste" ? new ClipboardEvent(type, options) : new DragEvent(type, options));
  }, [type, name, content]);
}

const expectLoaded = (image) => expect.poll(() => image.evaluate((it) => it.naturalWidth)).toBeGreaterThan(0);

test("a running task is taken over, opened in an editor, and handed back from Now", async ({ page, dashboard }) => {
  const { api, repository } = await dashboard.start({ agent: "echo half > half.md; echo Working; hold forever" });
  await dashboard.open(`tasks?task=${await api.run("Write a note")}`);
  await expect(detail(page)).toContainText("Working");

  await button(detail(page), "Take over").click();

  const editor = region(page, "Taken over").getByRole("link", { name: "Open in VS Code" });
  const worktree = decodeURIComponent((await editor.getAttribute("href")).replace("vscode://file", ""));
  expect(readFileSync(path.join(worktree, "half.md"), "utf8")).toBe("half\n");
  writeFileSync(path.join(worktree, "half.md"), "whole\n");
  await dashboard.visit("Now");
  await expect(step(page, "decide")).toContainText(worktree);
  await expectUsable(page);
  await button(page, "Hand back").click();
  await api.waitForTask("T1", "DONE");
  expect(repository.git("show", "sdlc/integration:half.md")).toBe("whole");
});

test("a reviewer edits a line in the diff, and approves the result", async ({ page, dashboard }) => {
  const { api, repository } = await dashboard.start({ agent: WRITE_SOURCE });
  await dashboard.waitForReview(await api.run("Export a constant"));
  await dashboard.open("review");
  const edit = page.getByRole("group", { name: "Edit of line 1" });

  await button(page, "Edit line 1").click();
  await expect(field(edit, "The new text of the line")).toHaveValue('export const run = "T1-1";');
  await field(edit, "The new text of the line").fill("// Mine\nexport const run = 1;");
  await setPin(edit);
  await field(edit, "Your name").fill("Grace");
  await expectUsable(page);
  await button(edit, "Commit the edit").click();

  await expect(fileCard(page, "T1.js").locator(".cell code")).toHaveText(["// Mine", "export const run = 1;"]);
  await button(page, "Approve").click();
  await api.waitForTask("T1", "DONE");
  expect(repository.git("show", "sdlc/integration:T1.js")).toContain("// Mine");
});

test("Preview proposes its command, and shows the app beside the diff without the dashboard's cookie", async ({ page, dashboard, mayFail }) => {
  mayFail("preview");
  const files = { "app.js": APP, "package.json": '{"scripts": {"start": "node app.js"}}' };
  const { api } = await dashboard.start({ files, agent: WRITE_SOURCE });
  await dashboard.waitForReview(await api.run("Export a constant"));
  await dashboard.open("review");
  const preview = region(page, "Preview");

  await button(page, "Preview").click();
  await expect(field(preview, "Command")).toHaveValue("PORT=$SDLC_PORT npm run start");
  await button(preview, "Save it and start").click();

  await expect(preview.frameLocator("iframe").locator("body")).toHaveText(/T1-1.*Cookies: undefined/s);
  await expect(preview.getByRole("group", { name: "The preview's log" })).toContainText("The shop is open");
  const [diff, pane] = [await region(page, "The change").boundingBox(), await preview.boundingBox()];
  expect(diff.x + diff.width).toBeLessThan(pane.x);
  await expectUsable(page);

  await api.act("message", { taskId: "T1", text: "Again" });
  await api.waitForTask("T1", ({ task }) => task.runCount === 2 && task.waitingOn === "review");
  await expect(preview.getByRole("status")).toContainText("another version");
  await button(preview, "Start the latest").click();
  await expect(preview.frameLocator("iframe").locator("body")).toHaveText(/T1-2.*Cookies: cart=1$/s);
  await button(preview, "Stop").click();
  await expect(preview.locator("iframe")).toHaveCount(0);
});

test("files are pasted and dropped into a goal, which waits for them, and one that is too large is refused", async ({ page, dashboard }) => {
  const { api, repository } = await dashboard.start({ agent: 'cat "$SDLC_RUN_DIR"/attachments/*/*.csv > seen.md' });
  await dashboard.open("now");
  const attached = page.getByRole("list", { name: "Attached" });
  await goalBox(page).fill("Read these");
  const arrive = await delay(page, "attach");

  await give(goalBox(page), "drop", "prices.csv", "a,b\n");
  await expect(button(page, "Start")).toBeDisabled();
  arrive();
  await give(goalBox(page), "paste", "image.svg", readFileSync(PICTURE, "utf8"));
  await page.getByLabel("Attach files").setInputFiles({ name: "huge.log", mimeType: "text/plain", buffer: Buffer.alloc(10_000_001) });
  await expect(page.getByRole("alert")).toContainText("huge.log is over 10.0 MB");
  await expect(attached.getByRole("listitem")).toHaveCount(2);
  await dashboard.reload();
  await expectLoaded(attached.locator("img"));
  await expectUsable(page);
  await button(page, "Start").click();

  await expect(attached).toBeHidden();
  await api.waitForTask("T1", "DONE");
  expect(repository.git("ls-tree", "--name-only", "sdlc/integration")).toBe("README.md\nseen.md");
  expect(repository.git("show", "sdlc/integration:seen.md")).toBe("a,b");
});

test("Review shows screenshots and a changed picture, and a comment's file reaches the agent", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({
    files: { "logo.svg": readFileSync(PICTURE, "utf8") },
    agent: `echo "<!-- $SDLC_RUN_ID -->" >> logo.svg; ${WRITE_SOURCE}; cp logo.svg "$SDLC_RUN_DIR/home page.svg"`,
  });
  await dashboard.waitForReview(await api.run("Redraw"));
  await dashboard.open("review");

  await expectLoaded(region(page, "Screenshots").getByRole("img", { name: "home page.svg" }));
  for (const name of ["Before", "After"]) await expectLoaded(fileCard(page, "logo.svg").getByRole("img", { name }));
  await button(fileCard(page, "T1.js"), "Comment on line 1").click();
  await give(field(page, "Your comment"), "drop", "wanted.txt", "like this");
  await button(page, "Save the comment").click();
  await setPin(page);
  await field(page, "Your name").fill("Grace");
  await expectUsable(page);
  await button(page, "Request changes").click();

  const { runs } = await api.waitForTask("T1", ({ task }) => task.runCount === 2 && task.waitingOn === "review");
  const prompt = readFileSync(path.join(runs[1].artifactsDir, "prompt.md"), "utf8");
  expect(prompt).toContain("T1.js:1: (attached: wanted.txt)");
  expect(readFileSync(prompt.match(/^- (\/.*wanted.txt)$/m)[1], "utf8")).toBe("like this");
});

test("a file that is given to the Planner goes with the task", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({ files: { "package.json": "{}" }, agent: "hold forever" });
  await dashboard.open("plan");
  await field(page, "Message").fill("Build this page");
  await give(field(page, "Message"), "drop", "sketch.txt", "a box");
  await button(page, "Send").click();
  await button(page, "Submit anyway").click();

  await expect(detail(page).getByRole("link", { name: "sketch.txt" })).toBeVisible();
  const { runs } = await api.waitForTask("T1", "IN_PROGRESS");
  expect(readFileSync(path.join(runs[0].artifactsDir, "prompt.md"), "utf8")).toMatch(/^- \/.*sketch.txt$/m);
});
