import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";

import {
  PIN,
  WRITE_SOURCE,
  acpAgent,
  button,
  expect,
  field,
  fileCard,
  region,
  setPin,
  test,
  unlock,
} from "../support/fixtures.js";

const numbered = (name, count) =>
  Array.from({ length: count }, (_, index) => `const ${name}${index + 1} = "old text";\n`).join("");

/** Calls a server function as the signed-in browser. */
async function call(page, name, data) {
  const response = await page.request.post(new URL(`/fn/${name}`, page.url()).href, { data });
  return response.json();
}

test("a change is read, commented on, sent back, compared and approved", async ({ page, dashboard }) => {
  const { api, repository } = await dashboard.start({
    files: {
      "src/app.js": numbered("value", 40),
      "src/before.js": numbered("moved", 10),
      "gone.md": "One\nTwo\n",
    },
    agent: String.raw`if [ -e gone.md ]; then
        sed '20s/old/new/' src/app.js > edited && mv edited src/app.js
        mv src/before.js src/after.js
        rm gone.md
        printf '\0\1\2' > logo.png
      else
        echo "// As asked" >> src/app.js
      fi`,
  });
  const { id } = await dashboard.plan("Tidy", [["id", "Reword the text"]], {
    id: { acceptance: ["Line 20 is new"] },
  });
  await api.act("dispatch");
  const { work } = (await dashboard.waitForReview(id)).task;
  await dashboard.open("review");
  const [evidence, change, app] = [
    page.locator(".evidence"),
    region(page, "The change"),
    fileCard(page, "src/app.js"),
  ];

  await test.step("the evidence comes first", async () => {
    await expect(evidence).toContainText(/Line 20 is new.*check.*Passed.*Changes source with no test change/);
    expect((await evidence.boundingBox()).y).toBeLessThan((await change.boundingBox()).y);
  });

  await test.step("the diff is git's", async () => {
    const counted = repository.git("diff", "--numstat", "--find-renames", work.base, work.commit).split("\n");
    const tree = change.getByRole("navigation").getByRole("button");
    await expect(tree).toHaveCount(counted.length);
    for (const [added, removed, name] of counted.map((line) => line.split("\t"))) {
      const entry = tree.filter({ hasText: name.match(/([\w.]+)}?$/)[1] });
      await expect(entry.locator(".counts > *, .muted")).toHaveText(
        added === "-" ? ["binary"] : [`+${added}`, `−${removed}`],
      );
    }
    await expect(fileCard(page, "src/after.js")).toContainText("src/before.js → src/after.js");
    await expect(fileCard(page, "logo.png")).toContainText("A binary file");
    await expect(app.locator(".cell.removed mark")).toHaveText("old");
    await expect(app.locator(".cell.added mark")).toHaveText("new");
    await expect(app.locator(".cell.added .syn-keyword")).toHaveText("const");
    await expect(app.getByText("value1 =")).toBeHidden();
    await button(app, "Show 16 unchanged lines").click();
    await expect(app.getByText("value1 =")).toBeVisible();

    const changedRows = app.locator(".row", { has: page.locator("mark") });
    await expect(changedRows).toHaveCount(2);
    await button(change, "Split").click();
    await expect(changedRows).toHaveCount(1);
    await expect(changedRows.locator("mark")).toHaveText(["old", "new"]);
  });

  await test.step("marks and comments survive a reload", async () => {
    const gone = fileCard(page, "gone.md");
    await gone.getByLabel("Viewed").check();
    await expect(gone.locator(".code")).toBeHidden();
    for (const [line, text] of [
      ["line 20", "Say why it is new"],
      ["removed line 20", "A second thought"],
    ]) {
      await button(app, `Comment on ${line}`).click();
      await expect(field(app, "Your comment")).toBeFocused();
      await page.keyboard.type(text);
      await button(app, "Save the comment").click();
      await expect(field(app, "Your comment")).toBeHidden();
    }
    await button(app.locator(".comment", { hasText: "A second thought" }), "Delete").click();
    await expect(app.locator(".comment p")).toHaveText(["Say why it is new"]);
    await dashboard.reload();
    await expect(gone.getByLabel("Viewed")).toBeChecked();
    await expect(app.locator(".comment p")).toHaveText(["Say why it is new"]);
    await expect(button(change, "Split")).toHaveAttribute("aria-pressed", "true");
  });

  const verdict = region(page, "Verdict");
  await test.step("the comments reach the agent", async () => {
    await setPin(verdict);
    await field(verdict, "Comment").fill("Nearly there");
    await field(verdict, "Your name").fill("reviewer");
    await button(verdict, "Request changes").click();
    const { runs } = await api.waitForTask(
      id,
      ({ task, runs }) => runs.length === 2 && task.waitingOn === "review",
    );
    const prompt = readFileSync(path.join(runs[1].artifactsDir, "prompt.md"), "utf8");
    expect(prompt).toContain("src/app.js:20: Say why it is new");
    expect(prompt).toContain("Nearly there");
    expect(prompt).not.toContain("A second thought");
    await dashboard.poll();
    await expect(app).toContainText("// As asked");
  });

  await page.getByRole("link", { name: "Compare runs" }).click();
  await expect(region(page, "From A to B").locator(".cell.added code")).toHaveText(["// As asked"]);
  await page.goBack();
  await button(verdict, "Approve").click();
  await api.waitForTask(id, "DONE");
  await expect(verdict).toBeHidden();
  expect(repository.git("show", "sdlc/integration:src/app.js")).toContain("// As asked");
});

test("only an unlocked browser gives verdicts, and guessing the PIN locks it out", async ({
  page,
  scratch,
  dashboard,
  mayFail,
}) => {
  mayFail("unlock", "give_verdict", "flow", "pin_state");
  const urls = [];
  page.on("request", (request) => urls.push(request.url()));
  const { api, server, repository } = await dashboard.start({ agent: WRITE_SOURCE });
  await dashboard.waitForReview(await api.run("Unwanted"));
  const { work } = (await dashboard.waitForReview(await api.run("Still waiting"))).task;
  await dashboard.open("review");
  const verdict = region(page, "Verdict");
  const refusal = verdict.getByRole("alert");
  const review = { taskId: "T2", commit: work.commit, verdict: "approve", reviewer: "reviewer" };
  const approveDirectly = () => call(page, "give_verdict", { workspace: "project", review });

  await expect(verdict).toContainText(
    /Set a PIN to give verdicts here.*sdlc review T1 --commit \w+ --approve/,
  );
  await expect(button(verdict, "Approve")).toBeHidden();
  expect(await approveDirectly()).toMatchObject({ error: "FORBIDDEN" });
  await setPin(verdict, "another");
  await expect(refusal).toContainText("The two PINs differ.");
  await setPin(verdict);
  await expect(verdict).toContainText(/Unlocked for about 1[45] more min/);
  await button(verdict, "Lock").click();
  await expect(button(verdict, "Approve")).toBeHidden();
  expect(await approveDirectly()).toMatchObject({ error: "FORBIDDEN" });
  await unlock(verdict, "wrong");
  await expect(refusal).toContainText("That PIN is wrong. 4 attempts left");
  await unlock(verdict);

  await button(verdict, "Reject").click();
  await expect(refusal).toHaveText("A verdict is recorded under a name. Type yours first.");
  await field(verdict, "Your name").fill("reviewer");
  await button(verdict, "Reject").click();
  await api.waitForTask("T1", "CANCELLED");
  expect(repository.git("ls-tree", "--name-only", "sdlc/integration")).not.toContain("T1.js");
  await page.getByRole("link", { name: "Next to review: T2" }).click();
  await expect(verdict).toContainText(work.commit.slice(0, 7));
  await button(verdict, "Lock").click();
  await expect(button(verdict, "Unlock")).toBeVisible();

  const guesses = await Promise.all(
    Array.from({ length: 20 }, (_, guess) => call(page, "unlock", { pin: `guess-${guess}` })),
  );
  expect(guesses.map(({ error }) => error).sort()).toEqual([
    ...Array(16).fill("LOCKED_OUT"),
    ...Array(4).fill("WRONG_PIN"),
  ]);
  const { lockedOutUntil } = await call(page, "pin_state", {});
  await server.restart("SIGKILL");
  expect(await call(page, "pin_state", {})).toMatchObject({ lockedOutUntil });
  await unlock(verdict);
  await expect(refusal).toContainText("Too many wrong PINs.");
  await expect(button(verdict, "Approve")).toBeHidden();

  const seen = [
    ...urls,
    server.output,
    JSON.stringify(await api.get("flow")),
    await page.evaluate(() => JSON.stringify(localStorage)),
  ];
  await server.stop();
  const files = readdirSync(scratch.dataDir, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const stored = files.map((file) => readFileSync(path.join(file.parentPath, file.name), "latin1"));
  expect(stored.some((text) => text.includes("$argon2id$"))).toBe(true);
  expect([...seen, ...stored].some((text) => text.includes(PIN))).toBe(false);
});

test("two runs are compared with the pair in the URL, and unknown stays unknown", async ({
  page,
  dashboard,
}) => {
  const { api } = await dashboard.start({
    config: {
      agents: {
        metered: acpAgent({ write: { "word.md": "wrong again\nand longer\n" } }, { cost: 0.2 }),
        dearer: acpAgent({ write: { "word.md": "right\n" } }, { cost: 0.5 }),
      },
      tiers: { cheap: "scripted", base: "metered", elevated: "dearer" },
      gates: [{ name: "check", command: "! grep -s wrong word.md" }],
    },
    agent: "echo wrong > word.md",
  });
  await api.waitForTask(await api.run("Pick a word", { risk: "R1" }), "DONE");
  await dashboard.open("review");
  await expect(page.getByRole("heading", { name: "Nothing waits for review" })).toBeVisible();
  await page.getByRole("combobox", { name: "Task" }).selectOption("T1");
  const row = (name) =>
    page
      .getByRole("row")
      .filter({ has: page.getByRole("rowheader", { name }) })
      .getByRole("cell");

  await expect(page.getByRole("columnheader")).toHaveText(["A: T1-2", "B: T1-3", "B minus A"]);
  await expect(row("Cost")).toHaveText(["$0.20", "$0.50", "+$0.30 (+150%)"]);
  await expect(row("Tokens")).toHaveText(["1000", "1000", "no change"]);
  await expect(row("Lines")).toHaveText(["2", "1", "−1 (−50%)"]);
  await expect(row("Gate check")).toHaveText(["Failed", "Passed", "changed"]);
  await expect(row("Path")).toHaveText([/Running.*Verifying.*Failed/, /Running.*Verifying.*Done$/, ""]);
  await expect(region(page, "From A to B").locator(".cell code")).toHaveText([
    "wrong again",
    "and longer",
    "right",
  ]);
  await expect(region(page, "The change of run B").locator(".cell code")).toHaveText(["right"]);

  await page.getByRole("combobox", { name: "Run A" }).selectOption("T1-1");
  await expect(page).toHaveURL(dashboard.url("review?task=T1&a=T1-1&b=T1-3"));
  await expect(region(page, "The change of run A").locator(".cell code")).toHaveText(["wrong"]);
  await dashboard.reload();
  await expect(page.getByRole("combobox", { name: "Run A" })).toHaveValue("T1-1");
  await expect(row("Cost")).toHaveText(["unknown", "$0.50", "unknown"]);
  await expect(row("Tokens")).toHaveText(["unknown", "1000", "unknown"]);
  await page.goBack();
  await expect(page.getByRole("columnheader").first()).toHaveText("A: T1-2");
});
