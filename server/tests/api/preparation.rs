//! What agents, setup commands and gates find when they start: files and environment.

use crate::harness::*;

#[test]
fn agents_and_gates_see_only_the_variables_that_are_allowed_for_them() {
    let project = Project::new();
    let agent = json!({"command": ["scripted-agent"], "env": {"MODE": "ci"}, "passEnv": ["AGENT_KEY"]});
    project.configure(json!({
        "agents": {"scripted": agent},
        "setup": [r#"signal setup "$(env)""#],
        "gates": [{"name": "check", "command": r#"signal gate "$(env)""#}],
        "execution": {"passEnv": ["TEST_DATABASE"]},
    }));
    project.script("T1", r#"signal agent "$(env)"; echo x > x.txt"#);
    let names = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GITHUB_TOKEN", "PORT", "AGENT_KEY", "TEST_DATABASE"];
    let server = project.serve_with(&names.map(|name| (name, "dummy-value")));

    server.wait_for(&server.run("Look around"), "DONE");

    for (who, allowed) in [("agent", "AGENT_KEY"), ("setup", "TEST_DATABASE"), ("gate", "TEST_DATABASE")] {
        let seen = project.await_signal(who);
        let inherited: Vec<_> = seen.lines().filter_map(|line| line.strip_suffix("=dummy-value")).collect();
        assert_eq!(inherited, [allowed], "{who}");
        assert_eq!(seen.contains("MODE=ci"), who == "agent");
        assert!(!seen.contains(&server.token) && !seen.contains("SDLC_DATA_DIR"), "{who}");
    }
}

#[test]
fn copied_files_and_setup_reach_agent_and_gate_but_not_the_commit() {
    let project = Project::new();
    project.write("conf/.env", "SECRET=dummy\n");
    project.configure(json!({
        "copyFiles": ["conf/.env"],
        "setup": ["cat conf/.env > generated"],
        "gates": [{"name": "check", "command": "grep SECRET generated"}],
    }));
    project.script("T1", "grep -c SECRET generated > seen.txt; echo MORE=1 >> conf/.env");
    let server = project.serve();

    server.wait_for(&server.run("Use the settings"), "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "seen.txt"]);
    assert_eq!(project.read("conf/.env"), "SECRET=dummy\n");
}

#[test]
fn globs_and_folders_are_copied() {
    let project = Project::new();
    project.commit(".env.example", "tracked ");
    for file in [".env", ".env.test", "local/deep/key", "web/.env", "node_modules/x/.env", "other"] {
        project.write(file, &format!("{file} "));
    }
    project.write(".env.example", "edited ");
    project.configure(json!({"copyFiles": [".env*", "local", "**/.env", "*.absent"]}));
    project
        .script("T1", "cat .env* local/deep/key web/.env > seen.txt; [ ! -e other ]; [ ! -e node_modules ]");
    let server = project.serve();

    server.wait_for(&server.run("Use them"), "DONE");

    assert_eq!(project.show(INTEGRATION, "seen.txt"), ".env tracked .env.test local/deep/key web/.env");
    assert_eq!(project.files(INTEGRATION), [".env.example", "README.md", "seen.txt"]);
}

#[test]
fn no_agent_starts_when_setup_or_a_copy_fails() {
    let project = Project::new();
    project.script("any", "signal started; echo x > x.txt");
    let server = project.serve();

    for (settings, cause) in [
        (json!({"setup": ["echo no registry; exit 4"]}), "no registry"),
        (json!({"copyFiles": [".env"]}), "Cannot copy .env"),
    ] {
        project.configure(settings);
        let task = &server.wait_for(&server.run("Write a note"), "FAILED")["task"];
        assert_includes(task, json!({"failure": {"code": "SETUP_FAILED"}, "attemptsUsed": 0}));
        assert_mentions(text(&task["failure"]["evidence"]), cause);
    }
    assert!(!project.has_signal("started"));

    project.write(".env", "");
    server.act("retry", "T2");
    server.wait_for("T2", "DONE");
}

#[test]
fn a_task_cancelled_during_setup_starts_no_agent() {
    let project = Project::new();
    project.configure(json!({"setup": ["signal preparing; await never"]}));
    project.script("any", "signal started");
    let server = project.serve();
    server.run("Write a note");
    project.await_signal("preparing");

    server.act("cancel", "T1");

    server.wait_for_detail("T1", json!({"runs": [{"status": "cancelled", "commit": null}]}));
    assert!(!project.has_signal("started"));
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_change_that_breaks_setup_can_be_repaired() {
    let project = Project::new();
    project.configure(json!({"setup": ["! grep -s nonsense needs.txt", "echo x > installed"]}));
    project.script("T1-1", "echo nonsense > needs.txt");
    project.script("T1-2", "cat installed; grep nonsense needs.txt; echo sense > needs.txt");
    let server = project.serve();

    server.wait_for(&server.run("Add a dependency"), "DONE");
    assert_mentions(&server.prompt("T1-2"), "nonsense");
    assert_eq!(project.show(INTEGRATION, "needs.txt"), "sense");
    assert_eq!(project.files(INTEGRATION), ["README.md", "needs.txt"]);
    assert!(project.refs("refs/sdlc/saved").is_empty());
}

#[test]
fn the_secrets_that_a_run_was_given_are_masked_wherever_its_output_goes() {
    let project = Project::new();
    project.write(".env", "API_KEY=dummy-from-the-file\n");
    let print = r#"echo "$AGENT_KEY $GATE_KEY $SDLC_RUN_TOKEN"; cat .env"#;
    project.configure(json!({
        "agents": {"scripted": {"command": ["scripted-agent"], "passEnv": ["AGENT_KEY"]}},
        "copyFiles": [".env"],
        "gates": [{"name": "check", "command": format!("{print}; [ ! -e T1.txt ]")}],
        "execution": {"passEnv": ["GATE_KEY"], "maxAttempts": 1},
    }));
    project.script("T1", &format!("{print}; echo x > T1.txt"));
    let server =
        project.serve_with(&[("AGENT_KEY", "dummy-for-the-agent"), ("GATE_KEY", "dummy-for-the-gate")]);

    let detail = server.wait_for(&server.run("Print them"), "FAILED");

    assert_eq!(server.log("run=T1-1"), "[hidden]  [hidden]\nAPI_KEY=[hidden]\n");
    assert_eq!(server.log("run=T1-1&file=check"), " [hidden] \nAPI_KEY=[hidden]\n");
    assert!(!detail.to_string().contains("dummy-"));
}

#[test]
fn a_copied_file_stays_out_of_the_commit_when_it_is_moved_or_oddly_spelt() {
    let project = Project::new();
    project.write("conf/local.conf", "password=moved\n");
    project.write("keys/local.conf", "password=in place\n");
    project.write("conf/empty", "");
    project.configure(json!({"copyFiles": ["conf/local.conf", "keys//local.conf", "conf/empty"]}));
    project.script("T1", "rm conf/empty; mv conf config; : > config/shared.md");
    let server = project.serve();

    server.wait_for_detail(&server.run("Rename"), json!({"runs": [{"status": "completed"}]}));

    assert_eq!(project.files("refs/sdlc/runs/T1-1"), ["README.md", "config/shared.md"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_checkout_that_hangs_does_not_hold_up_a_stop() {
    let project = Project::new();
    project.commit(".gitattributes", "README.md filter=large\n");
    project.git(&["config", "filter.large.smudge", "signal fetching; await never"]);
    let server = project.serve();
    server.run("Write a note");
    project.await_signal("fetching");

    server.stop("TERM").exits(0);

    project.await_no_processes();
    project.git(&["config", "--unset", "filter.large.smudge"]);
    assert_eq!(project.serve().wait_for("T1", "DONE")["task"]["failure"], json!(null));
}
