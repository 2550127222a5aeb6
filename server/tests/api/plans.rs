//! Plans from the server's disk, and back out.

use crate::harness::*;

#[test]
fn a_folder_is_previewed_imported_and_imported_again_from_the_command_line() {
    let project = Project::new();
    let issue = |id: &str, status: &str, after: &[&str]| {
        let links: Vec<_> =
            after.iter().map(|it| json!({"issue_id": id, "depends_on_id": it, "type": "blocks"})).collect();
        format!(
            "{}\r\n",
            json!({"id": id, "title": format!("Do {id}"), "status": status, "dependencies": links})
        )
    };
    let mut issues =
        format!("\u{feff}{}{}", issue("s-1", "closed", &[]), issue("s-2", "open", &["s-1", "s-9"]));
    project.write(".beads/issues.jsonl", &issues);
    let server = project.serve();

    let preview = project.sdlc(&["import", ".beads", "--dry-run"]).exits(0).stdout;
    for part in ["Do s-1  (finished)", "Do s-2  after T2", "s-9", "Read as beads"] {
        assert_mentions(&preview, part);
    }
    assert_eq!(server.get("status")["totals"]["tasks"], 0);
    project.sdlc(&["import", ".beads"]).exits(0);
    assert_includes(&server.detail("T2")["task"], json!({"state": "DONE", "imported": true}));

    issues += &issue("s-3", "open", &["s-2"]);
    project.write(".beads/issues.jsonl", &issues);
    let again = server.post("import", json!({"path": ".beads/issues.jsonl"}));
    assert_includes(&again, json!({"parentId": "T1", "existing": 2, "edges": [{"from": "T3", "to": "T4"}]}));

    server.act("dispatch", "T1");
    server.wait_for("T1", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T3.txt", "T4.txt"]);
    assert_mentions(&project.sdlc(&["import", ".beads"]).exits(0).stdout, "Nothing is new");
}

#[test]
fn an_export_round_trips_and_its_markdown_holds_the_real_gate_results() {
    let (project, other) = (Project::new(), Project::new());
    let mut steps = plan(&[("a", &[]), ("b", &["a"]), ("c", &["a"])]);
    steps["steps"][1]["acceptance"] = json!(["Keeps\ttabs"]);
    steps["risks"] = json!(["Rounding"]);
    let server = project.serve();
    server.import(&steps);
    let exported = project.sdlc(&["export", "T1"]).exits(0).stdout;
    other.write("plan.json", &exported);

    other.sdlc(&["workspace", "add", "."]).exits(0);
    other.sdlc(&["import", "plan.json"]).exits(0);
    assert_eq!(other.sdlc(&["export", "T1", "--format", "json"]).exits(0).stdout, exported);

    server.act("dispatch", "T2");
    server.wait_for("T2", "DONE");
    let markdown = project.sdlc(&["export", "T1", "--format", "md"]).exits(0).stdout;
    for part in ["Wave 2", "Rounding", "T2-1", "pass"] {
        assert_mentions(&markdown, part);
    }
}

#[test]
fn running_a_finished_plan_again_starts_nothing() {
    let project = Project::new();
    project.write("plan.json", &plan(&[("a", &[])]).to_string());

    for _ in 0..2 {
        project.sdlc(&["run", "--plan", "plan.json", "--port", "0"]).exits(0);
    }

    assert_eq!(project.refs("refs/sdlc/runs"), ["refs/sdlc/runs/T2-1"]);
}

#[test]
fn a_spreadsheets_utf16_is_read_and_a_document_that_is_no_list_goes_to_the_architect() {
    let project = Project::new();
    project.commit("package.json", "{}");
    project.script("any", "await never");
    let server = project.serve();
    let table = "\u{feff}Issue key\tSummary\r\nA-1\tGrüße\r\n";
    std::fs::write(
        project.repo.join("Jira.csv"),
        Vec::from_iter(table.encode_utf16().flat_map(u16::to_le_bytes)),
    )
    .unwrap();
    project.write("idea.txt", "Sell gift cards\r\nPeople keep asking for them.\r\n");

    assert_mentions(&project.sdlc(&["import", "Jira.csv", "--dry-run"]).exits(0).stdout, "Grüße");
    assert_mentions(&project.sdlc(&["import", "idea.txt"]).exits(1).stderr, "--architect");
    project.sdlc(&["import", "idea.txt", "--architect"]).exits(0);

    server.wait_for_detail(
        "T1",
        json!({"task": {"title": "Sell gift cards"}, "runs": [{"role": "architect"}]}),
    );
    server.wait_for("T1", "IN_PROGRESS");
    assert_mentions(&server.prompt("T1-1"), "Sell gift cards\nPeople keep asking for them.");
}
