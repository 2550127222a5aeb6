//! Faults in another tool's plan become warnings.

use domain::board::import::import;
use domain::graph::Graph;
use proptest::prelude::*;

use super::*;

fn tasks(tasks: Value) -> Plan {
    pasted(json!({"tasks": tasks}))
}

#[test]
fn a_dangling_link_is_dropped() {
    let plan = tasks(json!([{"id": 1}, {"id": 2, "dependencies": [1, 9]}]));
    assert_eq!(plan.edges(), "1>2");
    assert_eq!(
        plan.warnings,
        ["tasks[1]: `2` depends on `9`, which is not in the plan, so that link was dropped."]
    );
}

#[test]
fn the_edge_that_closes_a_cycle_is_dropped() {
    let plan = tasks(
        json!([{"id": 1, "dependencies": [3]}, {"id": 2, "dependencies": [1]}, {"id": 3, "dependencies": [2]}]),
    );
    assert_eq!(plan.edges(), "1>2 2>3");
    assert_eq!(plan.warnings, ["tasks[0]: there is a cycle, 1 → 2 → 3 → 1, so `1` no longer waits for `3`."]);
}

#[test]
fn a_subtask_cannot_wait_for_its_own_task() {
    let plan = tasks(json!([{"id": 5, "subtasks": [{"id": 1, "dependencies": [5]}]}]));
    assert_eq!(plan.edges(), "");
    assert!(plan.warnings[0].ends_with("`5.1` no longer waits for `5`."), "{:?}", plan.warnings);
}

#[test]
fn a_cancelled_task_is_left_out_with_its_open_subtasks() {
    let plan = tasks(json!([
        {"id": 1, "status": "cancelled", "subtasks": [{"id": 1}, {"id": 2, "status": "done"}]},
        {"id": 2, "dependencies": [1]},
    ]));
    assert_eq!((plan.ids(), plan.edges().as_str()), (vec!["1.2", "2"], ""));
    assert_eq!(plan.warnings.len(), 2);
}

#[test]
fn a_task_whose_subtasks_are_all_finished_is_finished() {
    let plan = tasks(json!([{"id": 1, "subtasks": [{"id": 1, "status": "done"}]}]));
    assert_eq!(plan.finished(), ["1", "1.1"]);
    assert_eq!(plan.warnings, ["tasks[0]: `1` counts as finished, since all its subtasks are."]);
}

#[test]
fn an_unknown_status_is_named_and_counts_as_open() {
    let plan = tasks(json!([{"id": 1, "status": "in-progress"}, {"id": 2, "status": "fertig"}]));
    assert!(plan.finished().is_empty());
    assert_eq!(plan.warnings, ["tasks[1]: the status `fertig` is not known, so the task counts as open."]);
}

#[test]
fn warnings_past_the_hundredth_are_counted() {
    let plan = tasks(json!([{"id": 0, "dependencies": Vec::from_iter(1..=150)}]));
    assert_eq!(plan.warnings[100..], ["And 50 more warnings."]);
}

/// Issues `0`, `1` and so on, each with its blockers and its parent.
fn issues(links: &[(Vec<usize>, Option<usize>)]) -> String {
    let issue = |(id, (blockers, parent)): (usize, &(Vec<usize>, Option<usize>))| {
        let blockers = blockers.iter().map(|other| json!({"depends_on_id": other, "type": "blocks"}));
        let parent = parent.map(|other| json!({"depends_on_id": other, "type": "parent-child"}));
        format!(
            "{}\n",
            json!({"id": id, "title": "Work", "dependencies": Vec::from_iter(blockers.chain(parent))})
        )
    };
    links.iter().enumerate().map(issue).collect()
}

proptest! {
    #[test]
    fn any_links_give_tasks_that_can_all_finish(
        links in prop::collection::vec((prop::collection::vec(0..9_usize, 0..3), prop::option::of(0..9_usize)), 1..9)
    ) {
        let imported = import(&mut empty_board(), pasted(issues(&links)), "/repo", &[], false, &domain::BaseBranch::USUAL).unwrap();
        let prerequisites = imported.edges.iter().map(|edge| (edge.from, edge.to));
        let parts = imported.tasks.iter().map(|task| (task.id, task.parent_id.unwrap()));
        prop_assert_eq!(imported.tasks.len(), links.len());
        prop_assert_eq!(Graph::new(prerequisites.chain(parts)).cycle(), None);
    }
}
