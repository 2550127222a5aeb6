//! Tasks for another branch than the workspace's own base branch.

use crate::harness::*;

const RELEASE: &str = "release/2.x";
const INTO_RELEASE: &str = "sdlc/into/release/2.x";

/// `main` has `new.txt`, which the release branch lacks.
fn with_release() -> Project {
    let project = Project::new();
    project.git(&["branch", RELEASE]);
    project.commit("new.txt", "new\n");
    project
}

#[test]
fn a_fix_and_a_feature_run_at_once_and_each_lands_on_its_own_branch() {
    let project = with_release();
    project.script("any", r#"signal "$SDLC_TASK_ID"; await T1; await T2; echo "$SDLC_TASK_ID" > same.txt"#);
    let server = project.serve();
    server.launch(json!({"goal": "Fix", "baseBranch": RELEASE, "paths": ["same.txt"]}));
    server.launch(json!({"goal": "Feature", "baseBranch": "main", "paths": ["same.txt"]}));

    assert_eq!(server.wait_for("T1", "DONE")["task"]["baseBranch"], RELEASE);
    assert_eq!(server.wait_for("T2", "DONE")["task"]["baseBranch"], Value::Null);
    assert_eq!(project.files(INTO_RELEASE), ["README.md", "same.txt"]);
    assert_mentions(&project.sdlc(&["status"]).exits(0).stdout, "sdlc land --base release/2.x");

    project.sdlc(&["land", "--base", RELEASE]).exits(0);
    assert_eq!(project.show(RELEASE, "same.txt"), "T1");
    assert_eq!(project.files("main"), ["README.md", "new.txt"]);
    project.sdlc(&["land"]).exits(0);
    assert_eq!(project.show("main", "same.txt"), "T2");
}

#[test]
fn a_slow_merge_for_one_branch_holds_up_no_other() {
    let project = with_release();
    let gate = "if [ -e T1.txt ] && [ -e moved.txt ]; then signal merging; await never; fi";
    project.configure(
        json!({"gates": [{"name": "check", "command": gate}], "execution": {"maxParallelGates": 2}}),
    );
    project.script("T1", "signal working; await moved; echo 1 > T1.txt");
    let server = project.serve();
    server.run("Feature");
    project.await_signal("working");
    let moved = project.commit("moved.txt", "moved\n");
    server.wait_for_answer("status", json!({"project": {"integrationCommit": moved}}));
    project.signal("moved");
    project.await_signal("merging");

    server.wait_for(&server.launch(json!({"goal": "Fix", "baseBranch": RELEASE})), "DONE");

    assert_eq!(server.detail("T1")["task"]["state"], "MERGING");
}

#[test]
fn a_stack_a_sync_and_a_revert_stay_on_their_base_branch() {
    let project = with_release();
    let server = project.serve();
    let mut steps = plan(&[("a", &[]), ("b", &["a"])]);
    steps["steps"][0]["risk"] = json!("R2");
    server.post("import", json!({"content": steps.to_string(), "baseBranch": RELEASE}));
    server.act_on_all("dispatch");
    server.wait_for_detail("T3", json!({"task": {"state": "ACCEPTED", "stackedOn": ["T2"]}}));
    server.approve("T2");
    server.wait_for("T1", "DONE");

    project.git(&["switch", RELEASE]);
    project.commit("mine.txt", "mine\n");
    server.get("status");
    server.wait_for("T4", "DONE");
    server.act("revert", "T3");
    server.wait_for("T5", "DONE");
    server.post("action", json!({"action": "land", "baseBranch": RELEASE}));

    assert_eq!(project.files("HEAD"), ["README.md", "T2.txt", "mine.txt"]);
    assert_eq!(project.resolve(INTEGRATION), project.resolve("main"));
}

#[test]
fn a_branch_that_is_missing_is_refused_and_one_that_is_deleted_stops_nothing_else() {
    let project = with_release();
    let server = project.serve();
    for name in ["origin/next", INTEGRATION, "--all"] {
        server.refused_post("tasks.run", json!({"goal": "Fix", "baseBranch": name})).is(
            400,
            "BAD_REQUEST",
            "no local branch",
        );
    }
    project.sdlc(&["run", "Fix", "--base", RELEASE]).exits(0);

    project.git(&["branch", "--delete", "--force", RELEASE]);

    server.wait_for(&server.run("Feature"), "DONE");
    assert_eq!(server.next_action()["title"], "Land 1 change on main");
    assert_eq!(project.files(INTO_RELEASE), ["README.md", "T1.txt"]);
}

#[test]
fn a_branch_that_has_landed_may_be_rewritten_and_then_make_way_for_one_under_its_name() {
    let project = Project::new();
    project.git(&["branch", "feat"]);
    project.sdlc(&["run", "First", "--base", "feat"]).exits(0);
    project.sdlc(&["land", "--base", "feat"]).exits(0);
    let rewritten = project.commit("new.txt", "new\n");
    project.git(&["branch", "--force", "feat"]);
    project.sdlc(&["run", "Second"]).exits(0);
    assert_eq!(project.resolve("sdlc/into/feat"), rewritten);

    project.git(&["branch", "--move", "feat", "feat/two"]);

    project.sdlc(&["run", "Third", "--base", "feat/two"]).exits(0);
    assert_eq!(project.refs("refs/heads/sdlc/into"), ["refs/heads/sdlc/into/feat/two"]);
}
