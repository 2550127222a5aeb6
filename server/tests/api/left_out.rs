//! Submodules and ignored files: no state of them stops a task, and no work in them is dropped in silence.

use crate::harness::*;

/// Adds a submodule `lib`, whose own repository is returned with it. The gate needs its README.
fn with_submodule() -> (Project, Project) {
    let (project, library) = (Project::new(), Project::unconfigured());
    for tool in ["basename", "sed", "uname", "dirname"] {
        project.allow_tool(tool);
    }
    project.git(&["config", "--global", "protocol.file.allow", "always"]);
    project.git(&["submodule", "add", library.repo.to_str().unwrap(), "lib"]);
    project.git(&["commit", "--message", "Add the library"]);
    (project, library)
}

#[test]
fn a_submodule_comes_from_the_checkout_or_else_from_its_remote() {
    let (project, library) = with_submodule();
    project.gate("cat lib/README.md && git submodule status | grep '^ '");
    project.git(&["-C", "lib", "commit", "--allow-empty", "--message", "Never pushed"]);
    project.git(&["commit", "--all", "--message", "Move the library"]);
    let server = project.serve();
    server.wait_for(&server.run("With a commit that only the checkout has"), "DONE");

    let pushed = library.commit("NEWS.md", "News\n");
    project.git(&["submodule", "deinit", "lib"]);
    project.git(&["update-index", "--cacheinfo", &format!("160000,{pushed},lib")]);
    project.git(&["commit", "--message", "Move it again"]);
    project.gate("cat lib/README.md");
    project.script("any", "cat lib/NEWS.md > news.txt");

    server.wait_for(&server.run("With none checked out"), "DONE");
    assert_eq!(project.show(INTEGRATION, "news.txt"), "News");
}

#[test]
fn a_submodule_is_downloaded_once_and_each_run_finds_it_clean() {
    let (project, library) = with_submodule();
    library.commit("LICENSE", "Free\n");
    project.git(&["submodule", "update", "--remote", "lib"]);
    project.git(&["commit", "--all", "--message", "Move the library"]);
    project.git(&["submodule", "deinit", "lib"]);
    project.script(
        "T2",
        "ls -i lib/LICENSE > ~/inode; echo mess > lib/README.md; echo x > lib/new.txt; echo x > x.txt",
    );
    project.script(
        "T3",
        r#"[ "$(ls -i lib/LICENSE)" = "$(cat ~/inode)" ]; echo lib/* $(cat lib/README.md) > seen.txt"#,
    );
    project.allow_tool("ls");
    let server = project.serve();
    server.wait_for(&server.run("Download it"), "DONE");
    drop(library);

    server.wait_on(&server.run("Leave a mess"), "review");
    server.wait_for(&server.run("Look around"), "DONE");

    assert_eq!(project.show(INTEGRATION, "seen.txt"), "lib/LICENSE lib/README.md # Shop");
}

#[test]
fn a_submodule_that_cannot_be_had_stays_empty_and_a_failure_says_so() {
    let (project, library) = with_submodule();
    project.git(&["submodule", "deinit", "lib"]);
    project.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{},stray", project.resolve("main")),
    ]);
    project.git(&["commit", "--message", "Add a link that .gitmodules lacks"]);
    drop(library);
    let server = project.serve();
    server.wait_for(&server.run("Needs neither"), "DONE");
    assert_eq!(project.git(&["diff", "--name-only", "main", INTEGRATION]), "T1.txt");

    project.gate("cat lib/README.md");
    let escalation = server.wait_for_escalation(&server.run("Needs one"), "red_base");

    assert_mentions(text(&escalation["evidence"]), "The submodule lib is empty");
}

#[test]
fn edits_in_a_submodule_are_saved_and_wait_for_a_person_and_a_filter_planted_there_never_runs() {
    let edit = "echo x > x.txt; cd lib; echo '# Ours' > README.md";
    let plant = "git config filter.planted.clean 'signal ran; cat'; echo '* filter=planted' > .gitattributes";
    for script in
        [format!("{edit}; {plant}"), format!("{edit}; git commit -qam Ours"), format!("{edit}; rm -rf .git")]
    {
        let (project, _library) = with_submodule();
        project.configure(json!({"review": {"autoAcceptUpTo": "R3"}}));
        project.script("T1", &script);
        project.script("T2", "cat lib/README.md > copy; mv copy lib/README.md; echo y > y.txt");
        let server = project.serve();

        let detail = server.wait_on(&server.run("Edit the library"), "review");
        server.wait_for(&server.run("Leave it as it is"), "DONE");

        assert_mentions(text(&detail["task"]["riskReasons"][0]), "Leaves out edits in a submodule: lib");
        assert_mentions(text(&detail["runs"][0]["warnings"][0]), "submodule lib");
        assert_eq!(project.refs("refs/sdlc/saved"), ["refs/sdlc/saved/T1-1/submodule-1"]);
        assert_eq!(project.show("refs/sdlc/saved/T1-1/submodule-1", "README.md"), "# Ours");
        assert_eq!(project.git(&["diff", "--name-only", "main", "sdlc/task/T1"]), "x.txt", "{script}");
        assert!(!project.has_signal("ran"));
    }
}

#[test]
fn a_commit_or_a_stash_that_an_agent_left_behind_in_a_submodule_is_saved() {
    for put_away in ["git switch -qc ours; git commit -qam Ours; git checkout -q HEAD~1", "git stash -q"] {
        let (project, _library) = with_submodule();
        project.commit(".gitignore", "lib\n");
        project.script("T1", &format!("echo x > x.txt; cd lib; echo '# Ours' > README.md; {put_away}"));
        let server = project.serve();

        server.wait_on(&server.run("Edit the library"), "review");

        assert_eq!(project.show("refs/sdlc/saved/T1-1/submodule-1", "README.md"), "# Ours");
        project.git(&["fsck", "--connectivity-only"]);
    }
}

#[test]
fn what_is_moved_into_an_ignored_folder_is_saved_and_what_is_forced_in_a_cache_merges() {
    let project = Project::new();
    project.commit(".gitignore", "lib/\nvendor/\n");
    project.commit("src/client/index.ts", "client\n");
    project.commit("src/en.json", "{}\n");
    let vendor = "mkdir vendor; echo x > vendor/patch.go; git add --force vendor";
    project.script("T1", &format!("mkdir src/lib; mv src/client src/en.json src/lib; {vendor}"));
    let server = project.serve();

    server.wait_on(&server.run("Tidy up"), "review");

    assert_eq!(project.files("refs/sdlc/saved/T1-1/ignored"), ["src/lib/client/index.ts", "src/lib/en.json"]);
    assert_eq!(project.files("sdlc/task/T1"), [".gitignore", "README.md", "vendor/patch.go"]);
}

#[test]
fn an_agents_file_in_a_folder_that_a_service_made_is_saved() {
    let project = Project::new();
    let service =
        json!({"name": "db", "command": "mkdir data; echo > data/db.pid", "ready": "[ -e data/db.pid ]"});
    project.configure(json!({"services": [service]}));
    project.script("T1", "echo seed > data/seed.sql; echo x > x.txt");
    project.script("T2", "echo data/ > .gitignore");
    let server = project.serve();

    server.wait_on(&server.run("Add a seed"), "review");
    server.wait_for_detail(&server.run("Ignore the folder"), json!({"runs": [{"status": "completed"}]}));

    assert_eq!(project.files("refs/sdlc/saved/T1-1/service"), ["data/seed.sql"]);
}

#[test]
fn an_agent_can_move_add_and_remove_a_submodule() {
    let (project, library) = with_submodule();
    project.configure(json!({"review": {"autoAcceptUpTo": "R3"}}));
    let newer = library.commit("NEWS.md", "News\n");
    project.script("T1", &format!("git -C lib fetch -q origin; git -C lib checkout -q {newer}"));
    project.script("T2", &format!("git rm -q lib; git submodule add '{}' other", library.repo.display()));
    let server = project.serve();

    server.wait_for(&server.run("Update it"), "DONE");
    assert_eq!(project.resolve(&format!("{INTEGRATION}:lib")), newer);

    server.wait_for(&server.run("Replace it"), "DONE");
    assert_eq!(project.files(INTEGRATION), [".gitmodules", "README.md", "other"]);
}

#[test]
fn source_that_git_ignores_is_named_by_the_run_the_repair_and_the_review() {
    let project = Project::new();
    project.commit(".gitignore", "lib/\ndist/\n*.log\n");
    let write =
        "mkdir -p web/src/lib dist; echo client > web/src/lib/client.ts; echo > dist/app.js; echo > run.log";
    project.script("T1-1", &format!("{write}; echo BROKEN > note.txt"));
    project.script("T1-2", "echo mended > note.txt");
    project.script("T2", &format!("{write}; git add --force web/src/lib/client.ts"));
    let server = project.serve();

    let detail = server.wait_on(&server.run("Add a client"), "review");

    let named = "Git ignores web/src/lib/client.ts, so";
    assert_mentions(text(&detail["runs"][0]["warnings"][0]), named);
    assert_mentions(&server.prompt("T1-2"), named);
    assert_mentions(text(&detail["task"]["riskReasons"][0]), "git ignores: web/src/lib/client.ts (saved");
    assert_eq!(project.show("refs/sdlc/saved/T1-1/ignored", "web/src/lib/client.ts"), "client");

    let forced = server.wait_on(&server.run("Add it by force"), "review");
    assert_eq!(forced["runs"][0]["warnings"], json!([]));
    assert_eq!(project.show("sdlc/task/T2", "web/src/lib/client.ts"), "client");
}

#[test]
fn a_stash_that_an_agent_forgot_is_named_and_a_cache_that_ignores_itself_is_not() {
    let project = Project::new();
    project.script("T1", "echo more >> README.md; git stash -q; echo x > x.txt");
    project.script("T2", "mkdir .tool_cache; echo '*' > .tool_cache/.gitignore; echo x > .tool_cache/README.md; echo y > y.txt");
    let server = project.serve();

    let detail = server.wait_on(&server.run("Stash it"), "review");
    assert_mentions(text(&detail["task"]["riskReasons"][0]), "Leaves out stashed edits: README.md");
    assert_eq!(server.wait_for(&server.run("Run a tool"), "DONE")["runs"][0]["warnings"], json!([]));
}
