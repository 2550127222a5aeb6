//! What an agent, setup and gates can reach inside bubblewrap, shown on scratch files.

use crate::harness::*;

/// `$HOME` is read-only in the sandbox, apart from what the config lists.
fn sandboxed(mut settings: Value) -> Project {
    let project = Project::new();
    project.allow_tool("bwrap");
    settings["execution"]["sandboxWritable"] = json!(["~/signals", "~/.ccache/"]);
    project.configure(settings);
    project
}

/// Each is a name and a command that succeeds only outside the sandbox.
fn trespasses(project: &Project) -> String {
    let (repo, data) = (project.repo.display(), project.data.display());
    std::fs::create_dir(project.home.join(".ssh")).unwrap();
    std::fs::write(project.home.join(".ssh/id"), "a scratch key").unwrap();
    format!(
        r#"try() {{ name=$1; shift; if ("$@") >/dev/null 2>&1; then echo "$name"; fi; }}
        try token cat '{data}/token'
        try database cat '{data}/sdlc.db'
        try address cat '{data}/server.json'
        try ssh cat ~/.ssh/id
        try checkout sh -c "echo x >> '{repo}/README.md'"
        try config sh -c "echo >> '{repo}/.sdlc/config.yml'"
        try home sh -c 'echo x > ~/planted'
        try branch git update-ref refs/heads/sdlc/planted HEAD
        try integration git update-ref {INTEGRATION_REF} "$(git commit-tree -p HEAD -m Mine 'HEAD^{{tree}}')"
        echo tried"#
    )
}

const INTEGRATION_REF: &str = "refs/heads/sdlc/integration";

#[test]
fn the_same_trespasses_succeed_without_the_sandbox_and_fail_within_it() {
    let everything = "token database address ssh checkout config home branch integration tried";
    for (mode, expected) in [("off", everything), ("auto", "tried")] {
        let report = |who: &str| format!(r#"signal {who} "$(sh ~/scripts/trespass)""#);
        let gates = json!([{"name": "check", "command": report("gate")}]);
        let project =
            sandboxed(json!({"execution": {"sandbox": mode}, "setup": [report("setup")], "gates": gates}));
        project.script("trespass", &trespasses(&project));
        project.script("T1", &format!("{}; echo x > x.txt", report("agent")));
        let server = project.serve();
        assert_eq!(server.get("status")["project"]["sandboxed"], mode == "auto");

        server.launch(json!({"goal": "Look around", "risk": "R2"}));

        for who in ["setup", "agent", "gate"] {
            assert_eq!(project.await_signal(who).replace('\n', " "), expected, "{who} with sandbox {mode}");
        }
        server.wait_on("T1", "review");
        assert_eq!(project.resolve(INTEGRATION) == project.resolve("main"), mode == "auto");
    }
}

#[test]
fn an_agent_cannot_approve_with_the_command_line() {
    let project = sandboxed(json!({}));
    let sdlc = format!("'{}' --data-dir '{}'", env!("CARGO_BIN_EXE_sdlc"), project.data.display());
    project.script(
        "T2",
        &format!(r#"signal said "$({sdlc} -C '{}' review T1 --approve 2>&1)""#, project.repo.display()),
    );
    let server = project.serve();
    server.wait_on(&server.launch(json!({"goal": "Risky", "risk": "R2"})), "review");

    server.run("Approve it");

    assert_mentions(&project.await_signal("said"), "is not a workspace");
    assert_eq!(server.detail("T1")["task"]["waitingOn"], "review");
}

#[test]
fn cargo_test_passes_as_a_gate_inside() {
    let cargo = std::path::Path::new(env!("CARGO"));
    let path = format!("{}:/usr/bin:/bin", cargo.parent().unwrap().display());
    let gates = json!([{"name": "test", "command": format!("PATH='{path}' cargo test --offline")}]);
    let project = sandboxed(json!({"gates": gates, "execution": {"sandbox": "require"}}));
    project.commit("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2024\"\n");
    project
        .commit("src/lib.rs", "#[test]\nfn has_a_note() { assert!(std::fs::exists(\"T1.txt\").unwrap()) }\n");
    let server = project.serve();

    server.wait_for(&server.run("Write a note"), "DONE");

    assert_mentions(&server.log("run=T1-1&file=test"), "1 passed");
}

#[test]
fn require_starts_nothing_without_bubblewrap_and_a_retry_works_with_it() {
    let project = Project::new();
    project.configure(json!({"execution": {"sandbox": "require"}}));
    let server = project.serve();

    let task = &server.wait_for(&server.run("Write a note"), "FAILED")["task"];
    assert_includes(task, json!({"attemptsUsed": 0, "work": null}));
    assert_mentions(text(&task["failure"]["detail"]), "bubblewrap");

    project.allow_tool("bwrap");
    server.act("retry", "T1");
    server.wait_for("T1", "DONE");
}

#[test]
fn a_sandboxed_tree_ends_with_a_killed_server_and_its_files_are_kept() {
    let project = sandboxed(json!({}));
    project.allow_tool("setsid");
    project.script("T1-1", "echo half > half.txt; (setsid await never &); signal working; await never");
    let server = project.serve();
    server.run("Write");
    project.await_signal("working");
    assert!(!project.processes().is_empty());

    server.stop("KILL");

    project.await_no_processes();
    project.serve().wait_for("T1", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt", "half.txt"]);
}

#[test]
fn a_writable_folder_is_made_if_it_is_missing() {
    let project = sandboxed(json!({}));
    project.script("T1", "echo x > ~/.ccache/object; echo x > note.txt");
    let server = project.serve();

    server.wait_for(&server.run("Compile"), "DONE");

    assert!(project.home.join(".ccache/object").exists());
}
