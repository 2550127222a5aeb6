//! A person's commit on a task's branch is gated and offered as a run, and never dropped.

use crate::harness::*;

fn risky(server: &Server) -> String {
    server.launch(json!({"goal": "Write", "risk": "R2"}))
}

fn commit_on_branch(project: &Project, path: &str, content: &str) -> String {
    project.git(&["switch", "sdlc/task/T1"]);
    let commit = project.commit(path, content);
    project.git(&["switch", "main"]);
    commit
}

/// Waits until the second run is the person's, has passed its gates and needs a verdict.
fn offered(server: &Server, commit: &str) -> Value {
    let run = json!({"role": "person", "commit": commit, "gates": [{"status": "pass"}]});
    server.wait_for_detail("T1", json!({"task": {"waitingOn": "review"}, "runs": [{}, run]}))
}

#[test]
fn an_approval_of_the_agents_commit_is_refused_and_the_persons_is_offered() {
    let project = Project::new();
    let server = project.serve();
    let stale = server.verdict(&risky(&server), "approve");
    let commit = commit_on_branch(&project, "mine.txt", "mine\n");

    assert_eq!(server.refused_post("review", stale).status, 409);
    offered(&server, &commit);
    assert_eq!(project.resolve("refs/sdlc/runs/T1-2"), commit);
    server.approve("T1");
    server.wait_for("T1", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt", "mine.txt"]);
    assert!(project.is_ancestor(&commit, INTEGRATION) && project.refs("refs/heads/sdlc/task").is_empty());
    assert_eq!(server.get("status")["totals"]["spend"]["runs"], 1);
}

#[test]
fn a_commit_that_comes_after_the_change_was_accepted_stops_its_merge() {
    let project = Project::new();
    project.gate("signal gating; await go");
    let server = project.serve();
    server.run("Write");
    project.await_signal("gating");
    let commit = commit_on_branch(&project, "mine.txt", "mine\n");
    project.signal("go");

    assert_eq!(offered(&server, &commit)["task"]["risk"], "R1");
    assert_eq!(project.resolve(INTEGRATION), project.resolve("main"));
}

#[test]
fn a_person_can_mend_a_failed_task_with_a_commit() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    project.script("T1", "echo BROKEN > T1.txt");
    let server = project.serve();
    server.wait_for(&server.run("Write"), "FAILED");

    offered(&server, &commit_on_branch(&project, "T1.txt", "mended\n"));
}

#[test]
fn a_commit_made_while_the_agent_ran_again_is_put_on_top_of_that_run() {
    let project = Project::new();
    project.script("T1-2", "signal working; await go; echo more > more.txt");
    let server = project.serve();
    server.wait_on(&risky(&server), "review");
    server.message("T1", "Add more");
    project.await_signal("working");
    commit_on_branch(&project, "mine.txt", "mine\n");
    project.signal("go");

    server.wait_for_detail(
        "T1",
        json!({"task": {"waitingOn": "review"}, "runs": [{}, {}, {"role": "person"}]}),
    );
    server.approve("T1");
    server.wait_for("T1", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt", "mine.txt", "more.txt"]);
}

#[test]
fn the_command_line_with_no_server_does_not_approve_past_a_commit() {
    let project = Project::new();
    let server = project.serve();
    server.wait_on(&risky(&server), "review");
    server.stop("TERM");
    let commit = commit_on_branch(&project, "mine.txt", "BROKEN\n");

    assert_mentions(&project.sdlc(&["review", "T1", "--approve"]).exits(1).stderr, "is now the run T1-2");
    let server = project.serve();
    let runs = server.wait_for_detail("T1", json!({"runs": [{}, {"commit": commit}, {}]}))["runs"].take();
    assert_includes(&runs[1]["gates"], json!([{"status": "fail"}]));
    assert_eq!(text(&runs[2]["role"]), "worker");
}

#[test]
fn a_branch_that_a_person_is_rebasing_is_not_deleted_under_them() {
    let project = Project::new();
    let server = project.serve();
    let approval = server.verdict(&risky(&server), "approve");
    project.git(&["switch", "sdlc/task/T1"]);
    project.command("git").args(["rebase", "--exec", "false", "HEAD~1"]).output().unwrap();
    let commit = project.commit("mine.txt", "mine\n");

    server.post("review", approval);
    server.wait_for("T1", "DONE");
    project.git(&["rebase", "--continue"]);
    assert_eq!(project.resolve("sdlc/task/T1"), commit);
}
