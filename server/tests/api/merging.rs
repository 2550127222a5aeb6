//! The merge queue: the integration branch moves only to a tree that passed the gates.

use crate::harness::*;

/// Starts T1 and T2 from the same commit, and lets T2 finish once T1 has merged.
fn run_both(project: &Project, server: &Server, first: &str, second: &str) {
    project.script("T1", &format!("await second-started; {first}"));
    project.script("T2-1", &format!("signal second-started; await first-merged; {second}"));
    server.run("First");
    server.run("Second");
    server.wait_for("T1", "DONE");
    project.signal("first-merged");
}

#[test]
fn two_changes_that_pass_alone_and_break_together_never_leave_integration_red() {
    const GATE: &str = "for used in $(cat uses.txt); do grep -qx $used defines.txt || exit 1; done";
    let project = Project::new();
    project.commit("defines.txt", "old\n");
    project.commit("uses.txt", "");
    project.gate(GATE);
    project.script("T1", "signal renames; await calls; echo new > defines.txt");
    project.script("T2", "signal calls; await renames; echo old > uses.txt");
    for repair in ["T1-2", "T2-2"] {
        project.script(repair, "cat defines.txt > uses.txt");
    }
    let server = project.serve();
    let ids = [server.run("Rename old to new"), server.run("Call old")];

    let details = ids.map(|id| server.wait_for(&id, "DONE"));

    let loser = details.iter().find(|detail| items(&detail["runs"]).len() == 2).expect("one is repaired");
    let failed = json!({
        "gates": [{"status": "pass"}], "mergeGates": [{"status": "fail"}],
        "failure": {"code": "MERGE_GATE_FAILED"},
    });
    assert_includes(&loser["runs"], json!([failed, {"attempt": 1, "failure": null}]));
    let positions = project.git(&["reflog", "--format=%H", INTEGRATION]);
    assert_eq!(positions.lines().count(), 3);
    for commit in positions.lines() {
        project.git(&["switch", "--detach", commit]);
        assert!(project.command("sh").args(["-c", GATE]).status().unwrap().success(), "{commit} is red");
    }
    assert_eq!(project.show(INTEGRATION, "uses.txt"), "new");
}

#[test]
fn a_conflict_is_named_keeps_its_branch_and_goes_back_to_the_agent() {
    let project = Project::new();
    // As an install fails on a manifest with markers in it.
    project.configure(json!({"setup": ["! grep '^<<<<<<<' README.md"]}));
    project.script("T2-2", r#"signal repairing "$(cat README.md)"; await go; echo both > README.md"#);
    let server = project.serve();
    run_both(&project, &server, "echo first > README.md", "echo second > README.md");

    assert_mentions(&project.await_signal("repairing"), "<<<<<<< ");
    let detail = server.detail("T2");
    assert_ne!(detail["task"]["state"], "DONE");
    assert_eq!(detail["task"]["failure"]["code"], "MERGE_CONFLICT");
    assert_mentions(text(&detail["task"]["failure"]["detail"]), "README.md");
    assert_mentions(&server.prompt("T2-2"), "README.md");
    assert_eq!(project.show("sdlc/task/T2", "README.md"), "second");
    assert_eq!(project.resolve(INTEGRATION), project.resolve("sdlc/accepted/T1"));
    project.signal("go");

    let repair = json!({"attempt": 1, "base": project.resolve("sdlc/accepted/T1")});
    assert_includes(&server.wait_for("T2", "DONE")["runs"][1], repair);
    assert_eq!(project.show(INTEGRATION, "README.md"), "both");
}

#[test]
fn leftover_conflict_markers_never_merge() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    project.script("T2-3", "echo both > README.md");
    let server = project.serve();
    run_both(&project, &server, "echo first > README.md", "echo second > README.md");

    let failure = &server.wait_for("T2", "FAILED")["task"]["failure"];
    assert_eq!(failure["code"], "CONFLICT_MARKERS");
    assert_mentions(text(&failure["detail"]), "README.md");
    assert_eq!(project.show(INTEGRATION, "README.md"), "first");

    server.act("retry", "T2");
    server.wait_for("T2", "DONE");
    assert_eq!(project.show(INTEGRATION, "README.md"), "both");
}

#[test]
fn a_change_that_another_task_has_already_made_merges_cleanly() {
    let project = Project::new();
    let server = project.serve();
    run_both(&project, &server, "echo same > README.md", "echo same > README.md");

    server.wait_for("T2", "DONE");
    assert!(project.is_ancestor("refs/sdlc/runs/T2-1", INTEGRATION));
}

#[test]
fn a_merge_that_git_refuses_is_not_done_and_can_be_retried() {
    let project = Project::new();
    let server = project.serve();
    server.get("status");
    // Git cannot make a tag beneath another.
    project.git(&["tag", "sdlc/accepted"]);
    server.run("Write a note");

    assert_mentions(
        text(&server.wait_for("T1", "FAILED")["task"]["failure"]["detail"]),
        "refs/tags/sdlc/accepted",
    );
    assert_eq!(project.files("sdlc/task/T1"), ["README.md", "T1.txt"]);
    assert_eq!(project.resolve(INTEGRATION), project.resolve("main"));
    assert_eq!(project.refs("refs/tags"), ["refs/tags/sdlc/accepted"]);

    project.git(&["tag", "--delete", "sdlc/accepted"]);
    server.act("retry", "T1");
    server.wait_for("T1", "DONE");
}

#[test]
fn merging_waits_while_integration_is_checked_out() {
    let project = Project::new();
    let server = project.serve();
    server.get("status");
    project.git(&["switch", INTEGRATION]);
    server.run("Write a note");

    server.wait_on("T1", "checkout");
    assert_eq!(project.resolve("HEAD"), project.resolve("main"));
    let next = server.next_action();
    assert_includes(&next, json!({"kind": "setup", "title": "sdlc/integration is checked out"}));

    let remedy = project.command("sh").args(["-c", text(&next["setup"]["command"])]).output().unwrap();
    assert!(remedy.status.success());
    server.wait_for("T1", "DONE");
}

#[test]
fn gates_come_from_the_users_config_and_see_only_the_commit() {
    let project = Project::new();
    project.commit(".gitignore", "ignored.txt\n");
    project.gate("[ ! -e ignored.txt ] && signal gate-ran");
    project.script("T1", "echo x > ignored.txt; mkdir .sdlc; echo 'gates: []' > .sdlc/config.yml");
    let server = project.serve();
    server.run("Loosen the gates");

    let expected = json!({"task": {"risk": "R4"}, "runs": [{"gates": [{"status": "pass"}]}]});
    assert_includes(&server.wait_on("T1", "review"), expected);
    assert!(project.has_signal("gate-ran"));
}

#[test]
fn a_stale_lock_on_the_packed_refs_holds_up_no_merge() {
    let project = Project::new();
    project.write(".git/packed-refs.lock", "");
    let server = project.serve();

    server.wait_for(&server.run("Write a note"), "DONE");

    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt"]);
}
