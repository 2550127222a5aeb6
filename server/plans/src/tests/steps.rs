//! Our own plan file.

use super::*;

const PLAN: &str = r#"{"meta": {"title": "CSV"}, "risks": ["slow"],
    "steps": [{"id": "A", "summary": "Write", "depends_on": null, "needs": []},
              {"id": "B", "summary": "Wire", "depends_on": ["A"], "risk": "R2"}]}"#;

#[test]
fn keeps_notes_and_warns_of_keys_that_it_ignores() {
    let plan = parse_architect_plan(PLAN).unwrap();
    assert_eq!(plan.objective, "CSV");
    assert_eq!(plan.notes["risks"][0], "slow");
    assert_eq!(plan.warnings, ["`needs` is not part of a plan, and was ignored."]);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    assert_eq!(
        parse_architect_plan(&format!("\u{feff}{}", PLAN.replace('\n', "\r\n\t"))),
        parse_architect_plan(PLAN)
    );
}

#[test]
fn each_fault_is_named() {
    let step = |id: &str, after: &str| format!(r#"{{"id":"{id}","summary":"s","depends_on":[{after}]}}"#);
    for (steps, cause) in [
        (vec![], "`steps` is empty"),
        (vec![step("A", ""), step("A", "")], "two steps have the id `A`"),
        (vec![step("A", r#""Z""#)], "`A` depends on Z"),
        (vec![step("A", r#""A""#)], "a cycle, A → A."),
        (vec![step("A", ""), step("B", r#""A","C""#), step("C", r#""B""#)], "a cycle, B → C → B."),
        (vec![r#"{"id":"A"}"#.to_owned()], "on line 1, `summary` is missing"),
        (vec![r#"{"id":"A","summary":"s","depends_on":3}"#.to_owned()], "must be a list in square brackets"),
    ] {
        let error = parse_architect_plan(&format!(r#"{{"steps":[{}]}}"#, steps.join(","))).unwrap_err();
        assert!(error.detail.contains(cause), "{error}");
    }
}

#[test]
fn an_architect_cannot_call_a_step_finished() {
    let text = r#"{"steps": [{"id": "A", "summary": "Write", "done": true}]}"#;
    assert_eq!(pasted(text).finished(), ["A"]);
    let plan = parse_architect_plan(text).unwrap();
    assert!(plan.finished().is_empty());
    assert_eq!(plan.warnings, ["`done` is not part of a plan, and was ignored."]);
}

#[test]
fn an_imported_file_with_a_cycle_is_refused() {
    for (steps, cause) in [
        (json!([{"id": "A", "summary": "s", "depends_on": ["A"]}]), "a cycle, A → A."),
        (json!([{"id": "A", "summary": "s", "parent": "A"}]), "a cycle of containers, A → A."),
    ] {
        let error = refusal(&json!({"steps": steps}).to_string());
        assert_eq!(error.code, ErrorCode::InvalidPlan);
        assert!(error.detail.contains(cause), "{error}");
    }
}

#[test]
fn every_fault_is_named_at_once() {
    let step = |id, after| serde_json::json!({"id": id, "summary": "Work", "depends_on": [after]});
    let steps = [step("a", "x"), step("b", "y"), step("c", "d"), step("d", "c"), step("a", "b")];
    let detail = parse_architect_plan(&serde_json::json!({"steps": steps}).to_string()).unwrap_err().detail;
    for fault in ["two steps have the id `a`", "`a` depends on x", "`b` depends on y", "cycle"] {
        assert!(detail.contains(fault), "{detail}");
    }
}
