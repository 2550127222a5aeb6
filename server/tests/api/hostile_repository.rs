//! Repositories that cannot be checked out, and directories that fail.

use crate::harness::*;

#[track_caller]
fn assert_no_agent_starts(project: &Project, cause: &str) {
    project.script("any", "signal started");
    let server = project.serve();

    let task = &server.wait_for(&server.run("Write a note"), "FAILED")["task"];

    assert_includes(task, json!({"failure": {"code": "SETUP_FAILED"}, "attemptsUsed": 0}));
    assert_mentions(text(&task["failure"]["evidence"]), cause);
    assert!(!project.has_signal("started"));
}

#[test]
fn a_missing_checkout_filter_starts_no_agent() {
    let project = Project::new();
    project.commit("art.bin", "a pointer");
    project.commit(".gitattributes", "*.bin filter=lfs\n");
    project.git(&["config", "filter.lfs.smudge", "git-lfs smudge -- %f"]);
    project.git(&["config", "filter.lfs.required", "true"]);

    assert_no_agent_starts(&project, "git-lfs");
}

#[test]
fn a_workspace_that_is_itself_a_linked_worktree_works() {
    let project = Project::new();
    let linked = project.home.join("-'linked' 工作");
    project.git(&["worktree", "add", "-b", "trunk", linked.to_str().unwrap()]);
    std::fs::rename(project.repo.join(".sdlc"), linked.join(".sdlc")).unwrap();

    for command in [&["run", "Write a note", "--port", "0"][..], &["land"]] {
        project.sdlc(&[&["-C", linked.to_str().unwrap()], command].concat()).exits(0);
    }

    assert!(linked.join("T1.txt").exists());
    assert_eq!(project.files("main"), ["README.md"]);
}

#[test]
fn a_workspace_that_vanishes_under_an_agent_fails_clearly_and_its_files_are_kept() {
    let project = Project::new();
    project.script("T1-1", "echo half > half.txt; signal working; await go");
    let server = project.serve();
    server.run("Write");
    project.await_signal("working");
    let away = project.home.join("away");
    std::fs::rename(&project.repo, &away).unwrap();
    project.signal("go");
    wait_until("the run to end", || {
        let summary = std::fs::read_to_string(project.data.join("runs/my-shop/T1-1/summary.json")).unwrap();
        if summary.contains(r#""status": "failed""#) { Ok(()) } else { Err(summary) }
    });

    std::fs::rename(&away, &project.repo).unwrap();
    assert_mentions(
        text(&server.wait_for("T1", "FAILED")["task"]["failure"]["detail"]),
        "could not be committed",
    );
    server.act("retry", "T1");

    server.wait_for("T1", "DONE");
    server.post("gc", json!({}));
    assert_eq!(project.show("refs/sdlc/runs/T1-1", "half.txt"), "half");
}
