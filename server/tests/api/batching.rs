//! Changes that wait together are gated together, and bisection finds the one that breaks the rest.

use crate::harness::*;

const COUNT: usize = 32;

/// Accepts T2 onwards while the branch is held, then lets go. Returns once nothing is in flight.
/// `bad` passes alone, and fails beside T2.
fn accept_together<'a>(project: &'a Project, bad: Option<&str>) -> (Server<'a>, usize) {
    let clash = bad.map_or("false".to_owned(), |task| format!("[ -e T2.txt ] && [ -e {task}.txt ]"));
    let gates = json!([{"name": "check", "command": format!("echo >> ~/gates; ! {{ {clash}; }}")}]);
    project.configure(json!({"gates": gates, "execution": {"maxAttempts": 1}}));
    bad.inspect(|task| project.script(&format!("{task}-2"), "exit 1"));
    let server = project.serve();
    server.get("status");
    project.git(&["switch", INTEGRATION]);
    let steps: Vec<_> = (0..COUNT).map(|n| json!({"id": n.to_string(), "summary": "Write"})).collect();
    server.import(&json!({"steps": steps}));
    server.act("dispatch", "T2");
    server.wait_for("T2", "ACCEPTED");
    server.act_on_all("dispatch");
    server.wait_for_answer("status", json!({"totals": {"byState": {"ACCEPTED": COUNT}}}));
    std::fs::write(project.home.join("gates"), "").unwrap();

    project.git(&["switch", "main"]);
    server.wait_for_answer("status", json!({"totals": {"inFlight": 0}}));
    (server, std::fs::read(project.home.join("gates")).unwrap().len())
}

#[test]
fn thirty_two_changes_share_their_gate_runs_and_each_keeps_its_merge_and_tag() {
    let project = Project::new();

    let (server, gate_runs) = accept_together(&project, None);

    assert!(gate_runs <= 3, "{gate_runs}");
    let positions = project.git(&["rev-list", "--walk-reflogs", INTEGRATION]);
    let last = project.git(&["log", "-1", "--format=%(trailers:key=Sdlc-Task,valueonly)", INTEGRATION]);
    for id in (2..2 + COUNT).map(|n| format!("T{n}")) {
        let merge = project.resolve(&format!("sdlc/accepted/{id}"));
        let gate = match positions.contains(&merge) {
            true => json!({"status": "pass", "gatedWithBatch": null}),
            false => json!({"status": "skipped", "gatedWithBatch": last}),
        };
        let done = json!({"task": {"state": "DONE", "mergeCommit": merge}, "runs": [{"mergeGates": [gate]}]});
        assert_includes(&server.detail(&id), done);
        assert_eq!(project.git(&["diff", "--name-only", &format!("{merge}^1"), &merge]), format!("{id}.txt"));
    }
    assert_eq!(positions.lines().count(), 1 + gate_runs);
}

#[test]
fn one_bad_change_is_found_the_others_land_and_the_branch_is_never_red() {
    let project = Project::new();

    let (server, gate_runs) = accept_together(&project, Some("T21"));

    assert!(gate_runs <= 12, "{gate_runs}");
    assert_includes(&server.get("status")["totals"]["byState"], json!({"DONE": COUNT - 1, "FAILED": 1}));
    assert_eq!(server.detail("T21")["runs"][0]["failure"]["code"], "MERGE_GATE_FAILED");
    for position in project.git(&["rev-list", "--walk-reflogs", INTEGRATION]).lines() {
        assert!(!project.files(position).contains(&"T21.txt".to_owned()));
    }
}

#[test]
fn cancelling_one_change_of_a_batch_keeps_it_out_and_lets_the_rest_land() {
    let project = Project::new();
    project.gate("if [ -e T1.txt ] && [ -e T2.txt ]; then signal together; await never; fi");
    let server = project.serve();
    server.get("status");
    project.git(&["switch", INTEGRATION]);
    for goal in ["First", "Second", "Third"] {
        server.wait_for(&server.run(goal), "ACCEPTED");
    }
    project.git(&["switch", "main"]);
    project.await_signal("together");

    server.act("cancel", "T2");

    server.wait_for("T3", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T1.txt", "T3.txt"]);
}
