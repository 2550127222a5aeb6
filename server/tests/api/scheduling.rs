//! Slots, path locks, pausing, and tasks with steps.

use crate::harness::*;

const HOLD: &str = r#"signal $SDLC_TASK_ID; await go; echo x > "$SDLC_TASK_ID.txt""#;

#[test]
fn the_longest_chain_takes_the_only_slot() {
    let project = Project::new();
    project.configure(json!({"execution": {"maxParallelWorkers": 1}}));
    project.script("any", HOLD);
    let server = project.serve();
    server.import(&plan(&[("alone", &[]), ("head", &[]), ("tail", &["head"])]));
    server.act_on_all("dispatch");

    server.wait_on("T2", "slot");
    project.await_signal("T3");
    let parallelism =
        json!({"configured": 1, "effective": 1, "active": 1, "saturated": true, "workers": null});
    assert_eq!(server.get("status")["totals"]["parallelism"], parallelism);
    project.signal("go");
    server.wait_for("T1", "DONE");
}

#[test]
fn tasks_with_overlapping_paths_take_turns() {
    let project = Project::new();
    project.script("any", "await go; echo $SDLC_TASK_ID >> list.txt");
    let server = project.serve();
    for goal in ["First", "Second"] {
        server.launch(json!({"goal": goal, "paths": ["list.txt"]}));
    }

    server.wait_on("T2", "paths");
    project.signal("go");

    assert_includes(&server.wait_for("T2", "DONE"), json!({"runs": [{}]}));
    assert_eq!(project.show(INTEGRATION, "list.txt"), "T1\nT2");
}

#[test]
fn a_pause_lets_running_work_finish_and_outlasts_a_restart() {
    let project = Project::new();
    project.script("any", HOLD);
    let server = project.serve();
    project.await_signal(&server.run("Already running"));

    server.act_on_all("pause");
    server.run("Must wait");
    project.signal("go");
    server.wait_for("T1", "DONE");
    server.stop("TERM");

    let server = project.serve();
    assert_includes(&server.wait_on("T2", "paused"), json!({"runs": []}));
    server.post("action", server.next_action()["action"].clone());
    server.wait_for("T2", "DONE");
}

#[test]
fn a_task_broken_into_steps_finishes_with_them_and_runs_no_agent() {
    let project = Project::new();
    project.script("T4", "cat T3.txt > T4.txt");
    let server = project.serve();
    server.import(&plan(&[("big", &[])]));
    let steps = json!([{"title": "First half"}, {"title": "Second half", "detail": "Build on the first"}]);
    server.post("action", json!({"action": "breakdown", "taskId": "T2", "steps": steps}));
    assert_eq!(server.detail("T2")["task"]["waitingOn"], "steps");

    server.act("dispatch", "T1");

    server.wait_for("T1", "DONE");
    assert_includes(&server.detail("T2"), json!({"runs": [], "steps": [{"id": "T3"}, {"id": "T4"}]}));
    assert_mentions(&server.prompt("T4-1"), "Build on the first");
    assert_eq!(project.show(INTEGRATION, "T4.txt"), "T3-1");
}

#[test]
fn a_cancelled_prerequisite_blocks_until_it_is_dropped_and_the_parent_then_asks() {
    let project = Project::new();
    let server = project.serve();
    server.import(&plan(&[("a", &[]), ("b", &["a"])]));
    server.act("cancel", "T2");
    server.act_on_all("dispatch");
    assert_eq!(server.detail("T3")["task"]["state"], "BLOCKED");

    server.post("action", server.next_action()["action"].clone());

    server.decide(&server.wait_for_escalation("T1", "steps_cancelled"), "finish");
    assert_includes(&server.get("status")["totals"]["byState"], json!({"DONE": 2, "CANCELLED": 1}));
}

#[test]
fn a_backlog_task_can_be_edited_but_not_into_a_cycle() {
    let project = Project::new();
    let server = project.serve();
    server.import(&plan(&[("a", &[]), ("b", &["a"])]));
    let edit = |edit: Value| json!({"action": "edit", "taskId": "T2", "edit": edit});

    server
        .refused_post("action", edit(json!({"title": "Lost", "dependsOn": ["T3"]})))
        .is(409, "REFUSED", "cycle");
    server.refused_post("action", edit(json!({"dependsOn": ["T1"]}))).is(409, "REFUSED", "cycle");
    server.post("action", edit(json!({"objective": "Say it better"})));

    let task = json!({"title": "Do a", "dependsOn": [], "spec": {"objective": "Say it better"}});
    assert_includes(&server.detail("T2")["task"], task);
}
