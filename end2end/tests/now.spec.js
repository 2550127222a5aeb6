import { acpAgent, button, detail, expect, goalBox, region, step, test } from "../support/fixtures.js";
import { NPM_PROJECT } from "../support/index.js";

async function startGoal(page, goal) {
  await goalBox(page).fill(goal);
  await button(page, "Start").click();
  await expect(goalBox(page)).toHaveValue("");
}

test("a typed goal runs and merges, leaves a dirty checkout alone, and lands", async ({
  page,
  dashboard,
}) => {
  const { repository } = await dashboard.start({
    files: NPM_PROJECT,
    config: { gates: [{ name: "test", command: "npm test" }] },
    agent: `echo "Writing the farewell"
      hold finish
      echo 'export const part = (name) => "Goodbye, " + name;' > src/part.js
      echo 'import "../src/part.js";' > test/part.test.js`,
  });
  repository.write({ "README.md": "# Staged\n" });
  repository.git("add", "README.md");
  repository.write({ "src/greet.js": "half typed(\n", "untracked.txt": "mine\n" });
  const before = repository.checkout();

  await dashboard.open("now");
  await expect(page.getByRole("heading", { name: "Start with a goal" })).toBeVisible();
  await expect(page.getByText("uncommitted edits in 3 files. Agents will not see them.")).toBeVisible();
  await expect(page.getByText("Starts from")).toHaveText(
    new RegExp(`^Starts from ${before.commit.slice(0, 7)}\\w* Start the project$`),
  );

  await startGoal(page, "Add a farewell");
  const running = region(page, "In flight").getByRole("link", { name: "Add a farewell" });
  await expect(running).toContainText("Running");
  await running.click();
  await expect(page.getByRole("group", { name: "Transcript" })).toContainText("Writing the farewell");
  dashboard.release("finish");
  await expect(region(page, "Recently done").getByRole("link", { name: "Add a farewell" })).toContainText(
    "Done",
  );
  await expect(detail(page).locator(".standing")).toContainText("Done");

  const merged = repository.git("rev-parse", "sdlc/integration");
  expect(repository.git("show", "sdlc/integration:src/part.js")).toContain("Goodbye");
  expect(repository.git("show", "sdlc/integration:src/greet.js")).toContain("Hello");
  expect(repository.git("tag", "--points-at", merged)).toMatch(/^sdlc\/.*T1$/);
  expect(repository.checkout()).toEqual(before);

  await expect(step(page, "land")).toContainText("Land 1 change on main");
  await button(page, "Land").click();
  await expect(step(page, "land")).toBeHidden();
  expect(repository.checkout()).toEqual({ ...before, commit: merged });
  expect(repository.read("src/part.js")).toContain("Goodbye");
});

test("a first visit asks for a directory, an agent, and once what may merge", async ({ page, scratch, dashboard }) => {
  const repository = scratch.repository();
  await dashboard.serve();
  await page.goto(dashboard.server.url);
  await expect(page.getByRole("heading", { name: "Which repository should agents work on?" })).toBeVisible();
  await page.getByLabel("Directory").fill(scratch.folder("plain"));
  await expect(page.getByRole("status")).toContainText("is not a repository");
  await page.getByLabel("Directory").fill(repository.path);
  await page.getByLabel("Directory").press("Enter");
  await expect(page).toHaveURL(dashboard.url("now"));
  await page.locator("[data-ready]").waitFor();

  await expect(step(page, "setup")).toContainText("Install a coding agent");
  await expect(step(page, "setup")).toContainText("npm install -g @agentclientprotocol/codex-acp");
  scratch.program("codex-acp", "exit 1");
  await dashboard.poll();
  await expect(step(page, "setup")).toBeHidden();

  const welcome = region(page, "This workspace");
  await expect(welcome.getByRole("definition")).toHaveText(["codex", /npm (run )?test/, "main"]);
  await expect(welcome.getByRole("radio", { name: "(R1)" })).toBeChecked();
  await welcome.getByRole("radio", { name: "(R2)" }).check();
  await button(welcome, "Save my answer").click();
  await expect(welcome).toBeHidden();
  expect(repository.read(".sdlc/config.yml")).toMatch(/^\s+autoAcceptUpTo: R2/m);
  await dashboard.reload();
  await expect(goalBox(page)).toBeVisible();
  await expect(welcome).toBeHidden();
});

test("with no known toolchain it goes on without gates, and proposes some once a merge brings one", async ({
  page,
  scratch,
  dashboard,
}) => {
  const { repository, api } = await dashboard.start({
    config: null,
    agent: `echo '{"name": "new", "scripts": {"test": "node --test"}}' > package.json`,
  });
  await page.goto(dashboard.url("now"));
  await expect(page.getByRole("heading", { name: "No tests were found" })).toBeVisible();
  await button(page, "Go on without gates").click();
  await page.locator("[data-ready]").waitFor();
  await expect(region(page, "This workspace")).toContainText("None yet");

  repository.configure({ agents: { scripted: { command: ["agent"] } }, review: { autoAcceptUpTo: "R3" } });
  await startGoal(page, "Start an npm project");
  await expect(step(page, "review")).toContainText("Review T1: Start an npm project");
  const approval = await scratch.cli(["review", "T1", "--approve"], { cwd: repository.path });
  expect(approval.status, approval.stderr).toBe(0);
  await api.waitForTask("T1", "DONE");
  await dashboard.poll();

  await expect(step(page, "setup")).toContainText(/The project has new checks.*npm (run )?test/);
  await button(page, "Add these gates").click();
  await expect(step(page, "setup")).toBeHidden();
  expect((await api.get("status")).project.gates).toMatchObject([{ name: "test" }]);
});

test("the backlog is queued, broken into steps and run, and landing never overwrites", async ({
  page,
  dashboard,
  mayFail,
}) => {
  const { repository, api } = await dashboard.start();
  const { parent, guide } = await dashboard.plan("Documentation", [["guide", "Write the guide"]]);
  await dashboard.open("now");
  await expect(step(page, "queue")).toContainText("Queue 1 task from the backlog");
  await button(page, "Queue").click();

  await expect(step(page, "dispatch")).toContainText("Run 1 ready task");
  await button(step(page, "dispatch"), "Break into steps").click();
  await page.getByLabel("Steps, one on each line").fill("Outline it\n\nFill it in\n");
  await button(page, "Create the steps").click();
  const { steps } = await api.waitForTask(guide, ({ steps }) => steps.length === 2);
  expect(steps.map(({ title }) => title)).toEqual(["Outline it", "Fill it in"]);
  await expect(step(page, "queue")).toContainText("Outline it, Fill it in");
  await button(page, "Queue").click();
  await expect(step(page, "dispatch")).toContainText("Outline it");
  await button(page, "Run").click();
  await api.waitForTask(steps[0].id, "DONE");
  await dashboard.poll();
  await expect(step(page, "dispatch")).toContainText("Fill it in");
  await button(page, "Run").click();
  await api.waitForTask(parent, "DONE");
  await dashboard.poll();

  mayFail("act");
  const inTheWay = `${steps[0].id}.md`;
  repository.write({ [inTheWay]: "mine\n" });
  await expect(step(page, "land")).toContainText("Land 2 changes on main");
  await button(page, "Land").click();
  await expect(step(page, "land").getByRole("alert")).toContainText(inTheWay);
  expect(repository.read(inTheWay)).toBe("mine\n");
});

test("a failure is retried, and an escalation is decided with a note", async ({ page, dashboard }) => {
  const { api } = await dashboard.start({
    config: { execution: { maxAttempts: 1 }, gates: [{ name: "check", command: "! grep -s wrong T1.md" }] },
    agent: `if grep -q "Say right" "$SDLC_PROMPT_FILE"; then echo right; else echo "wrong word"; fi > T1.md`,
  });
  await api.waitForTask(await api.run("Pick a word"), "FAILED");
  await dashboard.open("now");
  await expect(page.getByRole("heading", { name: "One thing needs you" })).toBeVisible();
  await expect(step(page, "retry")).toContainText(/T1 failed on attempt 1 of 1.*wrong word/);
  await button(page, "Retry").click();

  await expect(step(page, "decide")).toContainText(/T1 failed the same way twice.*wrong word/);
  await page.getByLabel("A note for the agent").fill("Say right");
  await button(page, "Try again").click();
  await expect(region(page, "Recently done")).toContainText("Pick a word");
  await expect(step(page, "decide")).toBeHidden();
});

test("an agent's permission requests are allowed and denied", async ({ page, dashboard }) => {
  const scripted = acpAgent({ ask: "npm install left-pad" }, { ask: "npm publish" });
  const { repository, api } = await dashboard.start({ config: { agents: { scripted } } });
  await dashboard.open("now");
  await startGoal(page, "Pad the output");
  await expect(step(page, "decide")).toContainText("$ npm install left-pad");
  await expect(region(page, "In flight")).toContainText("Waits for you");
  await button(page, "Allow once").click();
  await expect(step(page, "decide")).toContainText("$ npm publish");
  await button(page, "Deny").click();
  await api.waitForTask("T1", "DONE");
  expect(repository.git("show", "sdlc/integration:answers.md")).toBe(
    "npm install left-pad: allowed\nnpm publish: denied",
  );
});

test("an empty goal is refused beside the button, and a double click makes one task", async ({
  page,
  dashboard,
  mayFail,
}) => {
  mayFail("start_goal");
  const { api } = await dashboard.start({ agent: "hold forever" });
  await dashboard.open("now");
  const start = button(page, "Start");
  await goalBox(page).fill("  \n ");
  await start.click();
  await expect(page.locator(".actions", { has: start }).getByRole("alert")).toContainText(/goal is empty/i);
  await expect(start).toHaveAttribute("aria-busy", "false");

  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  await page.route("**/fn/start_goal", (route) => answered.then(() => route.continue()));
  await goalBox(page).fill("Only once");
  await start.dblclick();
  await expect(start).toHaveAttribute("aria-busy", "true");
  await expect(page.getByRole("alert")).toBeHidden();
  await goalBox(page).press("Control+Enter");
  answer();
  await expect(region(page, "In flight").getByRole("link")).toHaveCount(1);
  expect(dashboard.calls("start_goal")).toHaveLength(2);
  expect((await api.get("status")).totals.tasks).toBe(1);
});
