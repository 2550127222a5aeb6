//! kodr's `tasks.json`.

use super::*;

pub(super) const PLAN: &str = r##"{
    "task": "# Café menu\n\nPrint the menu.",
    "tasks": [
        {"id": "read", "description": "Read the code", "status": "completed"},
        {"id": "edit", "description": "Edit the menu", "status": "pending", "path": "menu.js", "note": "Short"},
        {"id": "edit", "description": "Edit it again", "status": "pending"},
        {"id": "notes", "description": "Write notes", "status": "completed"},
        {"id": "verify", "description": "Verify", "status": "pending"}
    ]
}"##;

#[test]
fn the_order_is_an_inferred_chain_that_a_finished_task_does_not_break() {
    let plan = pasted(PLAN);
    assert_eq!(plan.finished(), ["read", "notes"]);
    assert_eq!(plan.edges(), "read~edit edit~notes edit~verify notes~verify");
}

#[test]
fn the_prompt_is_the_objective() {
    let plan = pasted(PLAN);
    assert_eq!(plan.objective, "Café menu\n\nPrint the menu.");
    assert_eq!(plan.step("edit").objective, "Edit the menu\n\nFile: menu.js\n\nNote: Short");
}

#[test]
fn a_duplicate_is_left_out_and_both_places_are_named() {
    assert_eq!(
        pasted(PLAN).warnings,
        [r#"tasks[2]: `edit` is a duplicate id (first at tasks[1]), so "Edit it again" was left out."#]
    );
}
