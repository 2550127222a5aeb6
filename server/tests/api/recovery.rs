//! One server owns a data directory, and the next one picks up wherever it stopped.

use crate::harness::*;

#[test]
fn a_second_server_stops_at_once_and_names_the_first() {
    let project = Project::new();
    project.script("T1", "echo x > x.txt; signal started; await go");
    let server = project.serve();
    server.run("Write a note");
    project.await_signal("started");
    let other = Project::new();
    let announcement = || std::fs::read(project.data.join("server.json")).unwrap();
    let before = announcement();

    let second = project.sdlc(&["serve", other.repo.to_str().unwrap(), "--port", "0", "--no-open"]);

    assert_mentions(&second.exits(1).stderr, &server.url);
    assert_eq!(announcement(), before);
    assert_eq!(items(&server.get("/workspaces")["workspaces"]).len(), 1);
    project.signal("go");
    assert_includes(&server.wait_for("T1", "DONE"), json!({"runs": [{"status": "completed"}]}));
}

#[test]
fn a_server_killed_during_the_gates_runs_them_again_but_not_the_agent() {
    let project = Project::new();
    project.gate("signal gating; await go");
    let server = project.serve();
    server.run("Write a note");
    project.await_signal("gating");

    server.stop("KILL");
    project.signal("go");

    assert_includes(
        &project.serve().wait_for("T1", "DONE"),
        json!({"runs": [{"gates": [{"status": "pass"}]}]}),
    );
    project.sdlc(&["gc"]).exits(0);
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_half_removed_worktree_is_forgotten_and_the_users_own_are_not() {
    let project = Project::new();
    let unmounted = project.home.join("unmounted");
    project.git(&["worktree", "add", "--detach", unmounted.to_str().unwrap()]);
    std::fs::remove_dir_all(&unmounted).unwrap();
    project.gate(r#"signal gating "$PWD"; await go"#);
    let server = project.serve();
    server.run("Write a note");
    let worktree = project.await_signal("gating");

    server.stop("KILL");
    std::fs::remove_dir_all(worktree).unwrap();
    project.signal("go");

    project.serve().wait_for("T1", "DONE");
    project.sdlc(&["gc"]).exits(0);
    let known = project.git(&["worktree", "list"]);
    assert_mentions(&known, "unmounted");
    assert_eq!(known.lines().count(), 2, "{known}");
}

#[test]
fn a_server_killed_during_a_merge_merges_once() {
    let project = Project::new();
    project.gate("if [ -e T1.txt ] && [ -e T2.txt ]; then signal merging; await go; fi");
    let server = project.serve();
    server.launch(json!({"goal": "Merges last", "risk": "R2"}));
    server.wait_on("T1", "review");
    server.wait_for(&server.run("Merges first"), "DONE");
    server.approve("T1");
    project.await_signal("merging");

    server.stop("KILL");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T2.txt"]);
    project.signal("go");

    project.serve().wait_for("T1", "DONE");
    let merges = project.git(&["log", "--merges", "--format=%s", INTEGRATION]);
    assert_eq!(merges, "Merge T1: Merges last\nMerge T2: Merges first");
}

#[test]
fn a_worktree_deleted_by_hand_fails_clearly_and_a_retry_works() {
    let project = Project::new();
    project.script("T1-1", r#"signal worktree "$PWD"; await go"#);
    let server = project.serve();
    server.run("Write a note");

    std::fs::remove_dir_all(project.await_signal("worktree")).unwrap();
    project.signal("go");

    assert_includes(&server.wait_for("T1", "FAILED"), json!({"runs": [{"status": "failed"}]}));
    server.act("retry", "T1");
    server.wait_for("T1", "DONE");
}

#[test]
fn a_fresh_data_directory_numbers_its_tasks_above_those_in_the_repository() {
    let project = Project::new();
    project.sdlc(&["run", "First", "--port", "0"]).exits(0);
    std::fs::remove_dir_all(&project.data).unwrap();

    let server = project.serve();
    assert_eq!(server.run("Second"), "T2");
    server.wait_for("T2", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt", "T2.txt"]);
}
