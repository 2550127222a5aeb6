//! What follows a failed attempt: a repair, a wait, or a question for a person.

use crate::harness::*;

fn with_one_attempt() -> Project {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 1}}));
    project
}

#[test]
fn a_failing_gate_leads_to_a_repair_whose_prompt_holds_the_failure() {
    let project = Project::new();
    project.script("T1-1", "echo kept > first.txt; echo BROKEN total > sum.txt");
    project.script("T1-2", "echo mended > sum.txt");
    let server = project.serve();
    server.run("Add the sum");

    let failed = json!({"attempt": 1, "gates": [{"status": "fail"}], "failure": {"code": "GATE_FAILED"}});
    let repaired = json!({"attempt": 2, "gates": [{"status": "pass"}]});
    assert_includes(
        &server.wait_for("T1", "DONE"),
        json!({"task": {"failure": null}, "runs": [failed, repaired]}),
    );
    assert_mentions(&server.prompt("T1-2"), "sum.txt:BROKEN total");
    assert_mentions(&server.log("run=T1-1&file=check"), "sum.txt:BROKEN total");
    assert_eq!(project.files(INTEGRATION), ["README.md", "first.txt", "sum.txt"]);
}

#[test]
fn the_same_failure_twice_escalates_and_the_answer_reaches_the_agent() {
    let project = Project::new();
    project.script("T1", "echo BROKEN > sum.txt");
    project.script("T1-3", "echo mended > sum.txt");
    let server = project.serve();
    server.run("Add the sum");

    let escalation = server.wait_for_escalation("T1", "repeated_failure");
    assert_includes(&server.detail("T1"), json!({"task": {"state": "ESCALATED"}, "runs": [{}, {}]}));
    assert_includes(&server.next_action(), json!({"kind": "decide", "escalationId": escalation["id"]}));
    let (id, note) = (&escalation["id"], "Carry the one");
    let answer =
        |choice: &str| json!({"action": "decide", "escalationId": id, "disposition": choice, "note": note});
    server.refused_post("action", answer("finish")).is(400, "BAD_REQUEST", "retry, replan, cancel");
    server.post("action", answer("retry"));

    server.wait_for("T1", "DONE");
    assert_mentions(&server.prompt("T1-3"), "Carry the one");
    server.refused_post("action", answer("retry")).is(409, "REFUSED", "already settled");
}

#[test]
fn a_task_that_runs_out_of_attempts_blocks_its_dependents_until_it_is_retried() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxAttempts": 2}}));
    project.script("a", r#"echo partial > a.txt; echo "crash in $SDLC_RUN_ID" >&2; exit 3"#);
    project.script("T2-3", "true");
    let server = project.serve();
    server.import(&plan(&[("a", &[]), ("b", &["a"])]));
    server.act_on_all("dispatch");

    let failure = json!({"code": "AGENT_FAILED", "evidence": "crash in T2-2"});
    let expected =
        json!({"task": {"failure": failure}, "runs": [{"status": "failed"}, {"status": "failed"}]});
    assert_includes(&server.wait_for("T2", "FAILED"), expected);
    assert_eq!(server.detail("T3")["task"]["state"], "BLOCKED");

    let next = server.next_action();
    assert_eq!(next["kind"], "retry");
    server.post("action", next["action"].clone());
    server.wait_for("T1", "DONE");
    assert_eq!(project.show(INTEGRATION, "a.txt"), "partial");
}

#[test]
fn an_agent_that_neither_changes_nor_says_anything_fails() {
    let project = with_one_attempt();
    project.script("T1", ":");
    let server = project.serve();
    server.run("Do nothing");

    assert_eq!(server.wait_for("T1", "FAILED")["task"]["failure"]["code"], "NO_CHANGES");
}

#[test]
fn leaving_the_given_paths_fails_until_the_stray_file_is_gone() {
    let project = Project::new();
    project.script("T1-1", "mkdir docs; echo in > docs/in.md; echo out > out.md");
    project.script("T1-2", "rm out.md");
    let server = project.serve();
    server.launch(json!({"goal": "Write docs", "paths": ["docs/**"]}));

    assert_eq!(server.wait_for("T1", "DONE")["runs"][0]["failure"]["code"], "SCOPE_VIOLATION");
    assert_mentions(&server.prompt("T1-2"), "it touches out.md");
    assert_eq!(project.files(INTEGRATION), ["README.md", "docs/in.md"]);
}

#[test]
fn a_gate_that_hangs_or_is_killed_fails() {
    let project = Project::new();
    let gates = json!([
        {"name": "dies", "command": "[ ! -e T1.txt ] || kill -KILL $$"},
        {"name": "hangs", "command": "[ ! -e T2.txt ] || await never", "timeoutSeconds": 8},
    ]);
    project.configure(json!({"gates": gates, "execution": {"maxAttempts": 1}}));
    let server = project.serve();
    server.run("Kill a gate");
    server.run("Hang a gate");

    for (id, statuses, cause) in
        [("T1", ["fail", "skipped"], "signal 9"), ("T2", ["pass", "fail"], "timed out")]
    {
        let detail = server.wait_for(id, "FAILED");
        assert_eq!(each(&detail["runs"][0]["gates"], "status"), statuses);
        assert_eq!(detail["task"]["failure"]["code"], "GATE_FAILED");
        assert_mentions(text(&detail["task"]["failure"]["detail"]), cause);
    }
}

#[test]
fn an_agent_that_says_try_later_waits_and_is_charged_no_attempt() {
    let project = with_one_attempt();
    project.script("T1", "echo half > half.txt; exit 75");
    let server = project.serve();
    server.run("Hit a limit");

    let task = json!({"state": "READY", "attemptsUsed": 0, "failure": null});
    assert_includes(
        &server.wait_on("T1", "rate_limit"),
        json!({"task": task, "runs": [{"status": "interrupted"}]}),
    );
    assert_mentions(text(&server.next_action()["detail"]), "usage limit");
    assert_eq!(project.show("sdlc/task/T1", "half.txt"), "half");
}

#[test]
fn a_missing_agent_program_burns_no_attempt() {
    let project = Project::new();
    project.configure(json!({"tiers": {"base": "codex"}}));
    let server = project.serve();
    server.run("Write a note");

    let task = json!({"failure": {"code": "AGENT_UNAVAILABLE"}, "attemptsUsed": 0});
    assert_includes(&server.wait_for("T1", "FAILED"), json!({"task": task, "runs": [{}]}));
    assert_mentions(text(&server.next_action()["detail"]), "npm install -g @agentclientprotocol/codex-acp");
}

#[test]
fn a_red_base_can_be_fixed_first() {
    let project = Project::new();
    project.commit("old.txt", "BROKEN long ago\n");
    project.script("T2", "echo mended > old.txt");
    let server = project.serve();
    server.run("Write a note");

    let escalation = server.wait_for_escalation("T1", "red_base");
    assert_eq!(server.detail("T1")["task"]["attemptsUsed"], 0);
    server.decide(&escalation, "fix_base");

    assert_eq!(server.wait_for("T1", "DONE")["task"]["dependsOn"], json!(["T2"]));
    assert_mentions(&server.prompt("T2-1"), "BROKEN long ago");
    assert_eq!(project.show(INTEGRATION, "old.txt"), "mended");
}

#[test]
fn the_gate_of_a_red_base_can_be_disabled() {
    let project = Project::new();
    let gates = json!([{"name": "lint", "command": "exit 1"}, {"name": "test", "command": "exit 0"}]);
    project.configure(json!({"gates": gates}));
    let server = project.serve();
    server.run("Write a note");

    server.decide(&server.wait_for_escalation("T1", "red_base"), "disable_gate");

    server.wait_for("T1", "DONE");
    assert_eq!(each(&server.get("config")["config"]["gates"], "name"), ["test"]);
}
