//! Where worktrees are, and that what works in the user's checkout works in them.

use std::path::{Path, PathBuf};

use crate::harness::*;

const RUN: [&str; 4] = ["run", "Write a note", "--port", "0"];

fn run_with(project: &Project, variables: &[(&str, &Path)]) -> PathBuf {
    project.script("any", r#"signal "$SDLC_TASK_ID" "$PWD"; echo x > "$SDLC_TASK_ID.txt""#);
    let mut command = project.sdlc_command(&RUN);
    let output =
        command.env_remove("SDLC_DATA_DIR").envs(variables.iter().copied()).arg("--json").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let detail: Value = serde_json::from_slice(&output.stdout).unwrap();
    project.await_signal(text(&detail["task"]["id"])).into()
}

#[test]
fn worktrees_avoid_dot_folders_and_spaces_and_a_setting_moves_them() {
    let project = Project::new();
    project.gate("case $PWD in */.* | *' '*) exit 1;; esac");

    let usual = run_with(&project, &[]);
    assert!(usual.starts_with(project.home.join("sdlc-worktrees")) && usual.exists(), "{usual:?}");

    let chosen = project.home.join("disk");
    assert!(run_with(&project, &[("SDLC_WORKTREE_DIR", &chosen)]).starts_with(&chosen));
    assert!(!usual.exists(), "The worktrees in the old place are removed");

    let spaced = project.home.join("Application Support");
    assert!(
        run_with(&project, &[("SDLC_DATA_DIR", &spaced)]).starts_with(project.home.join("sdlc-worktrees"))
    );
}

#[test]
fn work_that_an_earlier_release_left_in_a_linked_worktree_is_saved() {
    let project = Project::new();
    let data = project.home.join(".data");
    let dir = data.join("worktrees/my-shop/agent-1");
    let (start, path) = (project.resolve("main"), dir.to_str().unwrap());
    project.git(&["worktree", "add", "--detach", path]);
    project.git(&["-C", path, "commit", "--allow-empty", "--message", "Its own"]);
    let git_dir = project.repo.join(".git/worktrees/agent-1");
    std::fs::copy(git_dir.join("index"), git_dir.join("sdlc-index")).unwrap();
    std::fs::write(dir.join("half.txt"), "half").unwrap();
    let lease = json!({
        "worktree": {"dir": dir, "git_dir": git_dir, "start": start, "attributes": ""},
        "prepared": start,
        "copied": [],
        "result": {"run": "T7-1", "parents": [start], "message": "Write", "artifacts": data.join("runs/my-shop/T7-1")},
    });
    std::fs::write(dir.with_extension("lease"), lease.to_string()).unwrap();

    run_with(&project, &[("SDLC_DATA_DIR", &data)]);

    assert_eq!(project.show("refs/sdlc/runs/T7-1", "half.txt"), "half");
    assert_eq!(project.refs("refs/sdlc/saved/T7-1").len(), 1);
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
    assert!(!dir.exists());
}

#[test]
fn git_works_in_a_worktree_and_changes_nothing_of_the_users() {
    for sandbox in Sandbox::all() {
        let hooks = "git config core.hooksPath tools/hooks && echo > .git/hooks/pre-push";
        let project = sandbox.project(json!({"setup": [hooks]}));
        project.git(&["tag", "--annotate", "--message", "Release", "v2.3.0"]);
        project.git(&["remote", "add", "origin", "https://example.com/shop"]);
        let config = project.read(".git/config");
        project.script(
            "T2",
            r#"signal seen "$(git describe --tags --abbrev=0) $(git remote get-url origin) $(git log -1 --format=%s main)"
            echo x > x.txt; git stash -uq; git stash pop; git switch -c mine; git add .; git commit -m Mine; git tag mine"#,
        );
        let server = project.serve();

        for goal in ["Make a tag of the engine's", "Use git"] {
            server.wait_for(&server.run(goal), "DONE");
        }

        assert_eq!(
            project.await_signal("seen"),
            "v2.3.0 https://example.com/shop Write README.md",
            "{sandbox:?}"
        );
        assert_eq!(project.read(".git/config"), config);
        assert!(!project.repo.join(".git/hooks/pre-push").exists());
        assert!(
            ["refs/heads/mine", "refs/tags/mine", "refs/stash"].iter().all(|it| project.refs(it).is_empty())
        );
        assert_mentions(&project.git(&["log", "--format=%s", "--glob=refs/sdlc/saved"]), "Mine");
    }
}

#[test]
fn large_files_of_git_lfs_are_read_and_written_in_the_sandbox() {
    for sandbox in Sandbox::all() {
        let project =
            sandbox.project(json!({"gates": [{"name": "check", "command": "grep -q coast *.dat"}]}));
        project.allow_tool("git-lfs");
        project.git(&["lfs", "install", "--skip-repo"]);
        project.commit(".gitattributes", "*.dat filter=lfs -text\n");
        project.commit("map.dat", "coast\n");
        project.script(
            "T1",
            "cat map.dat > copy; mv copy map.dat
            signal status \"$(git status --short)\"; echo hills > new.dat",
        );
        let server = project.serve();
        server.approve(&server.launch(json!({"goal": "Draw", "risk": "R2"})));
        server.wait_for("T1", "DONE");

        server.act_on_all("land");

        assert_eq!(project.await_signal("status"), "", "{sandbox:?}");
        assert_mentions(&project.show("main", "new.dat"), "git-lfs");
        assert_eq!(project.read("new.dat"), "hills\n");
    }
}

#[test]
fn a_large_file_that_cannot_be_downloaded_stays_a_pointer_and_a_failure_says_so() {
    let project = Project::new();
    project.allow_tool("git-lfs");
    project.git(&["lfs", "install", "--skip-repo"]);
    project.commit(".gitattributes", "*.dat filter=lfs -text\n");
    project.commit("map.dat", "coast\n");
    std::fs::remove_dir_all(project.repo.join(".git/lfs/objects")).unwrap();
    project.configure(json!({"execution": {"reuseWorktrees": false}}));
    let server = project.serve();
    server.wait_for(&server.run("Does without it"), "DONE");

    let gates = json!([{"name": "check", "command": "grep -q coast map.dat"}]);
    project.configure(json!({"gates": gates, "execution": {"reuseWorktrees": false}}));
    let escalation = server.wait_for_escalation(&server.run("Needs it"), "red_base");

    assert_mentions(text(&escalation["evidence"]), "git lfs pull");
}

#[test]
fn a_filter_finds_its_key_in_the_git_directory() {
    let project = Project::new();
    project.allow_tool("tr");
    project.write(".git/cipher/key", "b-za");
    project.install(
        "cipher",
        r#"key=$(cat "$(git rev-parse --git-dir)/cipher/key") || exit 1
        if [ "$1" = clean ]; then tr a-z "$key"; else tr "$key" a-z; fi"#,
    );
    for (name, value) in [("clean", "cipher clean"), ("smudge", "cipher smudge"), ("required", "true")] {
        project.git(&["config", &format!("filter.cipher.{name}"), value]);
    }
    project.commit(".gitattributes", "*.txt filter=cipher\n");
    project.commit("word.txt", "cat\n");
    project.script("T1", "grep cat word.txt; echo dog > word.txt; git diff | grep +eph");
    let server = project.serve();

    server.wait_for(&server.run("Change the word"), "DONE");

    assert_eq!(project.show(INTEGRATION, "word.txt"), "eph");
}

#[test]
fn a_file_that_was_committed_against_its_attributes_is_not_taken_for_work() {
    let project = Project::new();
    project.commit("old.bat", "echo\r\n");
    project.commit(".gitattributes", "* text\n");
    project.script("T1", "cat old.bat > copy; mv copy old.bat; echo x > x.txt");
    let server = project.serve();

    server.wait_for(&server.run("Write a note"), "DONE");

    assert_eq!(project.git(&["diff", "--name-only", "main", INTEGRATION]), "x.txt");
}

#[test]
fn a_shallow_and_sparse_clone_gives_a_whole_worktree() {
    let project = Project::new();
    project.commit("docs/guide.md", "Read me\n");
    project.write(".git/shallow", &format!("{}\n", project.resolve("main")));
    project.git(&["sparse-checkout", "set", "src"]);
    project.gate("[ -f docs/guide.md ] && [ -z \"$(git status --short)\" ] && git log");
    project.script("T1", "git log; echo more >> docs/guide.md");
    let server = project.serve();

    server.wait_for(&server.run("Extend the guide"), "DONE");

    assert_eq!(project.show(INTEGRATION, "docs/guide.md"), "Read me\nmore");
    assert!(!project.repo.join("docs").exists());
}

#[test]
fn what_lies_beside_the_repository_is_found_and_what_lies_further_is_named() {
    for sandbox in Sandbox::all() {
        let gates = json!([{"name": "check", "command": "sh check.sh"}]);
        let project = sandbox.project(json!({"gates": gates, "execution": {"maxAttempts": 1}}));
        ["../library/version", "../shared/settings"].iter().for_each(|file| project.write(file, "1"));
        std::os::unix::fs::symlink("../shared/settings", project.repo.join("settings")).unwrap();
        project.git(&["add", "settings"]);
        project.commit("check.sh", "cat ../library/version settings");
        let server = project.serve();
        server.wait_for(&server.run("Write a note"), "DONE");

        let scratch = project.repo.parent().unwrap().file_name().unwrap().to_str().unwrap();
        project.script("T2", &format!("echo 'cat ../../{scratch}/library/version' > check.sh"));
        let failure = &server.wait_for(&server.run("Reach further"), "FAILED")["task"]["failure"];
        assert_mentions(
            text(&failure["evidence"]),
            &format!("check.sh names ../../{scratch}, which a worktree"),
        );
    }
}

#[test]
fn a_renamed_repository_is_known_again_and_a_copy_is_not_taken_for_it() {
    let project = Project::new();
    project.allow_tool("cp");
    let server = project.serve();
    server.wait_on(&server.launch(json!({"goal": "Waits", "risk": "R2"})), "review");
    let [renamed, copy] = ["store", "copy"].map(|name| project.repo.with_file_name(name));
    assert!(project.command("cp").arg("-r").args([&project.repo, &copy]).status().unwrap().success());
    server.post("/workspaces", json!({"path": copy}));
    std::fs::rename(&project.repo, &renamed).unwrap();

    let known = server.post("/workspaces", json!({"path": renamed}));

    let both = json!([{"id": "my-shop", "path": renamed}, {"id": "copy"}]);
    assert_includes(&known["workspaces"], both);
    let moved = server.in_workspace("my-shop");
    moved.approve("T1");
    moved.wait_for("T1", "DONE");
    moved.wait_for(&moved.run("Goes on"), "DONE");
    std::fs::rename(&renamed, &project.repo).unwrap();
}

#[test]
fn a_repository_that_moved_after_a_crash_and_has_no_note_of_its_place_goes_on_from_the_saved_work() {
    let project = Project::new();
    project.script("T2-1", "echo half > half.txt; signal working; await never");
    let server = project.serve();
    server.wait_for(&server.run("Finished"), "DONE");
    let renamed = project.repo.with_file_name("store");
    let at = |args: &[&str]| project.sdlc_command(args).current_dir(&renamed).output().unwrap();
    server.stop("TERM");
    std::fs::remove_file(project.repo.join(".git/sdlc/location")).unwrap();
    std::fs::rename(&project.repo, &renamed).unwrap();
    assert_mentions(&String::from_utf8_lossy(&at(&["workspace", "add", "."]).stdout), "my-shop");
    std::fs::rename(&renamed, &project.repo).unwrap();

    let server = project.serve();
    server.run("Cut off");
    project.await_signal("working");
    server.stop("KILL");
    std::fs::rename(&project.repo, &renamed).unwrap();
    assert!(at(&RUN).status.success());
    std::fs::rename(&renamed, &project.repo).unwrap();

    project.serve().wait_for("T2", "DONE");
    assert_eq!(project.show(INTEGRATION, "half.txt"), "half");
}

#[test]
fn settings_that_hold_by_the_repositorys_place_and_a_remotes_head_reach_a_worktree() {
    let project = Project::new();
    project.write("../work.gitconfig", "[user]\nemail = ada@work.example\n");
    let condition = format!("includeIf.gitdir:{}/.path", project.repo.display());
    project.git(&["config", "--global", &condition, "../work.gitconfig"]);
    project.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    project.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main"]);
    project.script(
        "T1",
        "git config user.email > seen.txt; git symbolic-ref refs/remotes/origin/HEAD >> seen.txt",
    );
    let server = project.serve();

    server.wait_for(&server.run("Look around"), "DONE");

    assert_eq!(project.show(INTEGRATION, "seen.txt"), "ada@work.example\nrefs/remotes/origin/main");
}

#[test]
fn run_says_where_the_work_starts_and_what_the_agent_cannot_see() {
    let project = Project::new();
    assert!(!project.sdlc(&RUN).exits(0).stderr.contains("Warning"));
    project.git(&["switch", "--create", "invoices"]);
    project.commit("spec.md", "Invoices\n");
    project.write("notes/ideas.md", "More\n");

    let said = project.sdlc(&RUN).exits(0).stderr;

    for words in
        ["Starts from main", "not from invoices", "`baseBranch: invoices`", "Commit what they need of notes/"]
    {
        assert_mentions(&said, words);
    }
}

#[test]
fn a_goal_from_a_subfolder_keeps_its_meaning() {
    let project = Project::new();
    project.commit("web/src/app.txt", "app\n");
    project.script("T1", "echo more >> web/src/app.txt");
    let folder = project.repo.join("web");

    let arguments =
        [&RUN[..], &["-C", folder.to_str().unwrap(), "--path", "src/**", "--path", "README.md", "--json"]];
    let detail = project.sdlc(&arguments.concat()).exits(0).json();

    assert_eq!(detail["task"]["paths"], json!(["web/src/**", "README.md"]));
    assert_mentions(&project.serve().prompt("T1-1"), "given in the folder web/");
}
