//! Beads' `issues.jsonl`.

use super::*;

pub(super) const PLAN: &str = r#"{"id": "b-1", "title": "Search", "issue_type": "epic", "status": "open"}
{"id": "b-2", "title": "Index", "status": "closed", "dependencies": [{"depends_on_id": "b-1", "type": "parent-child"}]}
{"id": "b-3", "title": "Query", "acceptance_criteria": "- [ ] finds words", "dependencies": [{"depends_on_id": "b-1", "type": "parent-child"}, {"depends_on_id": "b-2", "type": "blocks"}]}

{"id": "b-4", "title": "Deleted", "status": "tombstone"}
{"id": "b-5", "title": "Hello", "issue_type": "message"}
{"id": "b-6", "title": "Rank", "dependencies": [{"depends_on_id": "b-3", "type": "related"}]}
"#;

#[test]
fn only_blocks_is_an_edge_and_only_work_is_a_task() {
    let plan = pasted(PLAN);
    assert_eq!(plan.ids(), ["b-1", "b-2", "b-3", "b-6"]);
    assert_eq!(plan.edges(), "b-2>b-3");
    assert_eq!(plan.parent_of("b-3"), Some("b-1"));
    assert_eq!(plan.finished(), ["b-2"]);
    assert_eq!(plan.step("b-3").acceptance, ["finds words"]);
    assert_eq!(plan.warnings, ["lines 5, 6: a deleted issue, an event or a message was left out."]);
}

#[test]
fn each_line_that_is_left_out_is_named() {
    let plan = pasted(
        r#"<<<<<<< HEAD
{"id": "b-1", "title": "Kept"}
{"id": "b-2", "title": "Merge: topic", "issue_type": "merge-request"}
{"title": "Nameless"}
{"id": "b-3", "tit"#,
    );
    assert_eq!(plan.ids(), ["b-1"]);
    assert_eq!(
        plan.warnings,
        [
            "line 1: this is not a JSON object, and was left out.",
            "line 3: `b-2` is bookkeeping, not work, and was left out.",
            "line 4: this task has no id, and was left out.",
            "line 5: this is not a JSON object, and was left out.",
        ]
    );
}

#[test]
fn a_last_line_that_is_cut_off_anywhere_is_named() {
    let last = r#"{"id": "b-2", "title": "Rank"}"#;
    for end in 1..last.len() {
        let plan = pasted(format!("{{\"id\": \"b-1\", \"title\": \"Kept\"}}\n{}", &last[..end]));
        assert_eq!(plan.warnings, ["line 2: this is not a JSON object, and was left out."]);
    }
}
