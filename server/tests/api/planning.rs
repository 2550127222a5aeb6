//! From a spec or a conversation, through the Architect, to merged steps.

use crate::harness::*;

fn spec() -> Value {
    json!({"objective": "Sell gift cards", "languages": ["Go"], "frameworks": ["none"], "constraints": ["No cgo"]})
}

fn writes(plan: &Value) -> String {
    format!("echo '{plan}' > \"$SDLC_PLAN_FILE\"\necho stray > architect.txt")
}

#[test]
fn a_conversation_survives_a_restart_and_a_double_submit_makes_one_task() {
    let project = Project::new();
    project.commit(
        "package.json",
        r#"{"dependencies": {"react": "19"}, "devDependencies": {"typescript": "5"}}"#,
    );
    let server = project.serve();
    server.act_on_all("pause");
    let opened = server.post("/tasks/plan", json!({"workspace": project.repo}));
    assert_includes(&opened["task_spec"], json!({"languages": ["TypeScript"], "frameworks": ["React"]}));
    assert_includes(
        &opened["checklist"][2],
        json!({"field": "languages", "satisfied": true, "auto_inferred": true}),
    );
    assert_mentions(text(&opened["messages"][0]["text"]), "No model is configured");
    let route = format!("/tasks/plan/{}", text(&opened["session_id"]));
    let submit = format!("{route}/submit");
    server.refused_post(&submit, json!({"confirm": true})).is(422, "NOT_READY", "objective");
    server.refused_post(&format!("{route}/message"), json!({"fields": {"workspace": "/"}})).is(
        400,
        "BAD_REQUEST",
        "workspace",
    );
    let answered = server.post(&format!("{route}/message"), json!({"message": "Sell gift cards"}));
    let said =
        json!({"kind": "planner_message", "sessionId": opened["session_id"], "message": answered["message"]});
    assert_includes(items(&server.get("flow")["events"]).last().unwrap(), said);

    server.stop("KILL");
    let server = project.serve();
    assert_eq!(server.get(&route), answered);
    server.refused_post(&submit, json!({})).is(409, "CONFIRM_MINIMAL", "success may suffer");
    let requests =
        [(); 4].map(|()| server.request(reqwest::Method::POST, &submit).json(&json!({"confirm": true})));
    let mut statuses = requests
        .map(|request| std::thread::spawn(|| request.send().unwrap().status()))
        .map(|sent| sent.join().unwrap());
    statuses.sort();
    assert_eq!(statuses, [200, 409, 409, 409]);
    server.refused_post(&submit, json!({"confirm": true})).is(409, "ALREADY_SUBMITTED", "T1");
    assert_includes(&server.get("flow"), json!({"tasks": [{"id": "T1", "phase": "refine"}]}));
}

#[test]
fn the_architects_plan_waits_for_a_person_and_its_edits_never_merge() {
    let project = Project::new();
    let mut good = plan(&[("a", &[]), ("b", &["a"])]);
    good["open_questions"] = json!(["Which currency?"]);
    good["steps"][1]["acceptance"] = json!(["Cards expire"]);
    good["steps"][1]["paths"] = json!(["cards/**"]);
    project.script("T1-1", &writes(&plan(&[("a", &["b"]), ("b", &["a"])])));
    project.script("T1-2", &writes(&good));
    let server = project.serve();
    server.refused_post("/tasks", json!({"objective": "Sell gift cards"})).is(
        422,
        "NOT_READY",
        "languages, frameworks",
    );

    assert_eq!(server.post("/tasks", spec())["task_id"], "T1");

    let planned = server.wait_on("T1", "steps");
    assert_eq!(each(&planned["runs"], "role"), ["architect", "architect"]);
    assert_mentions(&server.prompt("T1-1"), "No cgo");
    assert_mentions(&server.prompt("T1-2"), "it has a cycle");
    let question = server.wait_for_escalation("T1", "question");
    server.post(
        "action",
        json!({"action": "decide", "escalationId": question["id"], "disposition": "answer", "note": "Euros"}),
    );
    assert_includes(
        &server.next_action(),
        json!({"kind": "queue", "taskId": "T1", "action": {"action": "dispatch"}}),
    );
    assert_includes(&server.detail("T2"), json!({"task": {"state": "BACKLOG"}, "runs": []}));

    server.act("dispatch", "T1");
    // Leaving the Architect's guess is no failure, but forces a review.
    assert_mentions(
        text(&server.wait_on("T3", "review")["task"]["riskReasons"][0]),
        "Leaves the paths of its plan: T3.txt",
    );
    server.approve("T3");
    server.wait_for("T1", "DONE");
    for carried in ["Sell gift cards", "No cgo", "Cards expire", "Euros", "T2: Do a (changed T2.txt)"] {
        assert_mentions(&server.prompt("T3-1"), carried);
    }
    assert_eq!(project.files(INTEGRATION), ["README.md", "T2.txt", "T3.txt"]);
}

#[test]
fn an_invalid_plan_goes_back_only_once() {
    let project = Project::new();
    project.script("T1-1", "true");
    project.script("T1-2", &writes(&plan(&[("a", &["nobody"])])));
    let server = project.serve();
    server.post("/tasks", spec());
    let failed = server.wait_for("T1", "FAILED");
    assert_includes(
        &failed,
        json!({"task": {"failure": {"code": "INVALID_PLAN"}}, "runs": [{}, {}], "steps": []}),
    );
}

#[test]
fn a_replan_stops_the_steps_keeps_their_work_and_tells_the_architect_what_landed() {
    let project = Project::new();
    project.script("T1-1", &writes(&plan(&[("a", &[]), ("b", &["a"]), ("c", &["b"])])));
    project.script("b", "echo half > half.txt; signal working; await never");
    project.script("T1-2", &format!("await go\n{}", writes(&plan(&[("d", &[])]))));
    let server = project.serve();
    server.post("/tasks", spec());
    server.wait_on("T1", "steps");
    server.act("dispatch", "T1");
    project.await_signal("working");

    server.post("action", json!({"action": "replan", "taskId": "T1", "note": "Use the ledger"}));

    assert_mentions(text(&server.act("replan", "T1")["message"]), "nothing changed");
    server.wait_for_detail("T3", json!({"task": {"state": "CANCELLED"}, "runs": [{"status": "cancelled"}]}));
    assert_eq!(project.show("refs/sdlc/runs/T3-1", "half.txt"), "half");
    wait_until("the branches to go", || {
        Some(project.refs("refs/heads/sdlc/task")).filter(Vec::is_empty).ok_or_else(String::new)
    });
    project.signal("go");
    let replanned = server.wait_on("T1", "steps");
    let earlier = json!([{"steps": [{"state": "DONE"}, {"state": "CANCELLED"}, {"state": "CANCELLED"}]}]);
    assert_includes(&replanned, json!({"steps": [{"id": "T5"}], "earlierPlans": earlier}));
    assert_eq!(
        each(&replanned["events"], "kind").iter().filter(|kind| **kind == "replan_triggered").count(),
        1
    );
    assert_mentions(&server.prompt("T1-2"), "Use the ledger");
    assert_mentions(&server.prompt("T1-2"), "T2: Do a (changed T2.txt)");

    server.act("dispatch", "T1");
    server.wait_for("T1", "DONE");
    server.refused_post("action", json!({"action": "replan", "taskId": "T1"})).is(
        409,
        "INVALID_TRANSITION",
        "final",
    );
}

#[test]
fn the_architect_is_not_told_that_a_reverted_step_has_landed() {
    let project = Project::new();
    project.script("T1", &writes(&plan(&[("a", &[]), ("b", &[]), ("c", &[])])));
    project.script("c", "await never");
    let server = project.serve();
    server.post("/tasks", spec());
    server.wait_on("T1", "steps");
    server.act("dispatch", "T1");
    ["T2", "T3"].iter().for_each(|step| drop(server.wait_for(step, "DONE")));
    assert_mentions(text(&server.message("T1", "Be brief")["message"]), "start from now on");
    server.act("revert", "T2");
    server.wait_for("T5", "DONE");

    server.act("replan", "T1");

    server.wait_for_detail("T1", json!({"runs": [{}, {"status": "completed"}]}));
    let prompt = server.prompt("T1-2");
    assert!(prompt.contains("changed T3.txt") && !prompt.contains("T2.txt"), "{prompt}");
}

#[test]
fn replanning_a_running_goal_stops_its_agent_once_the_checklist_passes() {
    let project = Project::new();
    project.script("T1-1", "echo half > half.txt; signal working; await never");
    project.script("T1-2", &writes(&plan(&[("a", &[])])));
    let server = project.serve();
    server.run("Sell gift cards");
    project.await_signal("working");

    assert_mentions(&project.sdlc(&["replan", "T1"]).exits(1).stderr, "lacks languages, frameworks");
    server.wait_for("T1", "IN_PROGRESS");
    project.sdlc(&["replan", "T1", "--language", "Go", "--framework", "none"]).exits(0);

    let runs =
        json!([{"role": "worker", "status": "cancelled"}, {"role": "architect", "status": "completed"}]);
    server.wait_for_detail("T1", json!({"task": {"waitingOn": "steps", "work": null}, "runs": runs}));
    assert_eq!(project.show("refs/sdlc/runs/T1-1", "half.txt"), "half");
}

#[test]
fn a_breakdown_without_steps_asks_the_architect_who_need_not_wait() {
    let project = Project::new();
    project.commit("go.mod", "module shop\n");
    project.script("T3", &writes(&plan(&[("x", &[])])));
    let server = project.serve();
    server.import(&plan(&[("a", &[]), ("b", &["a"])]));

    server.act("breakdown", "T3");

    server.wait_on("T3", "steps");
    assert_includes(
        &server.detail("T4")["task"],
        json!({"dependsOn": ["T2"], "spec": {"languages": ["Go"]}}),
    );
}

#[test]
fn a_report_ends_with_the_final_message_and_merges_nothing() {
    let project = Project::new();
    project.script("T1", "echo scratch > notes.txt; echo 'There are **3** <script> tags'");
    let server = project.serve();
    let mut question = spec();
    question["output_type"] = json!("report");
    server.post("/tasks", question);

    let waiting = server.wait_on("T1", "review");
    assert_eq!(waiting["task"]["report"], "There are **3** <script> tags");
    assert_mentions(text(&waiting["reportHtml"]), "<strong>3</strong> &lt;script&gt;");
    server.approve("T1");

    server.wait_for("T1", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md"]);
}
