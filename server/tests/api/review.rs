//! Risky work waits for a named reviewer's verdict on one exact commit.

use crate::harness::*;

/// Its agent changes source with no test, which is R2.
fn risky_project() -> Project {
    let project = Project::new();
    project.script("any", r#"echo "echo $SDLC_RUN_ID" >> tool.sh"#);
    project
}

#[test]
fn risky_work_waits_and_only_a_verdict_merges_it() {
    let project = risky_project();
    let server = project.serve();
    server.run("Add a tool");
    let task = &server.wait_on("T1", "review")["task"];
    assert_includes(task, json!({"state": "VERIFYING", "risk": "R2"}));
    assert_mentions(text(&task["riskReasons"][0]), "tool.sh");
    assert_includes(&server.next_action(), json!({"kind": "review", "taskId": "T1"}));

    let action = |name: &str| server.refused_post("action", json!({"action": name, "taskId": "T1"}));
    action("approve").is(400, "BAD_REQUEST", "approve");
    for name in ["queue", "dispatch", "retry"] {
        action(name).is(409, "INVALID_TRANSITION", "T1 is VERIFYING");
    }
    server.act_on_all("dispatch");
    server.act_on_all("land");
    assert_eq!(server.detail("T1")["task"]["waitingOn"], "review");
    assert_eq!(project.files(INTEGRATION), ["README.md"]);

    server.approve("T1");
    server.wait_for("T1", "DONE");
    assert_eq!(project.show(INTEGRATION, "tool.sh"), "echo T1-1");
    assert_mentions(text(&server.get("flow")["decisions"][0]["message"]), "Grace approved");
}

#[test]
fn comments_reach_the_next_prompt_and_the_old_commit_can_no_longer_be_approved() {
    let project = risky_project();
    let server = project.serve();
    server.run("Add a tool");
    let stale = server.verdict("T1", "approve");
    let mut changes = server.verdict("T1", "changes");
    server.refused_post("review", changes.clone()).is(400, "BAD_REQUEST", "comment");
    changes["comments"] = json!([{"path": "tool.sh", "line": 1, "text": "Quote this"}]);
    server.post("review", changes);

    assert_includes(&server.wait_on("T1", "review")["runs"], json!([{"attempt": 1}, {"attempt": 1}]));
    assert_mentions(&server.prompt("T1-2"), "tool.sh:1: Quote this");
    server.refused_post("review", stale).is(409, "REFUSED", "does not wait for review");

    server.approve("T1");
    server.wait_for("T1", "DONE");
    assert_eq!(project.show(INTEGRATION, "tool.sh"), "echo T1-1\necho T1-2");
}

#[test]
fn rejected_work_is_cancelled_but_kept() {
    let project = risky_project();
    let server = project.serve();
    server.run("Add a tool");
    let approval = server.verdict("T1", "approve");
    server.post("review", server.verdict("T1", "reject"));

    assert_eq!(server.detail("T1")["task"]["state"], "CANCELLED");
    server.refused_post("review", approval).is(409, "INVALID_TRANSITION", "final");
    assert_eq!(project.show("refs/sdlc/runs/T1-1", "tool.sh"), "echo T1-1");
    assert_eq!(project.files(INTEGRATION), ["README.md"]);
}

#[test]
fn a_verdict_is_refused_while_the_gates_run() {
    let project = risky_project();
    project.gate("signal gating; await never");
    let server = project.serve();
    server.run("Add a tool");
    project.await_signal("gating");

    let commit = project.resolve("sdlc/task/T1");
    let early = json!({"taskId": "T1", "commit": commit, "verdict": "approve", "reviewer": "Grace"});
    server.refused_post("review", early).is(409, "REFUSED", "still running");
}

#[test]
fn the_policy_decides_what_merges_unreviewed_but_never_for_r4() {
    let project = risky_project();
    project.configure(json!({"review": {"autoAcceptUpTo": "R3"}}));
    project.script("T2", "mkdir auth; echo x > auth/notes.txt");
    project.script("T3", "echo x > notes.txt");
    let server = project.serve();
    server.run("Add a tool");
    server.run("Touch the sign-in");
    server.launch(json!({"goal": "Declared dangerous", "risk": "R4"}));

    assert_eq!(server.wait_for("T1", "DONE")["task"]["risk"], "R2");
    for id in ["T2", "T3"] {
        assert_eq!(server.wait_on(id, "review")["task"]["risk"], "R4");
    }
}

#[test]
fn work_that_no_gate_checked_is_reviewed() {
    let project = Project::new();
    project.configure(json!({"gates": []}));
    let server = project.serve();
    server.run("Write a note");

    assert_eq!(server.wait_on("T1", "review")["task"]["risk"], "R1");
    server.approve("T1");
    server.wait_for("T1", "DONE");
}
