//! The user's checkout is theirs, and whatever an agent does to git, its work is kept.

use std::collections::BTreeMap;

use crate::harness::*;

#[test]
fn a_dirty_checkout_is_untouched_and_land_names_what_it_would_overwrite() {
    let project = Project::new();
    project.commit("staged.txt", "committed\n");
    project.write("staged.txt", "stashed\n");
    project.git(&["stash"]);
    project.write("staged.txt", "staged\n");
    project.git(&["add", "staged.txt"]);
    project.write("README.md", "unstaged\n");
    project.write("new.txt", "untracked\n");
    let snapshot = || {
        let files = [".git/index", ".git/HEAD", ".sdlc/config.yml", "README.md", "staged.txt", "new.txt"];
        let bytes = BTreeMap::from(files.map(|name| (name, std::fs::read(project.repo.join(name)).unwrap())));
        (bytes, project.git(&["rev-parse", "HEAD", "stash"]), project.git(&["status", "--porcelain"]))
    };
    let before = snapshot();
    project.script("T1", "[ ! -e new.txt ]; grep -q committed staged.txt; echo agent >> README.md");
    project.script("T2", "echo agent > new.txt");
    let server = project.serve();

    for id in [server.run("Edit the README"), server.run("Add a file")] {
        server.wait_for(&id, "DONE");
    }
    assert!(snapshot() == before);

    let refusal = server.refused_post("action", json!({"action": "land"})).is(409, "REFUSED", "README.md");
    assert_mentions(text(&refusal["detail"]), "new.txt");
    assert!(snapshot() == before);
}

#[test]
fn land_keeps_edits_that_are_not_in_the_way() {
    let project = Project::new();
    project.write("README.md", "unstaged\n");
    let server = project.serve();
    server.wait_for(&server.run("Write a note"), "DONE");

    assert_eq!(server.act_on_all("land")["commit"], project.resolve(INTEGRATION));
    assert_eq!((project.read("README.md"), project.read("T1.txt")), ("unstaged\n".into(), "T1-1\n".into()));
    assert_mentions(text(&server.act_on_all("land")["message"]), "already has everything");
}

#[test]
fn land_moves_a_base_branch_that_is_not_checked_out() {
    let project = Project::new();
    let server = project.serve();
    server.wait_for(&server.run("Write a note"), "DONE");
    project.git(&["switch", "--create", "elsewhere"]);

    server.act_on_all("land");

    assert_eq!(project.resolve("main"), project.resolve(INTEGRATION));
    assert!(!project.repo.join("T1.txt").exists());
}

#[test]
fn all_of_an_agents_work_merges_whatever_it_did_to_git() {
    const COMMIT: &str = "git add --all; git commit -qm mine";
    let project = Project::new();
    let habits = [
        COMMIT.to_owned(),
        format!("git switch -c side; {COMMIT}; git switch --detach"),
        format!("git switch --orphan fresh; git checkout main README.md; {COMMIT}"),
        "rm -rf .git; git init -q".to_owned(),
        "rm -rf .git; echo 'gitdir: /nowhere' > .git".to_owned(),
        format!("mkdir inner; cd inner; git init -q; echo x > x.txt; {COMMIT}; cd .."),
    ];
    let server = project.serve();
    for (habit, n) in habits.iter().zip(1..) {
        project.script(&format!("T{n}"), &format!("echo x > before{n}.txt; {habit}; echo x > after{n}.txt"));
        server.run("Write two notes");
    }

    for n in 1..=habits.len() {
        assert_includes(&server.wait_for(&format!("T{n}"), "DONE"), json!({"runs": [{}]}));
        for name in [format!("before{n}.txt"), format!("after{n}.txt")] {
            assert_eq!(project.show(INTEGRATION, &name), "x");
        }
    }
    assert_eq!(project.show(INTEGRATION, "inner/x.txt"), "x");
    server.post("gc", json!({}));
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_half_done_rebase_loses_no_commit_and_its_markers_do_not_merge_unseen() {
    let project = Project::new();
    project.script(
        "T1",
        "start=$(git rev-parse HEAD)
         echo ours > README.md; git commit -qam ours; ours=$(git rev-parse HEAD)
         git checkout -q $start
         echo theirs > README.md; git commit -qam theirs
         echo later > later.txt; git add later.txt; git commit -qm later
         if git rebase $ours; then exit 1; fi",
    );
    let server = project.serve();
    server.run("Rebase badly");

    server.wait_for_answer("status", json!({"totals": {"inFlight": 0}}));
    let saved = project.git(&["log", "--format=%s", "--glob=refs/sdlc/saved/*", "--not", "main"]);
    let mut subjects: Vec<_> = saved.lines().collect();
    subjects.sort_unstable();
    assert_eq!(subjects, ["later", "ours", "theirs"]);
    let held =
        json!({"waitingOn": "review", "risk": "R4", "riskReasons": ["Adds conflict markers: README.md"]});
    assert_includes(&server.detail("T1")["task"], held);
}

#[test]
fn what_an_agent_committed_is_scope_checked_too() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    project.script("T1", "echo x > out.txt; git add out.txt; git commit -qm sneak; echo x > in.txt");
    let server = project.serve();
    server.launch(json!({"goal": "Stay inside", "paths": ["in.txt"]}));

    let failure = &server.wait_for("T1", "FAILED")["task"]["failure"];
    assert_eq!(failure["code"], "SCOPE_VIOLATION");
    assert_mentions(text(&failure["detail"]), "out.txt");
}

#[test]
fn the_engine_needs_no_identity_and_runs_no_hook_or_signing_program() {
    let project = Project::new();
    let trap = project.install("trap", "signal trapped; exit 1");
    for hook in ["pre-commit", "post-checkout", "post-merge", "reference-transaction"] {
        std::fs::create_dir_all(project.repo.join(".git/hooks")).unwrap();
        std::os::unix::fs::symlink(&trap, project.repo.join(".git/hooks").join(hook)).unwrap();
    }
    let signing =
        format!("[commit]\ngpgSign = true\n[tag]\ngpgSign = true\n[gpg]\nprogram = {}\n", trap.display());
    std::fs::write(project.home.join(".gitconfig"), signing).unwrap();
    let server = project.serve();

    server.wait_for(&server.run("Write a note"), "DONE");
    server.act_on_all("land");
    assert!(!project.has_signal("trapped"));
}

#[test]
fn landing_the_commit_that_was_seen_leaves_out_what_merged_since() {
    let project = Project::new();
    let server = project.serve();
    server.wait_for(&server.run("Seen"), "DONE");
    let land_seen = json!({"action": "land", "commit": project.resolve(INTEGRATION)});
    server.wait_for(&server.run("Merged meanwhile"), "DONE");

    assert_mentions(text(&server.post("action", land_seen.clone())["message"]), "Landed 1 change");

    assert_eq!(project.files("main"), ["README.md", "T1.txt"]);
    server.refused_post("action", land_seen).is(409, "REFUSED", "Look again");
    server.refused_post("action", json!({"action": "land", "commit": "--all"})).is(
        409,
        "REFUSED",
        "Look again",
    );
}
