//! A workspace's first request, and the setup steps that may follow.

use crate::harness::*;

const PACKAGE: &str = r#"{"name": "shop", "scripts": {"test": "node --test"}}"#;

#[test]
fn an_npm_project_gets_its_own_tests_as_the_gate() {
    let project = Project::unconfigured();
    project.allow_tool("node");
    project.allow_tool("npm");
    std::fs::write(project.home.join(".npmrc"), "update-notifier=false\noffline=true\n").unwrap();
    project.commit("package.json", PACKAGE);
    project.script(
        "T1-1",
        r#"echo 'exports.add = (a, b) => a - b;' > add.js
           echo 'const { equal } = require("node:assert"), { add } = require("./add");
                 require("node:test")("adds up", () => equal(add(1, 2), 3));' > add.test.js"#,
    );
    project.script("T1-2", "echo 'exports.add = (a, b) => a + b;' > add.js");
    let server = project.serve();

    let found = json!({"baseBranch": "main", "gates": [{"name": "test", "command": "npm test"}]});
    assert_includes(&server.get("status")["project"], found);
    assert_eq!(project.resolve(INTEGRATION), project.resolve("main"));
    assert_eq!(project.git(&["status", "--porcelain", "-uall"]), "?? .sdlc/config.yml");

    let changes = json!({"agents.mine": {"command": ["scripted-agent"]}});
    server.post("config", json!({"changes": changes, "version": server.get("config")["version"]}));
    server.wait_for(&server.run("Add numbers"), "DONE");
    assert_mentions(&server.prompt("T1-2"), "adds up");
}

#[test]
fn the_tiers_start_at_the_agent_that_is_installed() {
    let project = Project::unconfigured();
    project.commit("package.json", PACKAGE);
    project.install("codex-acp", "signal started");
    let server = project.serve();

    assert_eq!(
        server.get("config")["config"]["tiers"],
        json!({"cheap": "codex", "base": "codex", "elevated": "codex"})
    );
    assert_eq!(server.next_action()["kind"], "start");
    assert!(!project.has_signal("started"));
}

#[test]
fn with_no_agent_it_says_how_to_install_one_and_work_waits() {
    let project = Project::unconfigured();
    project.commit("package.json", PACKAGE);
    let server = project.serve();
    server.run("Write a note");

    let next = server.next_action();
    assert_includes(&next, json!({"kind": "setup", "setup": {"need": "agent"}}));
    assert_eq!(items(&next["setup"]["commands"]).len(), 9);
    project.install("codex", "exit 1");
    let adapter = json!(["npm install -g @agentclientprotocol/codex-acp"]);
    assert_eq!(server.next_action()["setup"]["commands"], adapter);
    assert_includes(&server.detail("T1"), json!({"task": {"state": "READY"}, "runs": []}));

    project.configure(json!({}));
    server.wait_for("T1", "DONE");
}

#[test]
fn with_no_marker_and_no_config_nothing_is_written() {
    let project = Project::unconfigured();
    let server = project.serve();

    server.refused_get("status").is(404, "NO_PROJECT", ".sdlc/config.yml");
    server.refused_post("tasks.run", json!({"goal": "Write a note"})).is(404, "NO_PROJECT", "package.json");
    assert!(!project.repo.join(".sdlc").exists());
    assert_eq!(project.refs("refs"), ["refs/heads/main"]);

    project.commit("package.json", PACKAGE);
    server.get("status");
}

#[test]
fn a_merge_that_adds_a_marker_proposes_its_gates_until_they_are_in_the_config() {
    let project = Project::new();
    project.script("T1", &format!("echo '{PACKAGE}' > package.json"));
    let server = project.serve();
    server.approve(&server.run("Start a package"));

    let gates = json!([{"name": "test", "command": "npm test"}]);
    server.wait_for_answer("status", json!({"nextAction": {"kind": "setup", "setup": {"gates": gates}}}));

    project.configure(json!({"gates": gates}));
    assert_eq!(server.next_action()["kind"], "land");
}

#[test]
fn the_base_is_the_branch_that_was_checked_out_and_a_detached_head_is_explained() {
    let project = Project::new();
    project.git(&["switch", "--detach"]);
    let server = project.serve();
    server.refused_get("status").is(409, "REFUSED", "git switch");

    project.git(&["switch", "--create", "trunk"]);
    assert_eq!(server.get("status")["project"]["baseBranch"], "trunk");
    project.git(&["switch", "main"]);
    assert_eq!(server.get("status")["project"]["baseBranch"], "trunk");
}

#[test]
fn a_branch_with_no_commit_is_explained() {
    let project = Project::new();
    project.git(&["switch", "--orphan", "empty"]);
    project.serve().refused_get("status").is(409, "REFUSED", "has no commit");
}

#[test]
fn a_branch_named_sdlc_is_explained() {
    let project = Project::new();
    project.git(&["branch", "sdlc"]);
    let server = project.serve();
    server.refused_get("status").is(409, "REFUSED", "git branch -m sdlc");

    project.git(&["branch", "-m", "sdlc", "mine"]);
    server.get("status");
}
