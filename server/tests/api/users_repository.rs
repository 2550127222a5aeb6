//! The user's settings, hooks, stash, branches and unfinished git operations are theirs.

use std::fs;
use std::time::{Duration, SystemTime};

use crate::harness::*;

#[test]
fn settings_that_a_clone_made_for_its_own_file_system_hide_no_change_and_invent_none() {
    let project = Project::new();
    project.allow_tool("chmod");
    project.configure(json!({"review": {"autoAcceptUpTo": "R3"}}));
    for name in ["guide.md", "tool.md", "same.md"] {
        project.commit(name, &format!("{name}\n"));
    }
    std::os::unix::fs::symlink("same.md", project.repo.join("link.md")).unwrap();
    project.git(&["add", "link.md"]);
    project.git(&["commit", "--message", "Link"]);
    for (key, value) in
        [("ignoreCase", "true"), ("fileMode", "false"), ("symlinks", "false"), ("ignoreStat", "true")]
    {
        project.git(&["config", &format!("core.{key}"), value]);
    }
    project.script("T1", "[ -L link.md ]; mv guide.md Guide.md; chmod +x tool.md; echo more >> README.md");
    let server = project.serve();

    server.wait_for(&server.run("Tidy"), "DONE");
    let changed = project.git(&["diff", "--name-status", "main", INTEGRATION]);
    assert_eq!(changed, "R100\tguide.md\tGuide.md\nM\tREADME.md\nM\ttool.md");
}

#[test]
fn with_no_sandbox_ordinary_git_commands_reach_nothing_of_the_users() {
    let project = Project::new();
    let hooks = project.home.join("hooks");
    fs::create_dir(&hooks).unwrap();
    project.git(&["config", "core.hooksPath", hooks.to_str().unwrap()]);
    project.write("README.md", "Stashed\n");
    project.git(&["stash"]);
    let commands = r#"echo 'exit 1' > "$(git rev-parse --git-path hooks)/pre-push"
        git config core.hooksPath .generated; git config --global user.name Robot; git remote add other ../other
        git stash clear; git branch -f main HEAD; git branch extra; git tag v9; git gc --quiet --prune=now
        [ "$(git config user.name) $(git config user.email)" = "Robot ada@example.com" ]"#;
    project.configure(json!({"setup": [["sh", "-ec", commands]]}));
    project.script(
        "T1",
        "echo x > T1.txt; git stash -u; git stash pop; git config --global user.email r@example.com",
    );
    let state = || {
        let refs = project.git(&[
            "for-each-ref",
            "refs/stash",
            "refs/heads/main",
            "refs/heads/extra",
            "refs/tags/v9",
        ]);
        (refs, project.git(&["config", "--list"]), fs::read_dir(&hooks).unwrap().count())
    };
    let before = state();
    let server = project.serve();

    server.wait_for(&server.run("Write"), "DONE");
    assert_eq!(state(), before);
}

/// `main` and `other` change the README in different ways, and T1 waits to be landed.
fn with_work_to_land() -> Project {
    let project = Project::new();
    project.git(&["switch", "--create", "other"]);
    project.commit("README.md", "Other\n");
    project.git(&["switch", "main"]);
    project.commit("README.md", "Main\n");
    project.commit("more.txt", "More\n");
    project.sdlc(&["workspace", "add", "."]).exits(0);
    project.sdlc(&["run", "Write"]).exits(0);
    project
}

#[test]
fn land_is_refused_during_a_rebase_a_merge_a_bisect_a_cherry_pick_and_a_revert() {
    let project = with_work_to_land();
    let main = project.resolve("main");
    for (begin, end) in [
        ("rebase --exec false HEAD~1", "rebase --abort"),
        ("rebase --apply other", "rebase --abort"),
        ("merge other", "merge --abort"),
        ("bisect start main main~2", "bisect reset"),
        ("cherry-pick other", "cherry-pick --abort"),
        ("revert --no-commit HEAD", "revert --abort"),
    ] {
        project.command("git").args(begin.split(' ')).output().unwrap();
        assert_mentions(&project.sdlc(&["land"]).exits(1).stderr, &format!("`git {end}`"));
        assert_eq!(project.resolve("main"), main, "{begin}");
        project.git(&Vec::from_iter(end.split(' ')));
    }
    project.sdlc(&["land"]).exits(0);
    assert_eq!(project.resolve("main"), project.resolve(INTEGRATION));
}

#[test]
fn an_operation_in_another_worktree_stops_land_only_if_it_is_on_the_base_branch() {
    let project = with_work_to_land();
    let elsewhere = project.home.join("elsewhere");
    let git_there =
        |args: &str| project.command("git").current_dir(&elsewhere).args(args.split(' ')).output().unwrap();
    project.git(&["switch", "--detach"]);
    project.git(&["worktree", "add", elsewhere.to_str().unwrap(), "main"]);

    git_there("rebase other");
    assert_mentions(&project.sdlc(&["land"]).exits(1).stderr, "elsewhere");
    for command in ["rebase --abort", "switch other", "rebase main"] {
        git_there(command);
    }
    project.sdlc(&["land"]).exits(0);
}

#[test]
fn a_stashed_config_stays_in_force_and_comes_back() {
    let project = Project::new();
    project.commit("package.json", r#"{"scripts": {"test": "node --test"}}"#);
    let (written, server) = (project.read(".sdlc/config.yml"), project.serve());
    let version = server.get("config")["version"].take();
    project.git(&["stash", "--include-untracked"]);

    assert_includes(&server.get("flow")["project"]["gates"], json!([{"name": "check"}]));
    let save = json!({"changes": {"execution.maxAttempts": 2}, "version": version});
    server.refused_post("config", save).is(409, "REFUSED", "git stash pop");
    server.stop("TERM");
    let server = project.serve();
    server.wait_for(&server.run("Write"), "DONE");
    project.git(&["stash", "pop"]);
    assert_eq!(project.read(".sdlc/config.yml"), written);
}

#[test]
fn a_deleted_config_is_detected_anew_once_the_workspace_is_added_again() {
    let project = Project::new();
    project.commit("package.json", r#"{"scripts": {"test": "node --test"}}"#);
    let server = project.serve();
    server.get("status");
    fs::remove_dir_all(project.repo.join(".sdlc")).unwrap();

    project.sdlc(&["workspace", "remove", "."]).exits(0);
    project.sdlc(&["workspace", "add", "."]).exits(0);
    assert_includes(&server.get("status")["project"]["gates"], json!([{"command": "npm test"}]));
}

#[test]
fn stale_locks_on_the_engines_own_refs_are_cleared_and_fail_no_task() {
    let project = Project::new();
    let server = project.serve();
    server.get("status");
    for name in [
        "heads/sdlc/integration",
        "heads/sdlc/task/T1",
        "tags/sdlc/accepted/T1",
        "sdlc/runs/T1-1",
        "heads/main",
    ] {
        let lock = format!(".git/refs/{name}.lock");
        project.write(&lock, "");
        let file = fs::File::options().write(true).open(project.repo.join(lock)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    }

    assert_includes(&server.wait_for(&server.run("Write"), "DONE")["runs"], json!([{"failure": null}]));
    assert!(project.repo.join(".git/refs/heads/main.lock").exists());
}

#[test]
fn a_lock_that_another_git_holds_is_waited_out() {
    let project = Project::new();
    let server = project.serve();
    server.get("status");
    let lock = ".git/refs/heads/sdlc/integration.lock";
    project.write(lock, "");

    server.wait_for_detail(
        &server.run("Write"),
        json!({"task": {"state": "MERGING"}, "runs": [{"mergeGates": [{}]}]}),
    );
    fs::remove_file(project.repo.join(lock)).unwrap();
    server.wait_for("T1", "DONE");
}
