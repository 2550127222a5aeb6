//! Exports, and importing them again.

use api::{GateResult, GateStatus, Role, Run, RunId, State, TaskId};
use domain::Task;
use domain::board::{PlanNotes, changes, import};
use domain::task::Origin;

use super::*;
use crate::export::{json as plan_file, markdown as report};

const PLAN: &str = r#"{
    "meta": {"title": "CSV", "overview": "Export rows.", "acceptance": ["opens"], "author": "me"},
    "risks": [{"risk": "Slow", "mitigation": "Stream"}],
    "steps": [
        {"id": "A", "summary": "Write\n\nAll rows", "acceptance": ["quotes"], "depends_on": [],
         "paths": ["src/**"], "risk": "R2", "profile": "fast"},
        {"id": "B", "summary": "Read", "acceptance": [], "depends_on": [], "done": true},
        {"id": "C", "summary": "Wire | <b>", "acceptance": [], "depends_on": ["A", "B"], "inferred": ["B"]}
    ]
}"#;

/// What the store would hold after an import.
struct Stored {
    tasks: Vec<Task>,
    plans: Vec<PlanNotes>,
}

fn imported(plan: Plan) -> Stored {
    let mut board = empty_board();
    import::import(&mut board, plan, "/repo", &[], false, &domain::BaseBranch::USUAL).unwrap();
    let changes = changes::finish(board);
    Stored { tasks: changes.tasks.into_iter().map(|(task, _)| task).collect(), plans: changes.plans }
}

/// An export is always in our own format, whichever the plan came from.
fn without_format(mut task: Task) -> Task {
    if let Origin::Import { source, .. } = &mut task.origin {
        source.format.clear();
    }
    task
}

fn exported(changes: &Stored) -> String {
    plan_file(&changes.tasks[0], &changes.tasks[1..], Some(&changes.plans[0].notes))
}

#[test]
fn our_own_file_comes_out_as_it_went_in() {
    let [before, after] = [PLAN, &exported(&imported(pasted(PLAN)))].map(serde_json::from_str::<Value>);
    assert_eq!(after.unwrap(), before.unwrap());
}

#[test]
fn every_format_round_trips() {
    let plans = [kodr::PLAN, taskmaster::PLAN, speckit::PLAN, beads::PLAN].map(pasted);
    for plan in plans.into_iter().chain(read(&folder(&task_folder::FILES))) {
        let first = imported(plan);
        let plan = pasted(exported(&first));
        assert!(plan.warnings.is_empty(), "{:?}", plan.warnings);
        let [first, second] = [first, imported(plan)]
            .map(|changes| changes.tasks.into_iter().map(without_format).collect::<Vec<_>>());
        assert_eq!(second, first);
    }
}

#[test]
fn a_cancelled_step_does_not_come_back() {
    let mut changes = imported(pasted(PLAN));
    changes.tasks[1].state = State::Cancelled;
    let plan = pasted(exported(&changes));
    assert_eq!((plan.ids(), plan.edges().as_str()), (vec!["B", "C"], "B~C"));
}

#[test]
fn a_task_without_steps_is_a_plan_of_one() {
    let task = Task::new(TaskId(1), "A task", "/repo", State::Backlog, 0);
    let plan = pasted(plan_file(&task, &[], None));
    assert_eq!((plan.ids(), plan.step("T1").objective.as_str()), (vec!["T1"], "A task"));
}

#[test]
fn the_report_has_waves_and_the_gates_of_the_latest_run() {
    let run = |number, status| {
        let base = serde_json::from_value(json!("a".repeat(40))).unwrap();
        let gate = GateResult { status, duration_ms: Some(1500), ..GateResult::skipped("test".into()) };
        let id = RunId { task: TaskId(2), number };
        Run { gates: vec![gate], ..Run::new(id, Role::Worker, base, 0, String::new()) }
    };
    let runs = [run(1, GateStatus::Pass), run(2, GateStatus::Fail)];
    let Stored { tasks, plans } = imported(pasted(PLAN));
    let page = report(&tasks[0], &tasks[1..], Some(&plans[0].notes), &runs);
    assert_eq!(page, include_str!("report.md"));
}
