//! A goal or a plan becomes tested, merged code.

use crate::harness::*;

#[test]
fn a_goal_is_merged_tagged_and_landed() {
    let project = Project::new();
    project.script("T1", "echo Writing the greeting; echo hello > greeting.txt");
    let start = project.resolve("main");
    let server = project.serve();
    assert_eq!(server.next_action()["kind"], "start");

    let id = server.run("Add a greeting");
    let detail = server.wait_for(&id, "DONE");

    let run = json!({
        "id": "T1-1", "role": "worker", "attempt": 1, "status": "completed", "profile": "scripted",
        "commit": project.resolve("refs/sdlc/runs/T1-1"), "tokens": null, "costUsd": null,
        "gates": [{"gate": "check", "status": "pass"}],
    });
    assert_includes(&detail, json!({"task": {"title": "Add a greeting", "risk": "R1"}, "runs": [run]}));
    let states: Vec<_> = each(&detail["events"], "to").into_iter().filter_map(Value::as_str).collect();
    assert_eq!(
        states,
        ["BACKLOG", "READY", "ASSIGNED", "IN_PROGRESS", "VERIFYING", "ACCEPTED", "MERGING", "DONE"]
    );
    assert_eq!(server.log("run=T1-1"), "Writing the greeting\n");
    assert_eq!(project.show(INTEGRATION, "greeting.txt"), "hello");
    assert_eq!(project.resolve("sdlc/accepted/T1"), project.resolve(INTEGRATION));
    assert_eq!(project.resolve("main"), start);
    assert!(project.refs("refs/heads/sdlc/task").is_empty());
    server.post("gc", json!({}));
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);

    let next = server.next_action();
    assert_eq!(next["kind"], "land");
    server.post("action", next["action"].clone());
    assert_eq!(project.resolve("main"), project.resolve(INTEGRATION));
    assert_eq!(project.read("greeting.txt"), "hello\n");
    assert_eq!(server.next_action()["kind"], "start");
}

#[test]
fn a_command_agent_gets_its_prompt_three_ways_and_its_variables() {
    let project = Project::new();
    let agent = json!({"command": ["scripted-agent", "{prompt}", "{model}"], "model": "small"});
    project.configure(json!({"agents": {"scripted": agent}}));
    project.script(
        "greet",
        r#"[ "$(cat)" = "$(cat "$SDLC_PROMPT_FILE")" ]
           [ "$(printf %s "$1")" = "$(cat "$SDLC_PROMPT_FILE")" ]
           [ "$SDLC_PORT" -gt 0 ]
           echo $2 $SDLC_MODEL $SDLC_TASK_ID $SDLC_STEP_ID $SDLC_RUN_ID $SDLC_ATTEMPT $SDLC_ROLE > seen.txt"#,
    );
    let server = project.serve();
    server.import(&json!({"steps": [{"id": "greet", "summary": "Greet", "acceptance": ["It is polite"]}]}));
    server.act("dispatch", "T2");

    server.wait_for("T2", "DONE");
    assert_eq!(project.show(INTEGRATION, "seen.txt"), "small small T2 greet T2-1 1 worker");
    assert_mentions(&server.prompt("T2-1"), "It is polite");
}

#[test]
fn the_middle_of_a_diamond_runs_at_the_same_time() {
    let project = Project::new();
    // Neither can finish unless the other is running.
    project.script("left", "signal left; await right; echo left > left.txt");
    project.script("right", "signal right; await left; echo right > right.txt");
    let server = project.serve();
    let imported = server.import(&plan(&[
        ("top", &[]),
        ("left", &["top"]),
        ("right", &["top"]),
        ("end", &["left", "right"]),
    ]));
    assert_eq!((items(&imported["tasks"]).len(), items(&imported["edges"]).len()), (4, 4));

    server.act("dispatch", text(&imported["parentId"]));

    assert_includes(&server.wait_for("T1", "DONE"), json!({"runs": []}));
    assert_eq!(project.files(INTEGRATION), ["README.md", "T2.txt", "T5.txt", "left.txt", "right.txt"]);
    assert_includes(&server.get("status")["totals"], json!({"byState": {"DONE": 5}, "spend": {"runs": 4}}));
}

#[test]
fn without_working_ahead_a_task_starts_only_when_both_prerequisites_are_merged() {
    let project = Project::new();
    project.configure(json!({"execution": {"workAhead": 0}}));
    project.script("a", "echo from-a > a.txt");
    project.script("b", "echo from-b > b.sh");
    project.script("c", "cat a.txt b.sh > c.txt");
    let server = project.serve();
    server.import(&plan(&[("a", &[]), ("b", &[]), ("c", &["a", "b"])]));
    server.act("dispatch", "T4");

    server.wait_for("T2", "DONE");
    server.wait_on("T3", "review");
    let waiting = json!({"task": {"state": "BACKLOG", "waitingOn": "prerequisites"}, "runs": []});
    assert_includes(&server.detail("T4"), waiting);
    server.approve("T3");

    assert_includes(&server.wait_for("T4", "DONE"), json!({"runs": [{"attempt": 1}]}));
    assert_eq!(project.show(INTEGRATION, "c.txt"), "from-a\nfrom-b");
}

#[test]
fn the_next_action_leads_from_an_imported_plan_to_landed_work() {
    let project = Project::new();
    project.write("plan.json", &plan(&[("a", &[]), ("b", &["a"])]).to_string());
    let server = project.serve();
    let preview = server.post("import", json!({"path": "plan.json", "dryRun": true}));
    assert_eq!(each(&preview["tasks"], "sourceId"), ["a", "b"]);
    assert_eq!(server.get("status")["totals"]["tasks"], 0);
    server.post("import", json!({"path": "plan.json"}));

    for kind in ["queue", "dispatch", "dispatch", "land"] {
        let status = server.wait_for_answer("status", json!({"totals": {"inFlight": 0}}));
        assert_eq!(status["nextAction"]["kind"], kind);
        server.post("action", status["nextAction"]["action"].clone());
    }
    assert_eq!(project.files("main"), ["README.md", "T2.txt", "T3.txt"]);
}
