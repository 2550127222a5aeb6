import { existsSync } from "node:fs";
import path from "node:path";

import {
  WRITE_NOTE,
  WRITE_SOURCE,
  acpAgent,
  button,
  detail,
  expect,
  goalBox,
  region,
  step,
  test,
} from "../support/fixtures.js";

const elementCount = (page) => page.evaluate(() => document.querySelectorAll("*").length);

test("it polls every 8 s when quiet and every 2.5 s when busy, from the newest event", async ({
  page,
  dashboard,
}) => {
  const { api } = await dashboard.start({ agent: `hold finish; ${WRITE_NOTE}` });
  await page.clock.pauseAt(Date.now() + 3_600_000);
  // Counted in the page, so that a count is exact as soon as the clock has moved.
  await page.addInitScript(() => {
    const send = window.fetch;
    window.polls = 0;
    window.fetch = (request, ...rest) => {
      if (request.url?.endsWith("/fn/flow")) window.polls += 1;
      return send(request, ...rest);
    };
  });
  const polls = () => page.evaluate(() => window.polls);
  async function nextPollAfter(milliseconds) {
    const earlier = await polls();
    await page.clock.runFor(milliseconds - 1);
    expect(await polls()).toBe(earlier);
    const answer = page.waitForResponse("**/fn/flow");
    await page.clock.runFor(1);
    return { after: (await answer).request().postDataJSON().query.after, news: await (await answer).json() };
  }

  const { cursor } = await api.get("flow");
  await dashboard.open("now");
  await api.waitForTask(await api.run("Take a while"), "IN_PROGRESS");
  const first = await nextPollAfter(8000);
  expect(first.after).toBe(cursor);
  expect(first.news.reset).toBe(false);
  await expect(region(page, "In flight")).toContainText("Take a while");

  dashboard.release("finish");
  await api.waitForTask("T1", "DONE");
  const second = await nextPollAfter(2500);
  expect(second.after).toBe(first.news.events.at(-1).id);
  expect(second.news.events.filter(({ id }) => id <= second.after)).toEqual([]);
  await expect(region(page, "Recently done")).toContainText("Take a while");

  const third = await nextPollAfter(8000);
  expect(third.after).toBe(second.news.cursor);
  expect(third.news.tasks).toEqual([]);
});

test("a poll disturbs nothing, and a failed one marks the snapshot stale until the server is back", async ({
  page,
  dashboard,
  mayFail,
}) => {
  const { api, server } = await dashboard.start();
  await api.waitForTask(await api.run("Finished earlier"), "DONE");
  await page.setViewportSize({ width: 1280, height: 320 });
  await dashboard.open("now");
  await goalBox(page).fill("Half a thought");
  await goalBox(page).evaluate((box) => box.setSelectionRange(2, 6));
  const standing = () =>
    goalBox(page).evaluate((box) => ({
      text: box.value,
      selection: [box.selectionStart, box.selectionEnd],
      hasFocus: box === document.activeElement,
      top: Math.round(box.getBoundingClientRect().top),
    }));
  const before = await standing();
  expect(before.hasFocus).toBe(true);
  expect(await page.evaluate(() => scrollY)).toBeGreaterThan(0);

  await api.waitForTask(await api.run("Finished meanwhile"), "DONE");
  await dashboard.poll();
  await expect(region(page, "Recently done")).toContainText("Finished meanwhile");
  expect(await standing()).toEqual(before);

  mayFail("flow", "start_goal", "starting_point");
  const mark = page.getByRole("banner").getByRole("status");
  await server.stop();
  await dashboard.poll();
  await expect(mark).toHaveText("Stale");
  await expect(page.getByRole("alert")).toContainText(
    "This is the last known state. The server does not answer.",
  );
  await expect(region(page, "Recently done")).toContainText("Finished earlier");
  expect(await standing()).toEqual(before);
  await button(page, "Start").click();
  await expect(page.locator(".goal").getByRole("alert")).toContainText("The server does not answer.");

  await server.start();
  await dashboard.poll();
  await expect(mark).toHaveText("Live");
  await expect(page.getByText("This is the last known state")).toBeHidden();
  await button(page, "Start").click();
  await expect(page.getByText("Started T3.")).toBeVisible();
});

test("the title counts what needs the user, and notifications come only once asked for", async ({
  page,
  context,
  dashboard,
}) => {
  const { api } = await dashboard.start({ agent: WRITE_SOURCE });
  await context.grantPermissions(["notifications"]);
  await page.addInitScript(() => {
    window.raised = [];
    window.Notification = new Proxy(Notification, {
      construct: (_, [title]) => (window.raised.push(title), {}),
    });
  });
  async function needsReview(goal) {
    await dashboard.waitForReview(await api.run(goal));
    await dashboard.poll();
  }
  await dashboard.open("settings");
  await expect(page).toHaveTitle("Settings · project · SDLC Flow");
  await needsReview("Unannounced");
  await expect(page).toHaveTitle("(1) Settings · project · SDLC Flow");

  await page.getByLabel("Notify me when something needs me").check();
  await needsReview("Announced");
  await dashboard.visit("Now");
  await expect(page).toHaveTitle("(2) Now · project · SDLC Flow");
  await dashboard.poll();
  expect(await page.evaluate(() => window.raised)).toEqual(["Review T2: Announced"]);
});

test("pages are readable with JavaScript off", async ({ browser, dashboard }) => {
  const { api } = await dashboard.start({ agent: WRITE_SOURCE });
  await dashboard.waitForReview(await api.run("Export a constant"));
  const context = await browser.newContext({ javaScriptEnabled: false });
  await dashboard.signIn(context);
  const page = await context.newPage();

  await page.goto(dashboard.url("now"));
  await expect(page).toHaveTitle("(1) Now · project · SDLC Flow");
  await page.getByRole("link", { name: "Open the review" }).click();
  await expect(page.getByText("Changes source with no test change: T1.js")).toBeVisible();
  await expect(page.getByText("sdlc review T1 --commit")).toBeVisible();
  await page.getByRole("link", { name: "Flow" }).click();
  await expect(page.getByRole("link", { name: "T1: Export a constant. Waits for review" })).toBeVisible();
  await page.getByRole("link", { name: "Tasks" }).click();
  await region(page, "Verifying").getByRole("link", { name: "Export a constant" }).click();
  await expect(detail(page).getByRole("heading", { name: "Export a constant" })).toBeVisible();
  await context.close();
});

test("with eight tabs open, an action still goes through", async ({ page, context, dashboard }) => {
  const { api } = await dashboard.start({ agent: "echo Working; hold forever" });
  await api.waitForTask(await api.run("Watched by all"), "IN_PROGRESS");
  await dashboard.open("now?task=T1");
  // Tabs that a page opens share its process, so the wasm is compiled only once.
  const tabs = [page];
  while (tabs.length < 8) {
    const [tab] = await Promise.all([
      context.waitForEvent("page"),
      page.evaluate(() => void open(location.href)),
    ]);
    await tab.locator("[data-ready]").waitFor();
    tabs.push(tab);
  }

  await button(detail(tabs.at(-1)), "Cancel the task").click();
  for (const tab of tabs) await expect(detail(tab).locator(".standing")).toContainText("Cancelled");
});

test("floods of output, a 100 MB log and a 50,000-line diff keep the page small", async ({
  page,
  dashboard,
}) => {
  const MOST_ELEMENTS = 6000;
  const { api } = await dashboard.start({
    config: {
      execution: { maxParallelWorkers: 8 },
      agents: { printer: { command: 'while :; do seq -f "line %g" 2000; sleep 0.2; done' } },
      gates: [
        {
          name: "loud",
          command: `echo First; yes "${"noise ".repeat(30)}" | head -c 100000000; echo; echo Last`,
        },
      ],
    },
    agent: 'seq -f "const line = %g;" 50000 > long.js',
  });
  await dashboard.waitForReview(await api.run("Generate a long file"));
  await dashboard.open("review");
  const change = region(page, "The change");
  await expect(change.locator(".section-head")).toContainText("+50000");
  await expect(change).toContainText("Rows 1 to 400 of 50000");
  await button(change, "Next rows").click();
  await expect(change.locator(".cell code").first()).toHaveText("const line = 401;");
  await page.locator("summary", { hasText: "loud" }).click();
  const output = page.getByRole("group", { name: "Gate output" });
  await expect(output).toContainText(/Last\s*$/);
  await button(page, "Start").click();
  await expect(output).toContainText(/^First/);
  expect((await output.textContent()).length).toBeLessThan(100_000);
  expect(await elementCount(page)).toBeLessThan(MOST_ELEMENTS);

  const floods = [];
  while (floods.length < 8) floods.push(await api.run("Print without pause", { profile: "printer" }));
  for (const id of floods) await api.waitForTask(id, "IN_PROGRESS");
  await dashboard.open(`now?task=${floods[0]}`);
  const transcript = page.getByRole("group", { name: "Transcript" });
  await expect(detail(page).locator(".pager")).toContainText(/of \d{3,} kB/);
  await expect(transcript).toContainText("line 2000");
  expect((await transcript.textContent()).length).toBeLessThan(100_000);
  expect(await elementCount(page)).toBeLessThan(MOST_ELEMENTS);
  await button(detail(page), "Cancel the task").click();
  await api.waitForTask(floods[0], ({ runs }) => runs[0].status === "cancelled");
  await expect(region(page, "In flight").getByRole("link")).toHaveCount(7);
});

test("HTML, ANSI escapes and shell syntax stay text", async ({ page, scratch, dashboard }) => {
  const html = "<img src=x onerror=injected=1>";
  const script = "</script><script>injected=1</script>";
  const shell = "$(touch $HOME/ran) `touch $HOME/ran`";
  const title = `${html} ${shell}`;
  const file = `${html} $(touch ran) "quoted".js`;
  const scripted = acpAgent(
    {
      say: `**Bold** ${html} ${script} [link](javascript:injected=1) ![picture](/picture.png) \u001b[31mred\u001b[0m`,
    },
    { tool: html, output: script },
    { write: { [file]: `${script}\n` } },
  );
  const gates = [
    { name: "check", command: ["node", "-p", JSON.stringify(`\u001b]0;title\u0007\u001b[2J${html}`)] },
  ];
  const { api, repository } = await dashboard.start({ config: { agents: { scripted }, gates } });
  await dashboard.waitForReview(await api.run(`${title}\n\n${script} \u001b[31mred\u001b[0m`));
  await dashboard.plan("Later", [["only", title]]);
  async function expectOnlyText() {
    await expect(page.locator('.body :is(img, script, [onerror], [href^="javascript:"])')).toHaveCount(0);
    expect(await page.evaluate(() => window.injected)).toBeUndefined();
  }

  await dashboard.open("now?task=T1");
  await expect(step(page, "review").getByRole("heading")).toHaveText(`Review T1: ${title}`);
  await expect(step(page, "queue")).toContainText(title);
  await expect(detail(page).getByRole("heading", { level: 2 })).toHaveText(title);
  await expect(detail(page).locator(".prose")).toContainText(script);
  const transcript = page.getByRole("group", { name: "Transcript" });
  await expect(transcript.locator("strong")).toHaveText("Bold");
  await expect(transcript.locator(".markdown")).toContainText(`${html} ${script}`);
  await expect(transcript).not.toContainText("\u001b");
  await expect(transcript.locator("summary")).toContainText(html);
  await expect(transcript.locator("details pre")).toHaveText(script);
  await detail(page).locator("summary", { hasText: "check" }).click();
  await expect(page.getByRole("group", { name: "Gate output" })).toHaveText(html);
  await expectOnlyText();

  await dashboard.open("review");
  await expect(page.locator(".file-head")).toContainText(file);
  await expect(page.locator(".cell code")).toHaveText(script);
  await expectOnlyText();
  await dashboard.visit("Flow");
  await expect(page.locator('[data-task="T1"]')).toHaveAccessibleName(`T1: ${title}. Waits for review`);
  await dashboard.reload();
  await expectOnlyText();
  await dashboard.visit("Tasks");
  await page.getByRole("searchbox").fill(html);
  await expect(region(page, "Backlog").getByRole("link")).toHaveCount(1);
  await dashboard.reload();
  await expect(page.getByRole("searchbox")).toHaveValue(html);
  await expectOnlyText();

  await scratch.cli(["review", "T1", "--approve"], { cwd: repository.path });
  await api.waitForTask("T1", "DONE");
  expect(repository.git("log", "--format=%s", "sdlc/integration")).toContain(title);
  expect(existsSync(path.join(scratch.home, "ran"))).toBe(false);
});
