//! The machine around a night's work: its disk, its sleep, and its service manager.

use crate::harness::*;

/// The data directory, with the worktrees, is a 16 MB file system in a mount namespace of the server's own.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_pauses_work_spends_no_attempt_and_clears_by_itself() {
    let project = Project::new();
    ["unshare", "mount"].iter().for_each(|tool| project.allow_tool(tool));
    project.configure(json!({"execution": {"maxParallelWorkers": 2, "maxAttempts": 1}}));
    project.script("T2-1", "echo half > half.txt; signal talking; await full; seq 100000");
    project.script("T3-1", "echo part > part.txt; signal writing; await full; seq 100000 > big.txt");
    project.script("T3", "rm -f big.txt; echo rest > rest.txt");
    std::fs::create_dir(&project.data).unwrap();
    let mount = r#"mount -t tmpfs -o size=16m none "$SDLC_DATA_DIR" && exec "$@""#;
    let server = project.serve_within(&["unshare", "-rm", "sh", "-c", mount, "sh"]);
    server.run_plan(&plan(&[("a", &[]), ("b", &[]), ("c", &[]), ("d", &[])]));
    ["talking", "writing"].iter().for_each(|name| drop(project.await_signal(name)));
    let filler = server.data.join("filler");

    assert!(std::fs::write(&filler, vec![0; 16 << 20]).is_err());
    server.refused_post("tasks.run", json!({"goal": "More"})).is(500, "INTERNAL", "disk is full");
    project.signal("full");
    server.wait_for_answer("status", json!({"nextAction": {"title": "The disk is full"}}));
    wait_until("both agents to end", || {
        match project.processes().iter().any(|line| line.contains("scripts/T")) {
            true => Err(String::new()),
            false => Ok(()),
        }
    });
    std::fs::remove_file(filler).unwrap();

    server.wait_for("T1", "DONE");
    assert_eq!(project.show(INTEGRATION, "half.txt") + &project.show(INTEGRATION, "part.txt"), "halfpart");
    for id in ["T2", "T3", "T4", "T5"] {
        assert_eq!(server.detail(id)["task"]["attemptsUsed"], 0);
    }
}

#[test]
fn a_gate_that_ran_out_of_space_and_freed_it_again_runs_later_with_no_repair() {
    let project = Project::new();
    let gate = "[ -e ~/signals/once ] || { signal once; echo 'cp: No space left on device'; exit 1; }";
    project.configure(json!({"gates": [{"name": "check", "command": gate, "retries": 0}]}));
    let server = project.serve();

    let detail = server.wait_for(&server.run("Write"), "DONE");

    assert_includes(&detail, json!({"task": {"attemptsUsed": 0}, "runs": [{"failure": null}]}));
}

#[test]
fn a_sleep_longer_than_a_gates_time_limit_does_not_fail_it() {
    let project = Project::new();
    let gate =
        json!({"name": "check", "command": "signal gating; await woken", "timeoutSeconds": 5, "retries": 0});
    project.configure(json!({"gates": [gate]}));
    let server = project.serve();
    server.run("Write");
    project.await_signal("gating");

    let sleep = format!("kill -STOP {0}; sleep 6; kill -CONT {0}; sleep 0.5", server.info["pid"]);
    assert!(project.command("sh").args(["-c", &sleep]).status().unwrap().success());
    project.signal("woken");

    assert_includes(&server.wait_for("T1", "DONE")["runs"], json!([{"failure": null}]));
}

#[test]
fn the_machine_is_kept_awake_only_while_work_runs() {
    let project = Project::new();
    for name in ["systemd-inhibit", "caffeinate"] {
        project.install(name, "signal awake; cat; signal released");
    }
    project.script("T1", "await go; echo x > x.txt");
    let server = project.serve();
    server.get("status");
    assert!(!project.has_signal("awake"));

    server.run("Write");
    project.await_signal("awake");
    assert!(!project.has_signal("released"));
    project.signal("go");

    project.await_signal("released");
}

#[cfg(target_os = "linux")]
#[test]
fn the_service_is_a_user_unit_that_outlasts_a_logout_and_holds_no_key() {
    let project = Project::new();
    let unit = project.home.join(".config/systemd/user/sdlc.service");
    assert_mentions(&project.sdlc(&["service", "install"]).exits(1).stderr, "your own supervisor");
    assert!(!unit.exists());
    for name in ["systemctl", "loginctl"] {
        project.install(name, r#"echo "$*" >> ~/told"#);
    }
    project.sdlc(&["service", "install", "--", "--prot", "1"]).exits(1);

    let mut install = project.sdlc_command(&["service", "install", "--", "--port", "4000"]);
    assert!(install.env("GITHUB_TOKEN", "dummy-token").output().unwrap().status.success());

    let written = std::fs::read_to_string(&unit).unwrap();
    assert_mentions(
        &written,
        &format!(r#""serve" "--no-open" "--data-dir" {:?} "--port" "4000""#, project.data),
    );
    assert!(!written.contains("dummy-token"));
    project.sdlc(&["service", "uninstall"]).exits(0);
    assert!(!unit.exists());
    let told = std::fs::read_to_string(project.home.join("told")).unwrap();
    ["--user enable sdlc.service", "enable-linger", "disable --now"]
        .iter()
        .for_each(|it| assert_mentions(&told, it));
}
