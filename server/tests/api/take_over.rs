//! A person takes a task over and hands it back, or edits a line of its diff.

use std::fs;
use std::path::PathBuf;

use crate::harness::*;

fn take(server: &Server, id: &str) -> PathBuf {
    text(&server.act("take", id)["path"]).into()
}

#[test]
fn the_agent_stops_and_what_is_handed_back_is_gated_and_merged_as_the_persons_run() {
    for sandbox in Sandbox::all() {
        let project = sandbox.project(json!({"setup": ["echo ready > deps.out"]}));
        project.commit(".gitignore", "*.out\n");
        project.script("T1", "echo half > half.txt; signal working; await never");
        let server = project.serve();
        server.run("Write");
        project.await_signal("working");

        let worktree = PathBuf::from(text(&project.sdlc(&["take", "T1", "--json"]).exits(0).json()["path"]));

        let stopped = json!({"task": {"waitingOn": "hand_back"}, "runs": [{"status": "interrupted"}]});
        assert_includes(&server.detail("T1"), stopped);
        assert!(worktree.join("half.txt").exists() && worktree.join("deps.out").exists(), "{sandbox:?}");
        assert_mentions(&project.sdlc(&["status"]).exits(0).stdout, "$ sdlc hand-back T1");
        fs::write(worktree.join("mine.txt"), "mine\n").unwrap();
        project.sdlc(&["hand-back", "T1", "--person", "Grace"]).exits(0);

        let run = json!({"role": "person", "person": "Grace", "gates": [{"status": "pass"}]});
        server.wait_for_detail("T1", json!({"task": {"state": "DONE"}, "runs": [{}, run]}));
        assert_eq!(project.files(INTEGRATION), [".gitignore", "README.md", "half.txt", "mine.txt"]);
    }
}

#[test]
fn other_tasks_a_clean_up_and_a_crash_leave_a_taken_worktree_alone() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxParallelWorkers": 1, "worktreeRetentionDays": 0}}));
    let server = project.serve();
    server.wait_on(&server.launch(json!({"goal": "Write", "risk": "R2"})), "review");
    let worktree = take(&server, "T1");
    fs::write(worktree.join("mine.txt"), "mine\n").unwrap();

    server.wait_for(&server.run("Another"), "DONE");
    server.post("gc", json!({}));
    server.stop("KILL");
    let server = project.serve();
    server.wait_for(&server.run("A third"), "DONE");

    assert_eq!(take(&server, "T1"), worktree);
    assert_eq!(fs::read_to_string(worktree.join("mine.txt")).unwrap(), "mine\n");
    let message = json!({"action": "message", "taskId": "T1", "text": "Go on"});
    server.refused_post("action", message).is(409, "REFUSED", "sdlc hand-back T1");
    assert_mentions(text(&server.act("cancel", "T1")["message"]), "Your files stay in");
    server.post("gc", json!({}));
    assert!(worktree.join("mine.txt").exists());
}

#[test]
fn a_failed_task_is_taken_with_no_server_and_a_note_sends_it_on_to_an_agent() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    project.script("T1-1", "echo BROKEN > a.txt");
    project.sdlc(&["run", "Write"]);
    assert_mentions(&project.sdlc(&["hand-back", "T1"]).exits(1).stderr, "sdlc take T1");

    let worktree = PathBuf::from(text(&project.sdlc(&["take", "T1", "--json"]).exits(0).json()["path"]));
    fs::write(worktree.join("a.txt"), "mended\n").unwrap();
    project.sdlc(&["hand-back", "T1", "--note", "Add the rest"]).exits(0);

    let server = project.serve();
    server.wait_for("T1", "DONE");
    assert_eq!(server.roles("T1"), ["worker", "person", "worker"]);
    assert_mentions(&server.prompt("T1-3"), "Add the rest");
    assert_eq!(project.show(INTEGRATION, "a.txt"), "mended");
}

#[test]
fn a_clean_up_removes_a_worktree_that_was_handed_back_unless_it_was_edited_since() {
    let project = Project::new();
    let server = project.serve();
    let [edited, untouched] = [(); 2].map(|()| {
        let id = server.launch(json!({"goal": "Write", "risk": "R2"}));
        server.wait_on(&id, "review");
        let worktree = take(&server, &id);
        server.act("hand_back", &id);
        worktree
    });
    fs::write(edited.join("afterthought.txt"), "mine\n").unwrap();

    server.post("gc", json!({}));

    assert!(edited.join("afterthought.txt").exists());
    assert!(!untouched.exists());
}

#[test]
fn a_plan_is_not_replanned_while_a_person_has_one_of_its_steps() {
    let project = Project::new();
    project.commit("package.json", "{}");
    project.script("T2", "signal working; await never");
    let server = project.serve();
    server.import(&json!({"steps": [{"id": "a", "summary": "Write"}]}));
    server.act("dispatch", "T1");
    project.await_signal("working");
    take(&server, "T2");

    server.refused_post("action", json!({"action": "replan", "taskId": "T1"})).is(
        409,
        "REFUSED",
        "sdlc hand-back T2",
    );

    assert_eq!(server.detail("T2")["task"]["waitingOn"], "hand_back");
}

#[test]
fn a_hand_back_that_fails_a_gate_does_not_merge() {
    let project = Project::new();
    project.script("T1-3", "await never");
    let server = project.serve();
    server.wait_on(&server.launch(json!({"goal": "Write", "risk": "R2"})), "review");
    fs::write(take(&server, "T1").join("T1.txt"), "BROKEN\n").unwrap();

    server.act("hand_back", "T1");

    server.wait_for_detail("T1", json!({"runs": [{}, {"gates": [{"status": "fail"}]}, {"role": "worker"}]}));
    assert_eq!(project.resolve(INTEGRATION), project.resolve("main"));
}

#[test]
fn the_resume_command_names_the_agents_session_and_the_worktree_that_it_was_in() {
    let project = crate::acp::with_turn(r#"write("cwd.txt", process.cwd()); say("Done.");"#, json!({}));
    let command = json!(["node", project.home.join("scripts/agent.mjs")]);
    project.configure(json!({"agents": {"scripted": {"preset": "codex", "command": command}}}));
    let server = project.serve();
    server.wait_on(&server.launch(json!({"goal": "Write", "risk": "R2", "profile": "scripted"})), "review");

    let worktree = take(&server, "T1");

    assert_eq!(fs::read_to_string(worktree.join("cwd.txt")).unwrap(), worktree.display().to_string());
    let resume = format!("cd {} && codex resume session", worktree.display());
    assert_includes(&server.detail("T1")["task"]["takeOver"], json!({"worktree": {"resumeCommand": resume}}));
}

#[test]
fn an_edit_in_the_diff_is_a_run_that_needs_its_own_verdict() {
    let project = Project::new();
    project.script("T1", r"printf 'one\r\ntow\r\n' > a.txt");
    let server = project.serve();
    let stale = server.verdict(&server.launch(json!({"goal": "Write", "risk": "R2"})), "approve");
    let edit = |old: &str| json!({"taskId": "T1", "commit": stale["commit"], "reviewer": "Grace", "path": "a.txt", "line": 2, "old": old, "new": "two"});
    server.refused_post("editLine", edit("one")).is(409, "REFUSED", "not the text that was shown");

    server.post("editLine", edit("tow"));

    let run = json!({"person": "Grace", "gates": [{"status": "pass"}]});
    server.wait_for_detail("T1", json!({"task": {"waitingOn": "review"}, "runs": [{}, run]}));
    assert_eq!(server.refused_post("editLine", edit("tow")).status, 409);
    assert_eq!(server.refused_post("review", stale).status, 409);
    server.approve("T1");
    server.wait_for("T1", "DONE");
    assert_eq!(project.show(INTEGRATION, "a.txt"), "one\r\ntwo");
}
