mod properties;

use super::testing::board;
use super::*;
use crate::api::{Action, ActionKind, FLOW_TASKS, Goal, MapGraph, NextKind, Step, TaskEdit};
use crate::plan::Plan;
use crate::{Failure, FailureCode, WaitingOn};

/// T1 is the parent, and the steps are T2 onwards. Each is its list of prerequisites, by position.
fn planned(steps: &[&[usize]]) -> Board {
    let step = |(index, after): (usize, &&[usize])| {
        let after: Vec<_> = after.iter().map(usize::to_string).collect();
        serde_json::json!({"id": index.to_string(), "summary": "A step", "depends_on": after})
    };
    let plan = serde_json::json!({"steps": steps.iter().enumerate().map(step).collect::<Vec<_>>()});
    let mut board = board();
    board.add_plan(Plan::parse(&plan.to_string()).unwrap(), "/repo").unwrap();
    board.settle();
    board
}

impl Board {
    fn done(&mut self, action: &Action) -> Result<crate::api::ActionOutcome> {
        let stack = vec!["Rust".to_owned()];
        self.act(
            action,
            &crate::stack::Inferred { languages: stack.clone(), frameworks: stack, warnings: Vec::new() },
        )
    }

    fn asked(&mut self, action: ActionKind, task: u32) -> Result<()> {
        self.done(&Action::new(action, (task > 0).then_some(TaskId(task)))).map(drop)
    }

    fn started(&mut self, workers: u32) -> Vec<u32> {
        self.settle();
        self.schedule(workers, |_| Vec::new()).unwrap().iter().map(|run| run.task.0).collect()
    }

    fn at(&self, task: u32) -> &Task {
        &self.tasks[&TaskId(task)]
    }

    fn failed(&mut self, task: u32, code: FailureCode, detail: &str) -> State {
        self.started(9);
        self.fail(TaskId(task), Failure::new(code, detail), 3).unwrap();
        self.settle();
        self.at(task).state
    }

    fn next_kinds(&self, situation: &Situation) -> Vec<NextKind> {
        self.next_action(situation).0.steps().map(|step| step.kind).collect()
    }
}

#[test]
fn the_longest_chain_starts_first() {
    let mut board = planned(&[&[], &[], &[1], &[2]]);
    board.asked(ActionKind::Dispatch, 0).unwrap();
    assert_eq!(board.started(1), [3]);
    assert_eq!(board.at(2).waiting_on, Some(WaitingOn::Slot));
}

#[test]
fn overlapping_paths_wait_and_a_task_without_paths_locks_nothing() {
    let mut board = board();
    for paths in [vec!["src/**"], vec!["src/a.rs"], vec!["docs"], vec![]] {
        let paths = paths.into_iter().map(str::to_owned).collect();
        board.add_goal(Goal { goal: "Go".into(), paths, ..Goal::default() }, "/repo").unwrap();
    }
    assert_eq!(board.started(9), [1, 3, 4]);
    assert_eq!(board.at(2).waiting_on, Some(WaitingOn::Paths));
}

#[test]
fn dispatch_pulls_in_prerequisites_and_nothing_else() {
    let mut board = planned(&[&[], &[0], &[]]);
    board.asked(ActionKind::Dispatch, 3).unwrap();
    assert_eq!([2, 3, 4].map(|task| board.at(task).requested), [true, true, false]);
}

#[test]
fn spent_attempts_block_dependents_until_a_retry() {
    let mut board = planned(&[&[], &[0], &[1]]);
    board.asked(ActionKind::Dispatch, 0).unwrap();
    let states = ["a", "b", "c"].map(|detail| board.failed(2, FailureCode::GateFailed, detail));
    assert_eq!(states, [State::Ready, State::Ready, State::Failed]);
    assert_eq!(board.at(4).state, State::Blocked);

    board.asked(ActionKind::Retry, 2).unwrap();
    assert_eq!(board.at(4).state, State::Backlog);
    assert_eq!(board.failed(2, FailureCode::GateFailed, "d"), State::Ready);
    assert_eq!(board.failed(2, FailureCode::GateFailed, "d"), State::Escalated);
}

#[test]
fn the_first_merge_failure_and_a_missing_agent_cost_no_attempt() {
    let mut board = planned(&[&[]]);
    board.asked(ActionKind::Dispatch, 0).unwrap();
    board.failed(2, FailureCode::MergeConflict, "a");
    assert_eq!(board.at(2).attempts_used, 0);
    board.failed(2, FailureCode::MergeConflict, "b");
    assert_eq!(board.failed(2, FailureCode::AgentUnavailable, "c"), State::Failed);
    assert_eq!(board.at(2).attempts_used, 1);
}

#[test]
fn a_cancelled_step_can_be_dropped_and_its_parent_asks_at_the_end() {
    let mut board = planned(&[&[], &[0]]);
    board.asked(ActionKind::Cancel, 2).unwrap();
    assert_eq!(board.next_kinds(&Situation::default())[0], NextKind::Decide);
    board.asked(ActionKind::Unblock, 3).unwrap();
    assert_eq!(board.at(3).state, State::Backlog);

    board.asked(ActionKind::Cancel, 3).unwrap();
    board.done(&Action::decide(EscalationId(1), Disposition::Finish, None)).unwrap();
    assert_eq!(board.at(1).state, State::Done);
}

#[test]
fn steps_inherit_prerequisites_and_cannot_wait_for_their_parent() {
    let mut board = planned(&[&[], &[0]]);
    let steps = ["One", "Two"].map(|title| Step { title: title.into(), detail: None }).to_vec();
    board.done(&Action { steps, ..Action::new(ActionKind::Breakdown, Some(TaskId(3))) }).unwrap();
    assert_eq!([&board.at(4).depends_on[..], &board.at(5).depends_on[..]], [[TaskId(2)], [TaskId(4)]]);

    let edit = Some(TaskEdit { depends_on: Some(vec![TaskId(3)]), ..TaskEdit::default() });
    let refusal = board.done(&Action { edit, ..Action::new(ActionKind::Edit, Some(TaskId(5))) }).unwrap_err();
    assert!(refusal.detail.contains("a cycle, T3 → T5 → T3"), "{refusal}");
}

#[test]
fn the_next_action_lists_every_match_in_order() {
    use NextKind::*;
    assert_eq!(board().next_kinds(&Situation::default()), [Start]);
    let mut board = planned(&[&[], &[], &[], &[]]);
    board.asked(ActionKind::Dispatch, 2).unwrap();
    board.failed(2, FailureCode::SetupFailed, "no");
    board.asked(ActionKind::Queue, 3).unwrap();
    board.asked(ActionKind::Dispatch, 4).unwrap();
    let situation = Situation { unlanded: 1, agent_installs: Some(Vec::new()), ..Situation::default() };
    assert_eq!(board.next_kinds(&situation), [Setup, Retry, Queue, Dispatch, Land, Watch]);
}

#[test]
fn a_large_map_folds_finished_plans_only() {
    let mut board = planned(&[&[][..]; 70]);
    let tasks = |board: &Board| board.tasks.values().take(FLOW_TASKS).cloned().collect::<Vec<_>>();
    assert_eq!(MapGraph::of(&tasks(&board), false).nodes.len(), 71);
    board.asked(ActionKind::Cancel, 1).unwrap();
    let folded = MapGraph::of(&tasks(&board), false);
    assert_eq!((folded.nodes, folded.folded_plans, folded.folded_steps), (vec![TaskId(1)], 1, 70));
    assert_eq!(MapGraph::of(&tasks(&board), true).edges.len(), 70);
}
