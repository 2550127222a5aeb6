//! The integration branch follows what the user does to the base branch.

use crate::harness::*;

/// Leaves T1, which writes `T1.txt`, merged and not landed.
fn with_unlanded_work(project: &Project) -> Server<'_> {
    let server = project.serve();
    server.wait_for(&server.run("Write a note"), "DONE");
    server
}

#[test]
fn with_nothing_unlanded_integration_fast_forwards_and_the_next_agent_sees_it() {
    let project = Project::new();
    project.script("T1", "cat mine.txt > copy.txt");
    let server = project.serve();
    server.get("status");
    let mine = project.commit("mine.txt", "mine\n");

    assert_includes(&server.wait_for(&server.run("Copy it"), "DONE"), json!({"runs": [{"base": mine}]}));
    assert_eq!(server.get("status")["totals"]["tasks"], 1);
}

#[test]
fn with_unlanded_work_new_commits_pass_the_queue_and_land_waits_for_them() {
    let project = Project::new();
    let server = with_unlanded_work(&project);
    let mine = project.commit("mine.txt", "mine\n");

    assert_mentions(text(&server.act_on_all("land")["message"]), "Landed 1 change");

    let run = json!({"role": "system", "mergeGates": [{"status": "pass"}]});
    assert_includes(&server.detail("T2"), json!({"task": {"kind": "sync", "state": "DONE"}, "runs": [run]}));
    assert!(project.is_ancestor(&mine, "main"));
    assert_eq!(project.files("main"), ["README.md", "T1.txt", "mine.txt"]);
}

#[test]
fn a_conflict_with_the_users_commit_is_repaired_by_an_agent() {
    let project = Project::new();
    project.script("T2", "grep -q '^<<<<<<<' T1.txt; echo both > T1.txt");
    let server = with_unlanded_work(&project);
    let mine = project.commit("T1.txt", "mine\n");
    server.get("status");

    assert_eq!(server.wait_for("T2", "DONE")["runs"][0]["failure"]["code"], "MERGE_CONFLICT");
    assert!(project.is_ancestor(&mine, INTEGRATION));
    server.act_on_all("land");
    assert_eq!(project.read("T1.txt"), "both\n");
    assert_eq!(server.get("status")["totals"]["tasks"], 2);
}

#[test]
fn a_commit_of_the_users_that_breaks_the_gates_stays_out_until_it_is_mended() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    let server = with_unlanded_work(&project);
    project.commit("mine.txt", "BROKEN\n");
    server.get("status");

    server.wait_for("T2", "FAILED");
    assert_eq!(project.resolve(INTEGRATION), project.resolve("sdlc/accepted/T1"));
    server.refused_post("action", json!({"action": "land"})).is(409, "REFUSED", "T2 must finish first");

    project.commit("mine.txt", "mended\n");
    server.act("cancel", "T2");
    server.act_on_all("land");
    assert_eq!(project.files("main"), ["README.md", "T1.txt", "mine.txt"]);
}

#[test]
fn a_rewritten_base_escalates_and_a_rebuild_drops_the_old_history() {
    let project = Project::new();
    let regretted = project.commit("secret.txt", "oops\n");
    let server = with_unlanded_work(&project);
    let old_tip = project.resolve(INTEGRATION);
    project.git(&["reset", "--hard", "HEAD~"]);
    project.commit("better.txt", "better\n");

    let escalation = server.wait_for_escalation("T2", "base_rewritten");
    assert_eq!(project.resolve(INTEGRATION), old_tip);
    server.refused_post("action", json!({"action": "land"})).is(409, "REFUSED", "T2");
    server.decide(&escalation, "rebuild");

    server.wait_for("T3", "DONE");
    assert_eq!(project.resolve("refs/sdlc/saved/T2/integration"), old_tip);
    server.act_on_all("land");
    assert_eq!(project.files("main"), ["README.md", "T1.txt", "better.txt"]);
    assert!(!project.is_ancestor(&regretted, "main"));
}

#[test]
fn after_a_squash_merge_a_rebuild_applies_only_what_was_not_squashed() {
    let project = Project::new();
    let server = with_unlanded_work(&project);
    project.git(&["merge", "--squash", INTEGRATION]);
    project.git(&["commit", "--message", "Everything so far"]);
    let escalation = server.wait_for_escalation("T2", "base_rewritten");
    server.wait_for(&server.run("Write another"), "DONE");

    server.decide(&escalation, "rebuild");

    assert_mentions(text(&server.wait_for("T4", "DONE")["task"]["title"]), "Apply T3 again");
    assert_eq!(server.get("status")["project"]["unlanded"], 1);
    assert_eq!(project.resolve(&format!("{INTEGRATION}^")), project.resolve("main"));
    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt", "T3.txt"]);
}

#[test]
fn merging_integration_by_hand_counts_as_landing() {
    let project = Project::new();
    let server = with_unlanded_work(&project);
    project.git(&["merge", "--no-ff", "--no-edit", INTEGRATION]);

    let status =
        server.wait_for_answer("status", json!({"project": {"integrationCommit": project.resolve("main")}}));
    assert_includes(&status, json!({"totals": {"tasks": 1}, "nextAction": {"kind": "start"}}));
}
