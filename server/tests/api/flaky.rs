//! Gates that fail and then pass on the same tree.

use crate::harness::*;

/// Fails those of its runs whose numbers, counted from 1, match the shell pattern `failing`.
fn gate_that_fails(failing: &str) -> String {
    format!(
        r#"n=1; until mkdir ~/try-$n 2>/dev/null; do n=$((n + 1)); done; echo "try $n"; case $n in {failing}) exit 1;; esac"#
    )
}

fn with_flakes(failing: &str) -> Project {
    let project = Project::new();
    project.gate(&gate_that_fails(failing));
    project
}

/// Accepts T1 to T`count` while the branch is held, so that they merge as one batch.
fn accept_together(project: &Project, server: &Server, count: usize) {
    server.get("status");
    project.git(&["switch", INTEGRATION]);
    (0..count).for_each(|_| drop(server.wait_for(&server.run("Write"), "ACCEPTED")));
    project.git(&["switch", "main"]);
}

#[test]
fn a_pass_on_a_rerun_is_flaky_with_both_logs_and_only_the_first_such_change_is_r2() {
    let project = with_flakes("1|3");
    let server = project.serve();

    let first = server.wait_on(&server.run("Write"), "review");
    assert_includes(
        &first,
        json!({"task": {"risk": "R2"}, "runs": [{"gates": [{"status": "pass", "flaky": true}]}]}),
    );
    assert_eq!(first["task"]["riskReasons"][0], "The check gate first flaked with this change");
    let earlier = text(&first["runs"][0]["gates"][0]["earlierLogs"][0]);
    assert_mentions(&server.log(&format!("run=T1-1&file={earlier}")), "try 1");
    assert_mentions(&server.log("run=T1-1&file=check"), "try 2");

    assert_includes(
        &server.wait_for(&server.run("Write"), "DONE")["runs"],
        json!([{"gates": [{"flaky": true}]}]),
    );
    let listed = json!([{"gate": "check", "count": 2, "firstTask": "T1"}]);
    assert_includes(&server.get("flow")["project"]["flakyGates"], listed);
}

#[test]
fn a_run_that_waited_for_its_slot_knows_of_a_flake_seen_meanwhile() {
    let project = Project::new();
    let gate =
        json!({"name": "check", "command": format!("signal gating; await go; {}", gate_that_fails("1|3|4"))});
    project.configure(json!({"gates": [gate], "execution": {"maxParallelGates": 1}}));
    let server = project.serve_with(&[("SDLC_LOG", "engine=debug")]);
    server.run("Write");
    project.await_signal("gating");
    let second = server.run("Write");
    server.await_gate_jobs(2);

    project.signal("go");

    assert_eq!(items(&server.wait_for(&second, "DONE")["runs"]).len(), 1);
}

#[test]
fn retries_says_how_often_a_gate_runs_again() {
    for (retries, agent_runs) in [(0, 2), (1, 1)] {
        let project = Project::new();
        let gate = json!({"name": "check", "command": gate_that_fails("1"), "retries": retries});
        project.configure(json!({"gates": [gate], "review": {"autoAcceptUpTo": "R2"}}));
        let server = project.serve();

        assert_eq!(items(&server.wait_for(&server.run("Write"), "DONE")["runs"]).len(), agent_runs);
    }
}

#[test]
fn a_gate_that_passes_only_on_what_its_first_try_wrote_has_failed() {
    let project = Project::new();
    project.configure(json!({
        "gates": [{"name": "check", "command": "[ ! -e T1.txt ] || [ -e T1.snap ] || { sleep 0.05; : > T1.snap; exit 1; }"}],
        "execution": {"maxAttempts": 1},
    }));
    let server = project.serve();

    assert_eq!(server.wait_for(&server.run("Write"), "FAILED")["task"]["failure"]["code"], "GATE_FAILED");
}

#[test]
fn a_flake_is_not_blamed_on_the_base() {
    let project = Project::new();
    project.configure(json!({"gates": [{"name": "check", "command": gate_that_fails("1|2")}], "execution": {"checkBase": true}}));
    let server = project.serve();

    assert_includes(&server.wait_for(&server.run("Write"), "DONE"), json!({"escalations": [], "runs": [{}]}));
    assert_includes(&server.get("status")["project"]["flakyGates"], json!([{"firstTask": null}]));
}

#[test]
fn a_flake_during_bisection_sends_back_no_change() {
    // The first four runs are the changes' own. Then the batch fails, and so does its first half, twice.
    let project = with_flakes("5|6|7");
    let server = project.serve();
    accept_together(&project, &server, 4);

    for id in ["T1", "T2", "T3", "T4"] {
        assert_includes(&server.wait_for(id, "DONE")["runs"], json!([{"failure": null}]));
    }
    let gate = &server.detail("T2")["runs"][0]["mergeGates"][0];
    assert_includes(
        gate,
        json!({"status": "pass", "flaky": true, "earlierLogs": ["merge-1.log", "merge-again-1-try-1.log"]}),
    );
}

#[test]
fn fifty_good_tasks_need_fifty_agent_runs_with_a_gate_that_fails_a_fifth_of_the_time() {
    let project = Project::new();
    // In pairs, so that one rerun is not enough.
    let gate = json!({"name": "check", "command": gate_that_fails("2|*7|*8")});
    project.configure(json!({"gates": [gate], "review": {"autoAcceptUpTo": "R2"}}));
    let server = project.serve();
    server.import(
        &json!({"steps": Vec::from_iter((0..50).map(|n| json!({"id": n.to_string(), "summary": "Write"})))}),
    );
    server.act_on_all("dispatch");

    server.wait_for("T1", "DONE");
    assert_eq!(server.get("status")["totals"]["spend"]["runs"], 50);
}
