//! Nothing that an agent or a gate starts outlives it.

use crate::harness::*;

/// Leaves a process behind that has its own session, has no parent, and ignores SIGTERM.
const DAEMON: &str = r#"(setsid sh -c 'trap "" TERM; signal daemon $$; await never' &); await daemon"#;

fn with_daemon(then: &str) -> Project {
    let project = Project::new();
    project.allow_tool("setsid");
    project.script("T1-1", &format!("echo half > half.txt; {DAEMON}; {then}"));
    project
}

#[test]
fn a_background_server_is_gone_when_its_agent_finishes() {
    let project = with_daemon("true");
    let server = project.serve();

    server.wait_for(&server.run("Start a server"), "DONE");
    assert!(!is_running(&project.await_signal("daemon")));
}

#[test]
fn a_background_server_is_gone_after_a_cancel_and_the_work_is_kept() {
    let project = with_daemon("await never");
    let server = project.serve();
    server.run("Start a server");
    let daemon = project.await_signal("daemon");
    assert!(is_running(&daemon));

    assert_includes(&server.act("cancel", "T1"), json!({"changed": [{"id": "T1", "state": "CANCELLED"}]}));

    server.wait_for_detail("T1", json!({"runs": [{"status": "cancelled"}]}));
    assert!(!is_running(&daemon));
    assert_eq!(project.show("refs/sdlc/runs/T1-1", "half.txt"), "half");
    assert_eq!(project.files(INTEGRATION), ["README.md"]);
}

#[test]
fn a_background_server_is_gone_after_a_timeout_and_the_work_is_kept() {
    let project = with_daemon("await never");
    project.configure(json!({"execution": {"runTimeoutSeconds": 10, "maxAttempts": 1}}));
    let server = project.serve();
    server.run("Start a server");

    assert_eq!(server.wait_for("T1", "FAILED")["task"]["failure"]["code"], "TIMEOUT");
    assert!(!is_running(&project.await_signal("daemon")));
    assert_eq!(project.show("sdlc/task/T1", "half.txt"), "half");
}

#[test]
fn cancelling_stops_a_gate_and_what_it_started() {
    let project = Project::new();
    project.allow_tool("setsid");
    project.gate(&format!("{DAEMON}; await never"));
    let server = project.serve();
    server.run("Write a note");
    let daemon = project.await_signal("daemon");

    server.act("cancel", "T1");

    wait_until("the daemon to end", || if is_running(&daemon) { Err(daemon.clone()) } else { Ok(()) });
    assert_eq!(server.detail("T1")["task"]["state"], "CANCELLED");
}

#[test]
fn a_killed_server_leaves_no_process_and_the_next_one_goes_on_from_the_saved_files() {
    let project = with_daemon("signal agent $$ ; signal supervisor $PPID; await never");
    project.script("T1-2", "cat half.txt > whole.txt");
    let server = project.serve();
    server.run("Write in two halves");
    let processes = ["daemon", "agent", "supervisor"].map(|name| project.await_signal(name));

    server.stop("KILL");
    for pid in processes {
        wait_until("a process to end", || if is_running(&pid) { Err(pid.clone()) } else { Ok(()) });
    }

    let detail = project.serve().wait_for("T1", "DONE");
    assert_includes(
        &detail["runs"],
        json!([{"status": "interrupted"}, {"status": "completed", "attempt": 1}]),
    );
    assert_eq!(project.show(text(&detail["runs"][0]["commit"]), "half.txt"), "half");
    assert_eq!(project.show(INTEGRATION, "whole.txt"), "half");
}

#[test]
fn sigterm_stops_the_agents_and_saves_their_work_before_the_server_ends() {
    let project = with_daemon("await never");
    let server = project.serve();
    server.run("Write in two halves");
    let daemon = project.await_signal("daemon");

    server.stop("TERM").exits(0);

    assert!(!is_running(&daemon));
    assert!(!project.data.join("server.json").exists());
    assert_eq!(project.show("sdlc/task/T1", "half.txt"), "half");
    let stopped = json!({"task": {"state": "READY", "attemptsUsed": 0}, "runs": [{"status": "interrupted"}]});
    assert_includes(&project.sdlc(&["show", "T1", "--json"]).json(), stopped);
    project.serve().wait_for("T1", "DONE");
}
