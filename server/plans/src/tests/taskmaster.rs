//! Task Master's `tasks.json`.

use super::*;

pub(super) const PLAN: &str = r#"{
    "metadata": {"projectName": "Shop"},
    "tasks": [
        {"id": 1, "title": "Schema", "status": "done", "dependencies": []},
        {"id": 3, "title": "Login", "status": "pending", "dependencies": null},
        {"id": "2", "title": "Cart", "description": "Cart", "details": "Keep it", "testStrategy": "- adds\n- removes",
         "dependencies": ["1"], "subtasks": [
            {"id": 1, "title": "Model", "status": "done"},
            {"id": 2, "title": "View", "dependencies": [1, 3]}
        ]},
        {"id": 4, "title": "Pay", "dependencies": ["2.2"]}
    ]
}"#;

#[test]
fn a_bare_reference_is_a_sibling_or_else_a_top_level_task() {
    let plan = pasted(PLAN);
    assert_eq!(plan.ids(), ["1", "3", "2", "2.1", "2.2", "4"]);
    assert_eq!(plan.edges(), "1>2 3>2.2 2.1>2.2 2.2>4");
    assert_eq!(plan.parent_of("2.2"), Some("2"));
    assert!(plan.warnings.is_empty());
}

#[test]
fn the_test_strategy_is_the_acceptance() {
    let plan = pasted(PLAN);
    assert_eq!(plan.objective, "Shop");
    assert_eq!(plan.step("2").objective, "Cart\n\nKeep it");
    assert_eq!(plan.step("2").acceptance, ["adds", "removes"]);
}

#[test]
fn ids_that_are_equal_as_numbers_stay_apart() {
    let plan = pasted(
        r#"{"tasks": [{"id": 31, "subtasks": [{"id": 31.1}, {"id": 31.10}, {"id": 31.2, "dependencies": [31.10]}]}]}"#,
    );
    assert_eq!(plan.ids(), ["31", "31.1", "31.10", "31.2"]);
    assert_eq!(plan.edges(), "31.10>31.2");
}

#[test]
fn each_tag_has_its_own_ids() {
    let tag = json!({"tasks": [{"id": 1}, {"id": 2, "dependencies": [1]}]});
    assert_eq!(pasted(json!({"steps": tag, "master": tag})).edges(), "1>2 steps:1>steps:2");
}
