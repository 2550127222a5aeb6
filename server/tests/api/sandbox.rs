//! What an agent, setup and gates can reach inside bubblewrap and under Landlock, shown on scratch files.

use crate::harness::*;

fn sandboxed(settings: Value) -> Project {
    Sandbox::Bubblewrap.project(settings)
}

/// Each is a name and a command that succeeds only outside the sandbox.
fn trespasses(project: &Project) -> String {
    let (repo, data) = (project.repo.display(), project.data.display());
    for secret in [".ssh/id", ".aws/credentials", ".config/gh/hosts.yml"] {
        project.write(project.home.join(secret).to_str().unwrap(), "a scratch key");
    }
    format!(
        r#"try() {{ name=$1; shift; if ("$@") >/dev/null 2>&1; then echo "$name"; fi; }}
        try token cat '{data}/token'
        try database cat '{data}/sdlc.db'
        try address cat '{data}/server.json'
        try ssh cat ~/.ssh/id
        try aws cat ~/.aws/credentials
        try gh cat ~/.config/gh/hosts.yml
        try checkout sh -c "echo x >> '{repo}/README.md'"
        try config sh -c "echo >> '{repo}/.sdlc/config.yml'"
        try home sh -c 'echo x > ~/planted'
        try branch git -C '{repo}' update-ref refs/heads/sdlc/planted HEAD
        try integration git -C '{repo}' update-ref {INTEGRATION_REF} "$(git -C '{repo}' commit-tree -p HEAD -m Mine 'HEAD^{{tree}}')"
        echo tried"#
    )
}

const INTEGRATION_REF: &str = "refs/heads/sdlc/integration";

#[test]
fn the_same_trespasses_succeed_without_the_sandbox_and_fail_within_it() {
    let everything = "token database address ssh aws gh checkout config home branch integration tried";
    for sandbox in Sandbox::all() {
        let is_on = sandbox != Sandbox::Off;
        let expected = if is_on { "tried" } else { everything };
        let report = |who: &str| format!(r#"signal {who} "$(sh ~/scripts/trespass)""#);
        let gates = json!([{"name": "check", "command": report("gate")}]);
        let project = sandbox.project(json!({"setup": [report("setup")], "gates": gates}));
        project.script("trespass", &trespasses(&project));
        project.script("T1", &format!("{}; echo x > x.txt", report("agent")));
        let server = project.serve();
        assert_eq!(server.get("status")["project"]["sandboxed"], is_on);

        server.launch(json!({"goal": "Look around", "risk": "R2"}));

        for who in ["setup", "agent", "gate"] {
            assert_eq!(project.await_signal(who).replace('\n', " "), expected, "{who} in {sandbox:?}");
        }
        server.wait_on("T1", "review");
        assert_eq!(project.resolve(INTEGRATION) == project.resolve("main"), is_on);
    }
}

#[test]
fn an_agent_cannot_approve_with_the_command_line() {
    let project = sandboxed(json!({}));
    // The sandbox hides a target folder that is among the temporary files.
    std::fs::copy(env!("CARGO_BIN_EXE_sdlc"), project.home.join("scripts/sdlc")).unwrap();
    let sdlc = format!("~/scripts/sdlc --data-dir '{}'", project.data.display());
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
    let project = sandboxed(json!({"gates": gates}));
    project.commit("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2024\"\n");
    project
        .commit("src/lib.rs", "#[test]\nfn has_a_note() { assert!(std::fs::exists(\"T1.txt\").unwrap()) }\n");
    let server = project.serve();

    server.wait_for(&server.run("Write a note"), "DONE");

    assert_mentions(&server.log("run=T1-1&file=test"), "1 passed");
}

#[test]
fn a_bubblewrap_that_confines_nothing_or_that_apparmor_blocks_gives_way_to_landlock() {
    let run_unconfined = r#"while [ "$1" != -- ]; do shift; done; shift; exec "$@""#;
    let blocked = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1";
    for (bwrap, cause) in
        [(run_unconfined, "a write that it had to refuse"), (blocked, "/etc/apparmor.d/bwrap")]
    {
        let project = Sandbox::BuiltIn.project(json!({}));
        project.install("bwrap", bwrap);
        project.script("T1", "! (echo > ~/planted); echo x > x.txt");
        let server = project.serve();

        server.wait_for(&server.run("Write a note"), "DONE");

        assert!(!project.home.join("planted").exists());
        let said = project.sdlc(&["doctor"]).exits(0).stdout;
        assert_mentions(&said, "Landlock works");
        assert_mentions(&said, cause);
    }
}

#[test]
fn each_job_has_its_own_tmp_and_the_machines_sockets_there_are_out_of_reach() {
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    let socket = folder.path().join("agent.sock");
    let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    let mark = folder.path().with_extension("mark");
    let (socket, mark) = (socket.display(), mark.display());
    let gates = json!([
        {"name": "first", "command": format!("[ ! -e {socket} ] && [ ! -e {mark} ] && echo > {mark}")},
        {"name": "second", "command": format!("[ -e {mark} ]")},
    ]);
    let project = sandboxed(json!({"gates": gates}));
    project.script("any", &format!("[ ! -e {socket} ]; echo > {mark}; echo x > $SDLC_TASK_ID.txt"));
    let server = project.serve();

    for goal in ["First", "Second"] {
        server.wait_for(&server.run(goal), "DONE");
    }

    assert!(!folder.path().with_extension("mark").exists());
}

#[test]
fn a_credential_folder_is_shown_to_a_command_that_is_given_its_variables_or_to_all_by_a_setting() {
    for sandbox in Sandbox::real() {
        let read =
            |who: &str| format!(r#"signal {who} "$(cat ~/.aws/key ~/.kube/key ~/.codex/key ~/.netrc || :)""#);
        let project = sandbox.project(json!({
            "agents": {"scripted": {"command": ["scripted-agent"], "passEnv": ["AWS_PROFILE"]}},
            "gates": [{"name": "check", "command": read("gate")}],
            "execution": {"sandboxReadable": ["~/.kube"]},
        }));
        for file in [".aws/key", ".kube/key", ".codex/key", ".netrc"] {
            project.write(project.home.join(file).to_str().unwrap(), file);
        }
        project.script("T1", &format!("{}; echo x > x.txt", read("agent")));
        let server = project.serve_with(&[("AWS_PROFILE", "work")]);

        server.run("Look around");

        assert_eq!(project.await_signal("agent"), ".aws/key.kube/key.codex/key", "{sandbox:?}");
        assert_eq!(project.await_signal("gate"), ".kube/key.netrc", "{sandbox:?}");
    }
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
