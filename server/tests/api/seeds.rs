//! A worktree's caches start as a copy of a gate worktree's, and never of an agent's.

use crate::harness::*;

/// Setup counts its runs in `~/setups`.
fn installing(install: &str, mut settings: Value) -> Project {
    let project = Project::new();
    ["cp", "find", "ls"].iter().for_each(|tool| project.allow_tool(tool));
    project.commit(".gitignore", "node_modules/\ntarget/\n.venv/\n");
    project.commit("package.json", "first");
    settings["setup"] = json!([format!("echo >> ~/setups; {install}")]);
    settings["execution"]["checkBase"] = json!(true);
    project.configure(settings);
    project
}

const NPM: &str = "rm -rf node_modules; mkdir node_modules; cat package.json > node_modules/list
    ln -s list node_modules/link";

fn setups(project: &Project) -> usize {
    std::fs::read(project.home.join("setups")).unwrap().len()
}

#[test]
fn one_install_serves_every_worktree_until_the_manifest_changes() {
    let project = installing(NPM, json!({"execution": {"maxParallelWorkers": 2}}));
    let look = r#"[ -L node_modules/link ]; cat node_modules/* > "$SDLC_TASK_ID.txt""#;
    project.script("any", look);
    project.script("T1", "echo x > node_modules/planted; signal planted; await go; echo x > x.txt");
    let server = project.serve();
    server.run("Plant a file");
    project.await_signal("planted");

    server.wait_for(&server.run("Look, in a second worktree"), "DONE");
    assert_eq!((setups(&project), project.show(INTEGRATION, "T2.txt")), (1, "firstfirst".to_owned()));

    project.commit("package.json", "second");
    let later = server.run("Look again");
    server.wait_for(&later, "DONE");
    assert_eq!(project.show(INTEGRATION, &format!("{later}.txt")), "secondsecond");
}

#[test]
fn a_copy_replaces_the_packages_that_an_earlier_install_put_elsewhere() {
    let nested = "rm -rf app/node_modules; if grep -q first package.json; then mkdir app/node_modules; echo > app/node_modules/old; fi";
    let project = installing(&format!("{NPM}; {nested}"), json!({}));
    project.commit("app/index.js", "");
    project.script("any", r#"ls app > "$SDLC_TASK_ID.txt""#);
    let server = project.serve();
    server.wait_for(&server.run("Look"), "DONE");
    assert!(project.show(INTEGRATION, "T1.txt").contains("node_modules"));

    project.commit("package.json", "second");
    let later = server.run("Look again");
    server.wait_for(&later, "DONE");

    assert_eq!(
        (setups(&project), project.show(INTEGRATION, &format!("{later}.txt")).trim()),
        (2, "index.js")
    );
}

#[test]
fn caches_that_lead_back_to_their_worktree_are_installed_in_each() {
    for install in [
        "mkdir node_modules; pwd > node_modules/shim",
        r#"mkdir node_modules; ln -s "$PWD/README.md" node_modules/link"#,
        "mkdir node_modules .venv; echo > node_modules/a; echo > .venv/a",
    ] {
        let project = installing(install, json!({}));
        let server = project.serve();

        server.wait_for(&server.run("Write"), "DONE");

        assert_eq!(setups(&project), 2, "{install}");
    }
}

#[test]
fn with_reuse_turned_off_every_run_installs() {
    let project = installing(NPM, json!({"execution": {"reuseWorktrees": false}}));
    let server = project.serve();

    server.wait_for(&server.run("Write"), "DONE");

    assert_eq!(setups(&project), 3);
}

#[test]
fn a_new_worktree_gets_what_cargo_built_for_the_gates_and_its_own_files_are_newer() {
    let build = "mkdir -p target; echo > target/.rustc_info.json; echo built >> target/library; sleep 0.05";
    let project = installing("true", json!({"gates": [{"name": "test", "command": build}]}));
    project.script("T1", "[ README.md -nt target/library ]; cat target/library > seen.txt");
    let server = project.serve();

    server.wait_for(&server.run("Look"), "DONE");

    assert_eq!(project.show(INTEGRATION, "seen.txt"), "built");
}

#[test]
fn what_a_build_script_wrote_is_left_out_if_it_leads_back_to_the_gates() {
    let build = r#"mkdir -p target/debug/build; echo > target/.rustc_info.json; cd target/debug/build
        mkdir -p plain/out named/out linked/out; echo > plain/out/a; pwd > named/out/a; ln -sf "$PWD/plain" linked/out"#;
    let project = installing("true", json!({"gates": [{"name": "test", "command": build}]}));
    project.script("T1", "ls target/debug/build > seen.txt");
    let server = project.serve();

    server.wait_for(&server.run("Look"), "DONE");

    assert_eq!(project.show(INTEGRATION, "seen.txt").trim(), "plain");
}

#[test]
fn a_service_that_fails_with_a_copy_is_tried_again_after_a_real_install() {
    let project = installing(NPM, json!({}));
    project.install("npm", &format!("echo >> ~/setups; {NPM}"));
    let is_whole = "[ -e node_modules/list ]";
    project.configure(json!({
        "setup": ["npm ci"],
        "services": [{"name": "db", "command": is_whole, "ready": is_whole}],
        "execution": {"maxParallelWorkers": 2, "checkBase": true},
    }));
    project.script("T1", r#"signal pool "${PWD%/*}"; await go; echo x > x.txt"#);
    let server = project.serve();
    server.run("Keep the first worktree");
    let seeds = std::path::Path::new(&project.await_signal("pool")).join(".seeds");
    std::fs::remove_file(seeds.join("installed/node_modules/list")).unwrap();

    server.wait_for(&server.run("Write"), "DONE");

    assert_eq!(setups(&project), 2);
}

#[test]
fn gc_removes_the_copies() {
    let project = installing(NPM, json!({}));
    project.script("T1", r#"signal pool "${PWD%/*}"; echo x > x.txt"#);
    let server = project.serve();
    server.wait_for(&server.run("Write"), "DONE");
    let seeds = std::path::Path::new(&project.await_signal("pool")).join(".seeds");
    assert!(seeds.join("installed/node_modules/list").exists());

    project.sdlc(&["gc"]).exits(0);

    assert!(!seeds.exists());
}
