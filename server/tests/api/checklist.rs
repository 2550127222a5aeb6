//! A run's checklist: the agent ticks it, the diff and the gates settle it.

use crate::harness::*;

fn statuses(list: &Value) -> Vec<String> {
    items(&list["tasks"])
        .iter()
        .map(|item| format!("{} {}", text(&item["id"]), text(&item["status"])))
        .collect()
}

fn file(server: &Server, run: &str, name: &str) -> Value {
    serde_json::from_str(&server.run_file(run, name)).unwrap()
}

#[test]
fn the_list_follows_the_plan_and_only_the_diff_and_the_gates_settle_it() {
    let project = Project::new();
    project.script("any", &format!("{HOLD}; echo x > a-b.txt"));
    let server = project.serve();
    let step =
        json!({"id": "S", "summary": "Write", "acceptance": ["It says x"], "paths": ["a-b.txt", "a/b.txt"]});
    server.import(&json!({"steps": [step]}));
    server.act_on_all("dispatch");
    let tools = project.tools(&server, "T2-1");

    let ids = ["understand-request", "inspect-context", "edit-a-b-txt", "edit-a-b-txt-2", "accept-1"];
    let all = ids.iter().chain(&["verify", "document"]).map(|id| format!("{id} pending"));
    assert_eq!(statuses(&tools.call("list_tasks", json!({}))), all.collect::<Vec<_>>());
    tools.refuses("update_task", json!({"id": "verify", "status": "completed"}), "Only the engine");
    tools.refuses("update_task", json!({"id": "other", "status": "completed"}), "list_tasks");
    tools.refuses("update_task", json!({"id": "document", "status": "done"}), "in_progress");
    for id in ids {
        tools.tick(id, "completed");
    }
    tools.call("update_task", json!({"id": "document", "status": "failed", "note": "No docs exist"}));
    assert_eq!(file(&server, "T2-1", "tasks.json")["tasks"][6]["note"], "No docs exist");
    tools.release();

    server.wait_for("T2", "DONE");
    assert_eq!(
        statuses(&file(&server, "T2-1", "tasks.json"))[2..],
        [
            "edit-a-b-txt completed",
            "edit-a-b-txt-2 failed",
            "accept-1 completed",
            "verify completed",
            "document failed"
        ]
    );
    let counts = json!({"pending": 0, "in_progress": 0, "completed": 5, "failed": 2});
    assert_eq!(file(&server, "T2-1", "summary.json")["taskCounts"], counts);
}

#[test]
fn an_agent_that_used_the_list_is_reminded_once_and_its_repair_hears_what_is_left() {
    let project = Project::new();
    project.script("T1-1", &format!("{HOLD}; echo turn >> ~/turns; echo BROKEN > a.txt"));
    project.script("T1-2", "echo mended > a.txt");
    let server = project.serve();
    let tools = project.tools(&server, &format!("{}-1", server.run("Write")));
    tools.tick("understand-request", "completed");
    tools.release();

    server.wait_for("T1", "DONE");
    assert_eq!(std::fs::read_to_string(project.home.join("turns")).unwrap(), "turn\nturn\n");
    assert_mentions(&server.log("run=T1-1"), "Asked to go on with inspect-context, document");
    assert_mentions(&server.prompt("T1-2"), "`inspect-context` (pending)");
    assert_mentions(&server.prompt("T1-2"), "`verify` (failed)");
    assert!(!server.log("run=T1-2").contains("Asked to go on"), "it ignored the list");
}
