// What Review, Flow and Settings show of proof, flaky gates and files that are not text.

import { NPM_PROJECT } from "../support/index.js";
import { PIN, button, expect, fileCard, region, test, unlock } from "../support/fixtures.js";

test("Review says what the proof showed, names the tests and opens their logs", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({
    files: NPM_PROJECT,
    agent: "sed -i s/Hello/Hi/ src/greet.js test/greet.test.js",
    config: { gates: [{ name: "test", command: "node --test" }] },
  });
  await dashboard.waitForReview(await api.run("Shorten the greeting"));
  await dashboard.open("review");

  const proof = region(page, "Proof");
  await expect(proof).toContainText("but 1 existing test fails unless it is edited.");
  await expect(proof).toContainText("Existing tests that fail: greets by name");
  await proof.getByText("The old tests, with the change").click();
  await expect(proof.getByRole("group", { name: "Gate output" })).toContainText("Hi, Ada");
});

test("a flaky gate shows both logs in Review, and is listed in Flow", async ({ page, dashboard }) => {
  const command = "if mkdir ~/flaked; then echo The socket hung up; exit 1; fi; echo All is well";
  const { api } = await dashboard.start({ config: { gates: [{ name: "test", command }] } });
  await dashboard.waitForReview(await api.run("Write a note"));
  await dashboard.open("review");

  const gates = page.locator(".evidence .gates");
  await gates.getByText("flaky: passed on try 2").click();
  await gates.getByText("Try 1, which failed").click();
  await expect(gates.getByRole("group", { name: "Gate output" })).toContainText(["All is well", "The socket hung up"]);
  await dashboard.visit("Flow");
  await expect(page.getByLabel("Flaky gates")).toContainText("test1 flake, first with T1");
});

test("a link, a mode, a submodule and a binary file are shown for what they are", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({
    agent: String.raw`node -e 'fs.symlinkSync("README.md", "link.md"); fs.chmodSync("README.md", 0o755)'
      printf 'a\0b' > tool.js; yes | head -c 34000000 > trace.log; git rm -q --cached lib; rm -r lib`,
    prepare(repository) {
      repository.git("update-index", "--add", "--cacheinfo", `160000,${repository.git("rev-parse", "HEAD")},lib`);
      repository.git("commit", "--message", "Add a submodule");
    },
  });
  await dashboard.waitForReview(await api.run("Rearrange"));
  await dashboard.open("review");

  await expect(fileCard(page, "README.md")).toContainText("plain file → executable");
  await expect(fileCard(page, "link.md")).toContainText("A symbolic link.");
  await expect(fileCard(page, "lib")).toContainText("A submodule.");
  await expect(fileCard(page, "tool.js")).toContainText("binary, 1 kB");
  await expect(fileCard(page, "trace.log")).toContainText("very large, 34.0 MB");
});

test("a locked browser unlocks before it adds a workspace", async ({ page, scratch, dashboard, mayFail }) => {
  mayFail("add_workspace");
  const { server } = await dashboard.start();
  await server.request("POST", "/pin", { newPin: PIN });
  await page.goto(new URL("/add", server.url).href);
  await page.getByLabel("Directory").fill(scratch.repository(undefined, "other").path);
  await expect(region(page, "Unlock")).toBeVisible();

  await button(page, "Add directory").click();
  await expect(page.getByRole("alert")).toContainText("Adding a workspace needs a reviewer");
  await unlock(region(page, "Unlock"));
  await expect(region(page, "Unlock")).toBeHidden();
  await button(page, "Add directory").click();
  await expect(page).toHaveURL(/\/w\/other\/now/);
});

test("a spec that changed behind the page is shown before it can be submitted", async ({ page, dashboard, mayFail }) => {
  mayFail("submit_conversation");
  const { server, api } = await dashboard.start();
  const { session_id } = await server.request("POST", "/tasks/plan", {});
  const write = (objective) =>
    server.request("POST", `/tasks/plan/${session_id}/message`, {
      fields: { objective, languages: ["sh"], frameworks: ["none"] },
    });
  await write("Add a note");
  await dashboard.open(`plan?session=${session_id}`);
  const summary = region(page, "Summary");
  await expect(summary).toContainText("Add a note");
  await write("Delete every note");

  await button(summary, "Submit anyway").click();
  await expect(summary.getByRole("alert")).toContainText("The spec has changed since it was shown");
  await expect(summary).toContainText("Delete every note");
  expect((await api.get("status")).totals.tasks).toBe(0);
  await button(summary, "Submit anyway").click();
  await expect(page).toHaveURL(/task=T1/);
});
