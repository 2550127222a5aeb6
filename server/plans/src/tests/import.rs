//! Importing a plan onto a board, for the first time and again.

use std::collections::BTreeMap;

use api::{Edge, Imported, Result, State, TaskId};
use domain::Task;
use domain::board::{Board, Lane, WorkspaceState, changes, import, loading};

use super::*;

/// Stands in for the engine's store: each import loads a board from it, and saves what changed.
#[derive(Default)]
struct Store {
    workspace: WorkspaceState,
    tasks: BTreeMap<TaskId, Task>,
    lanes: BTreeMap<TaskId, Lane>,
}

impl Store {
    fn imports(&mut self, text: impl ToString, leave_out_finished: bool) -> Result<Imported> {
        let earlier: Vec<_> = self.tasks.values().cloned().collect();
        let mut board = Board::new(self.workspace.clone(), Vec::new(), 0);
        for task in &earlier {
            loading::add(&mut board.tasks, task.clone(), self.lanes[&task.id]);
        }
        let imported = import::import(
            &mut board,
            pasted(text),
            "/repo",
            &earlier,
            leave_out_finished,
            &domain::BaseBranch::USUAL,
        )?;

        let changes = changes::finish(board);
        self.workspace = changes.workspace;
        for (task, lane) in changes.tasks {
            self.lanes.insert(task.id, lane);
            self.tasks.insert(task.id, task);
        }
        Ok(imported)
    }

    /// Task Master's format, which can say everything that matters here.
    fn imports_tasks(&mut self, tasks: Value) -> Imported {
        self.imports(json!({"tasks": tasks}), false).unwrap()
    }

    fn open_tasks(&self) -> impl Iterator<Item = &Task> {
        self.tasks.values().filter(|task| !task.state.is_final())
    }

    fn state_at(&mut self, id: u32) -> &mut State {
        &mut self.tasks.get_mut(&TaskId(id)).unwrap().state
    }
}

fn source_ids(imported: &Imported) -> Vec<&str> {
    imported.tasks.iter().map(|task| task.source_id.as_str()).collect()
}

/// `T2>T3` for a stated edge, and `T2~T3` for an inferred one.
fn edges(imported: &Imported) -> String {
    let edge = |edge: &Edge| format!("{}{}{}", edge.from, if edge.inferred { '~' } else { '>' }, edge.to);
    imported.edges.iter().map(edge).collect::<Vec<_>>().join(" ")
}

const CHECKLIST: &str = "- [ ] T1 One\n- [x] T2 Two\n- [ ] T3 Three\n";

#[test]
fn a_finished_task_comes_in_done_and_marked() {
    let mut store = Store::default();
    store.imports(CHECKLIST, false).unwrap();
    let marked: Vec<_> = store
        .tasks
        .values()
        .filter(|task| task.origin.was_imported_finished())
        .map(|task| (task.id, task.state))
        .collect();
    assert_eq!(marked, [(TaskId(3), State::Done)]);
    assert_eq!(store.open_tasks().count(), 3);
}

#[test]
fn leaving_out_finished_tasks_keeps_the_order_of_the_rest() {
    let imported = Store::default().imports(CHECKLIST, true).unwrap();
    assert_eq!((source_ids(&imported), imported.left_out), (vec!["T1", "T3"], 1));
    assert_eq!(edges(&imported), "T2~T3");
}

#[test]
fn a_finished_plan_is_done_or_leaves_nothing_to_import() {
    let mut store = Store::default();
    assert_eq!(store.imports("- [x] T1 One", true).unwrap_err().code, ErrorCode::Refused);
    store.imports("- [x] T1 One", false).unwrap();
    assert_eq!((store.tasks.len(), store.open_tasks().count()), (2, 0));
}

#[test]
fn subtasks_wait_for_what_their_task_waits_for() {
    let subtasks = json!([{"id": 1}, {"id": 2, "dependencies": [1]}]);
    let imported = Store::default()
        .imports_tasks(json!([{"id": 7}, {"id": 8, "dependencies": [7], "subtasks": subtasks}]));
    assert_eq!(edges(&imported), "T2>T3 T2~T4 T4>T5");
    assert_eq!(imported.tasks[3].parent_id, Some(TaskId(3)));
}

#[test]
fn the_open_subtask_of_a_finished_task_goes_beside_it() {
    let imported =
        Store::default().imports_tasks(json!([{"id": 1, "status": "done", "subtasks": [{"id": 1}]}]));
    assert_eq!(imported.tasks[1].parent_id, Some(imported.parent_id));
    assert_eq!(imported.warnings, ["`1` is done, so its unfinished subtasks were put beside it."]);
}

#[test]
fn the_same_plan_again_adds_nothing() {
    let mut store = Store::default();
    store.imports(CHECKLIST, false).unwrap();
    store.tasks.get_mut(&TaskId(2)).unwrap().title = "Renamed here".into();
    let before = store.tasks.clone();
    let again = store.imports(CHECKLIST, false).unwrap();
    assert_eq!((again.parent_id, again.existing, again.warnings.len()), (TaskId(1), 3, 0));
    assert_eq!(store.tasks, before);
}

#[test]
fn a_new_task_joins_the_earlier_import() {
    let mut store = Store::default();
    store.imports(CHECKLIST, false).unwrap();
    let again = store.imports(format!("{CHECKLIST}- [ ] T4 Four"), false).unwrap();
    assert_eq!((source_ids(&again), edges(&again).as_str()), (vec!["T4"], "T4~T5"));
    assert_eq!((again.parent_id, store.tasks[&TaskId(1)].planning.shape.step_count()), (TaskId(1), 4));
}

#[test]
fn a_new_task_of_a_finished_import_gets_a_new_parent_once() {
    let mut store = Store::default();
    store.imports("- [x] T1 One", false).unwrap();
    let second = store.imports("- [x] T1 One\n- [ ] T2 Two", false).unwrap();
    let third = store.imports("- [x] T1 One\n- [ ] T2 Two\n- [ ] T3 Three", false).unwrap();
    assert_eq!([second.parent_id, third.parent_id], [TaskId(3); 2]);
    assert_eq!(source_ids(&third), ["T3"]);
}

#[test]
fn an_unstarted_task_that_gained_subtasks_becomes_their_parent() {
    let mut store = Store::default();
    store.imports_tasks(json!([{"id": 1}]));
    let again = store.imports_tasks(json!([{"id": 1, "subtasks": [{"id": 1}]}]));
    assert_eq!(again.tasks[0].parent_id, Some(TaskId(2)));
    assert!(store.tasks[&TaskId(2)].is_parent());
}

#[test]
fn changes_to_imported_tasks_are_named_but_not_applied() {
    let mut store = Store::default();
    store.imports(CHECKLIST, false).unwrap();
    let again =
        store.imports("- [x] T1 One\n- [x] T2 Two\n- [ ] T3 Other (depends on T4)\n- [ ] T4 Four", false);
    assert_eq!(
        again.unwrap().warnings,
        [
            "`T1` is now finished, but T2 stays open. Cancel it if no work is left.",
            r#"`T3` is now "Other (depends on T4)", but T4 stays "Three"."#,
            "`T3` was imported before, as T4, so it does not wait for T5.",
        ]
    );
    assert_eq!(*store.state_at(2), State::Backlog);
}

#[test]
fn a_new_subtask_cannot_close_a_cycle_with_old_tasks() {
    let mut store = Store::default();
    store.imports_tasks(json!([{"id": 7}, {"id": 8, "dependencies": [7]}]));
    let again =
        store.imports_tasks(json!([{"id": 7, "subtasks": [{"id": 1, "dependencies": [8]}]}, {"id": 8}]));
    assert_eq!(edges(&again), "");
    assert!(again.warnings[0].ends_with("so T4 does not wait for T3."), "{:?}", again.warnings);
}

#[test]
fn another_plan_with_the_same_ids_is_new() {
    let mut store = Store::default();
    store.imports(CHECKLIST, false).unwrap();
    assert_eq!(store.imports("- [ ] T1 One\n- [ ] T2 Sort\n- [ ] T3 Ship", false).unwrap().tasks.len(), 3);

    for prompt in ["Add a menu", "Add a cart"] {
        let kodr = json!({"task": prompt, "tasks": [{"id": "verify", "description": "Verify"}]});
        assert_eq!(store.imports(kodr, false).unwrap().tasks.len(), 1);
    }
}

#[test]
fn a_cancelled_task_stays_cancelled_but_a_cancelled_plan_comes_in_afresh() {
    let mut store = Store::default();
    store.imports(CHECKLIST, false).unwrap();
    *store.state_at(4) = State::Cancelled;
    assert!(store.imports(CHECKLIST, false).unwrap().tasks.is_empty());
    *store.state_at(1) = State::Cancelled;
    assert_eq!(store.imports(CHECKLIST, false).unwrap().tasks.len(), 3);
}

#[test]
fn a_shared_step_does_not_make_two_plans_one_but_a_new_title_leaves_a_plan_the_same() {
    let plan = |title, first| {
        let steps = json!([{"id": first, "summary": first}, {"id": "tests", "summary": "Add tests"}]);
        json!({"meta": {"title": title}, "steps": steps})
    };
    let mut store = Store::default();
    store.imports(plan("Export", "writer"), false).unwrap();
    assert_eq!(source_ids(&store.imports(plan("Dark mode", "theme"), false).unwrap()), ["theme", "tests"]);
    assert_eq!(store.imports(plan("CSV export", "writer"), false).unwrap().existing, 2);
}

#[test]
fn a_checklist_without_ids_is_known_again_after_it_was_edited() {
    let mut store = Store::default();
    let first = store.imports("# Library\n- [ ] Model shelves\n- [ ] Record loans", false).unwrap();
    let edited = "# Library\n- [ ] Buy a scanner\n- [x] Model shelves 4c67a9e\n- [ ] Record loans";
    let again = store.imports(edited, false).unwrap();
    assert_eq!((source_ids(&again), again.existing), (vec!["buy-a-scanner"], 2));
    assert_eq!(again.parent_id, first.parent_id);
}

#[test]
fn the_first_subtask_of_a_checklist_waits_for_the_task_before_its_parent() {
    let imported =
        Store::default().imports("- [ ] One\n- [ ] Two\n  - [ ] First\n  - [ ] Second", false).unwrap();
    assert_eq!(edges(&imported), "T2~T3 T2~T4 T4~T5");
}
