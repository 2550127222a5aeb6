//! Another agent reads a change. It can hold it back, and can never approve it.

use crate::harness::*;

const OBJECTION: &str = r#"{"summary": "One flaw.", "criteria": [{"number": 1, "verdict": "met"}],
    "findings": [{"path": "T2.txt", "line": 1, "serious": true, "text": "It names the run"}]}"#;

/// The reviewer also edits a file, which must never merge.
fn with_reviewer(setting: &str, answer: &str) -> Project {
    let project = Project::new();
    project.install("critic", &format!("echo mine > meddled.txt; echo '{answer}'"));
    project.configure(json!({
        "agents": {"critic": {"command": ["critic"]}},
        "tiers": {"base": "scripted"},
        "workflow": {"reviewer": "critic"},
        "review": {"secondOpinion": setting},
    }));
    project
}

#[test]
fn serious_findings_go_back_once_and_then_hold_a_low_risk_change_for_a_person() {
    let project = with_reviewer("always", OBJECTION);
    let server = project.serve();
    server.run_plan(&json!({"steps": [{"id": "a", "summary": "Write", "acceptance": ["Has a note"]}]}));

    let detail = server.wait_on("T2", "review");

    assert_eq!(server.roles("T2"), ["worker", "reviewer", "worker", "reviewer"]);
    assert_includes(&detail["task"], json!({"risk": "R1", "attemptsUsed": 0}));
    let opinion = json!({"run": "T2-4", "criteria": [{"criterion": "Has a note", "verdict": "met"}], "findings": [{"line": 1}]});
    assert_includes(&detail["runs"][2]["secondOpinion"], opinion);
    assert_mentions(&server.prompt("T2-2"), "+T2-1");
    assert_mentions(&server.prompt("T2-3"), "T2.txt:1: It names the run");
    assert_eq!(server.get("status")["totals"]["spend"]["runs"], 4);
    server.approve("T2");
    server.wait_for("T2", "DONE");
    assert_eq!(project.files(INTEGRATION), ["README.md", "T2.txt"]);
}

#[test]
fn praise_approves_nothing_and_low_risk_work_is_not_read_when_only_waiting_changes_are() {
    let project = with_reviewer("waiting", r#"{"summary": "Approved. Risk R1.", "findings": []}"#);
    let server = project.serve();

    server.wait_for(&server.run("Write"), "DONE");
    let risky = server.wait_on(&server.launch(json!({"goal": "Write", "risk": "R3"})), "review");

    assert_eq!([server.roles("T1").len(), server.roles("T2").len()], [1, 2]);
    assert_eq!(risky["task"]["risk"], "R3");
}

#[test]
fn an_answer_that_cannot_be_read_holds_the_change_and_a_clean_one_lets_it_merge() {
    let project = with_reviewer("always", "Looks fine to me");
    let server = project.serve();
    let held = server.wait_on(&server.run("Write"), "review");
    assert_eq!(held["runs"][0]["secondOpinion"]["isGiven"], false);

    project.install("critic", r#"echo '{"findings": [{"text": "A small thing"}]}'"#);

    server.wait_for(&server.run("Write more"), "DONE");
}
