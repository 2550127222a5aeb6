// The Planner's chat with a model behind it.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { test as base, button, expect, field, region } from "../support/fixtures.js";

const FILES = { "package.json": "{}" };

const test = base.extend({
  // Speaks OpenAI's format. Each of `replies` is the Planner's JSON, a promise of it, or an HTTP status.
  async model({ scratch }, use) {
    const model = { replies: [], requests: [] };
    const server = createServer(async (request, response) => {
      model.requests.push(await json(request));
      const reply = await (model.replies.shift() ?? 500);
      const message = { role: "assistant", content: JSON.stringify(reply) };
      response.writeHead(Number.isInteger(reply) ? reply : 200, { "content-type": "application/json" });
      response.end(JSON.stringify({ choices: [{ message }] }));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    scratch.env.PLANNER_MODEL = "openai/scripted";
    scratch.env.PLANNER_BASE_URL = `http://127.0.0.1:${server.address().port}/v1`;
    await use(model);
    server.close();
    server.closeAllConnections();
  },
});

const said = (page, speaker) => page.locator(`[data-speaker="${speaker}"] p`);

async function openChat(dashboard) {
  await dashboard.open("now");
  await dashboard.visit("New task");
}

async function say(page, text) {
  await field(page, "Message").fill(text);
  await button(page, "Send").click();
}

test("a conversation survives a reload and a crash, until it is started over", async ({
  page,
  dashboard,
  model,
}) => {
  model.replies.push(
    { message: "How will you know?", fields: { objective: "Sell gift cards" } },
    { message: "You can submit.", fields: { acceptance_criteria: ["A card pays"] } },
  );
  const { server } = await dashboard.start({ files: FILES });
  await openChat(dashboard);
  await say(page, "I want gift cards");
  await expect(field(page, "Objective")).toHaveValue("Sell gift cards");
  await field(page, "Constraints").fill("No new dependencies");
  await page.keyboard.press("Tab");
  await expect(region(page, "Summary")).toContainText("No new dependencies");

  await dashboard.reload();
  await expect(said(page, "planner").last()).toHaveText("How will you know?");

  // An open tab would log its failed polls.
  await page.goto("about:blank");
  await server.restart("SIGKILL");
  await openChat(dashboard);
  await expect(field(page, "Constraints")).toHaveValue("No new dependencies");
  await say(page, "When a card pays");
  await expect(button(page, "Submit to Architect")).toBeVisible();
  await expect(said(page, "user")).toHaveText(["I want gift cards", "When a card pays"]);
  expect(JSON.stringify(model.requests[1].messages)).toContain("I want gift cards");

  await button(page, "Start over").click();
  await expect(field(page, "Objective")).toHaveValue("");
  await expect(said(page, "user")).toHaveCount(0);
});

test("a rate-limited turn is tried again, and a slow one loses nothing typed meanwhile", async ({
  page,
  dashboard,
  model,
}) => {
  let answer;
  model.replies.push(429, new Promise((resolve) => (answer = resolve)));
  await dashboard.start({ files: FILES });
  await openChat(dashboard);
  await say(page, "I want gift cards");
  await expect(said(page, "system")).toContainText("rate-limited");

  await button(page, "Try again").click();
  await expect.poll(() => model.requests.length).toBe(2);
  await field(page, "Constraints").fill("No new dependencies");
  await field(page, "Message").fill("And vouch");
  await expect(page.locator('[data-field="constraints"]')).toHaveAttribute("data-satisfied", "true");
  answer({ message: "How will you know?", fields: { objective: "Sell gift cards" } });

  await expect(region(page, "Summary")).toContainText("Sell gift cards");
  await expect(region(page, "Summary")).toContainText("No new dependencies");
  await expect(field(page, "Message")).toHaveValue("And vouch");
  await expect(said(page, "user")).toHaveText(["I want gift cards"]);
  await expect(button(page, "Try again")).toBeHidden();
});

test("a reply replaces no field that was edited meanwhile, and Submit waits for it", async ({ page, dashboard, model }) => {
  let answer;
  model.replies.push({ message: "Go on.", fields: { objective: "Sell cards" } }, new Promise((resolve) => (answer = resolve)));
  await dashboard.start({ files: FILES });
  await openChat(dashboard);
  await say(page, "I want gift cards");
  const submit = region(page, "Summary").getByRole("button");
  await expect(submit).toBeEnabled();

  await say(page, "And vouchers");
  await expect.poll(() => model.requests.length).toBe(2);
  await expect(submit).toBeDisabled();
  await expect(page.getByText("The Planner is answering")).toBeVisible();
  await field(page, "Constraints").fill("Saved");
  await field(page, "Objective").fill("Still typing");
  await expect(region(page, "Summary")).toContainText("Saved");
  answer({ message: "Noted.", fields: { objective: "Theirs", constraints: ["Theirs"], acceptance_criteria: ["Vouchers pay"] } });

  await expect(field(page, "Acceptance criteria")).toHaveValue("Vouchers pay");
  await expect(field(page, "Constraints")).toHaveValue("Saved");
  await expect(field(page, "Objective")).toHaveValue("Still typing");
  await submit.click();
  await expect(page).toHaveURL(/task=T1/);
  expect((await dashboard.api.task("T1")).task.spec).toMatchObject({ objective: "Still typing", constraints: ["Saved"] });
});
