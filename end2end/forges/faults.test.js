// What can go wrong around a pull request. These do not depend on the forge, so they use the stand-in for GitHub.

import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { FakeGitHub } from "../support/forges/github.js";
import { waitFor } from "../support/index.js";
import { Team, hasPull } from "./team.js";

describe("a pull request", { concurrency: 2 }, () => {
  it("outlasts a 502 from the API and from git", async (t) => {
    const { forge, api } = await Team.start(t, new FakeGitHub());
    await api.waitForTask(await api.run("Greet"), "DONE");
    const hasWarned = (words) => waitFor(words, async () => JSON.stringify((await api.get("flow")).events).includes(words));
    forge.faults = [[/^PUSH/, 502], [/^POST .*pulls$/, 502]];

    await api.act("open_pull_request", { taskId: "T1" });
    await hasWarned("returned error: 502");
    forge.faults.shift();
    await hasWarned("GitHub answered 502");
    forge.faults.shift();

    const { escalations } = await api.waitForTask("T1", hasPull("open"));
    assert.deepEqual([escalations, forge.branches.length], [[], 2]);
  });

  it("holds a repair of a workflow back for a verdict, and gives it up when the pull request is closed", async (t) => {
    const team = await Team.start(t, new FakeGitHub());
    const { forge, api, repository } = team;
    const pull = await team.propose("Greet");
    const head = team.fetch(pull.head);
    team.script("T2", "mkdir -p .github/workflows; echo 'on: push' > .github/workflows/ci.yml");
    forge.check(head, "unit", false, "Add this workflow");
    await api.waitForTask("T1", ({ task }) => task.pullRequest.repairs);
    await api.waitForTask("T2", ({ task }) => task.waitingOn === "review");

    pull.state = "closed";

    await api.waitForTask("T2", "CANCELLED");
    assert.equal(team.fetch(pull.head), head);
    await waitFor("its refs to go", () => repository.git("for-each-ref", "refs/sdlc/repairs", "refs/sdlc/pushed") === "");
  });

  it("is repaired with a token that may not read check runs or who may write, and a flaky check holds nothing up", async (t) => {
    const team = await Team.start(t, new FakeGitHub());
    const pull = await team.propose("Greet");
    team.forge.faults = [[/check-runs$|permission$/, 403]];
    team.script("T2", "echo That test is flaky.");
    team.forge.requestChanges(pull, "writer", "Say more");

    team.forge.check(team.fetch(pull.head), "unit", false, "Timed out");

    await team.reply(pull, /found nothing to change for the failed check[^]*That test is flaky/);
    team.forge.faults = [];
    await team.reply(pull, /^Pushed \w+ for the review/);
  });

  it("of a cancelled task is not repaired", async (t) => {
    const team = await Team.start(t, new FakeGitHub());
    const [pull] = await team.proposePlan("T1");
    team.script("T4", "hold forever");
    team.forge.check(team.fetch(pull.head), "unit", false, "No");
    await team.api.waitForTask("T1", ({ task }) => task.pullRequest.repairs);

    await team.api.act("cancel", { taskId: "T1" });

    await team.api.waitForTask("T4", "CANCELLED");
    team.forge.check(team.fetch(pull.head), "lint", false, "No");
    await team.api.waitForTask("T1", ({ task }) => task.pullRequest.checks.length === 2);
    team.forge.merge(pull);
    assert.deepEqual((await team.api.waitForTask("T1", hasPull("merged"))).task.pullRequest.repairs, ["T4"]);
  });

  it("that merges before its repair is pushed says where that work is", async (t) => {
    const team = await Team.start(t, new FakeGitHub());
    const pull = await team.propose("Greet");
    team.forge.faults = [[/^PUSH/, 502]];
    team.forge.check(team.fetch(pull.head), "unit", false, "No");
    await team.api.waitForTask("T1", ({ task }) => task.pullRequest.repairs);
    await team.api.waitForTask("T2", "DONE");

    team.forge.merge(pull);

    const { escalations } = await team.api.waitForTask("T2", ({ escalations }) => escalations.length);
    assert.match(escalations[0].detail, /git cherry-pick sdlc\/accepted\/T2/);
    assert.equal(team.repository.git("show", "sdlc/accepted/T2:T2.md"), "T2-1");
  });

  it("that is closed breaks its chain, and takes no rejected step to the base branch", async (t) => {
    const team = await Team.start(t, new FakeGitHub(), { config: { pullRequests: { chain: true } } });
    const [first, second] = await team.proposePlan("T3");

    first.state = "closed";

    const { escalations } = await team.api.waitForTask("T1", "ESCALATED");
    assert.match(escalations[0].detail, /#1 was closed unmerged/);
    await team.api.act("decide", { escalationId: escalations[0].id, disposition: "retry" });
    await team.api.waitForTask("T2", hasPull("open"));
    await waitFor("the second to stand on the new first", () => second.base === team.forge.pulls[2].head);
    assert.ok(team.forge.requests.every(({ call }) => !call.startsWith("PATCH")));
  });

  it("that was merged and pulled leaves no empty commit at the next landing", async (t) => {
    const team = await Team.start(t, new FakeGitHub(), { config: { history: { style: "squash" } } });
    const pull = await team.propose("Greet");
    await team.api.waitForTask(await team.api.run("Wave"), "DONE");
    team.forge.merge(pull);
    team.repository.git("pull", "--ff-only", team.forge.personUrl, "main");

    const { message } = await team.api.act("land");

    assert.match(message, /^Landed 1 change/);
    assert.equal(team.repository.git("log", "--format=%s", "FETCH_HEAD..main"), "Wave");
  });
});
