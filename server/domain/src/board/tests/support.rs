//! Boards for tests, and short names for what tests do to them.

use api::{Action, ActionKind, Failure, FailureCode, NextKind, Result, State, TaskId};

use crate::Task;
use crate::board::next_action::{WorkspaceFacts, next_action};
use crate::board::{Board, WorkspaceState, actions, failures, import, propagate, schedule};
use crate::plan::{Plan, PlanStep};
use crate::planner::Inferred;

pub fn board() -> Board {
    Board::new(WorkspaceState::default(), Vec::new(), 0)
}

/// Each step is given as its list of prerequisites, by position.
pub fn plan(steps: &[&[usize]]) -> Plan {
    let step = |(index, after): (usize, &&[usize])| PlanStep {
        id: index.to_string(),
        objective: "A step".to_owned(),
        depends_on: after.to_vec(),
        ..PlanStep::default()
    };
    Plan {
        objective: "A plan".to_owned(),
        steps: steps.iter().enumerate().map(step).collect(),
        ..Plan::default()
    }
}

/// T1 is the parent, and the steps are T2 onwards.
pub fn planned(steps: &[&[usize]]) -> Board {
    let mut board = board();
    import::import(&mut board, plan(steps), "/repo", &[], false, &crate::BaseBranch::USUAL).unwrap();
    propagate::run(&mut board);
    board
}

impl Board {
    pub(super) fn done(&mut self, action: &Action) -> Result<()> {
        let names = vec!["Rust".to_owned()];
        actions::act(
            self,
            action,
            &Inferred { languages: names.clone(), frameworks: names, warnings: Vec::new() },
        )?;
        propagate::run(self);
        Ok(())
    }

    pub(super) fn asked(&mut self, action: ActionKind, task: u32) -> Result<()> {
        self.done(&Action::new(action, (task > 0).then_some(TaskId(task))))
    }

    pub(super) fn started(&mut self, slots: u32) -> Vec<u32> {
        propagate::run(self);
        schedule::assign(self, slots, |_| Vec::new()).unwrap().iter().map(|run| run.task.0).collect()
    }

    pub(super) fn at(&self, task: u32) -> &Task {
        &self.tasks.loaded[&TaskId(task)]
    }

    pub(super) fn failed(&mut self, task: u32, code: FailureCode, detail: &str) -> State {
        self.started(9);
        failures::fail(self, TaskId(task), Failure::new(code, detail), 3).unwrap();
        propagate::run(self);
        self.at(task).state
    }

    pub(super) fn next_kinds(&self, facts: &WorkspaceFacts) -> Vec<NextKind> {
        next_action(self, facts).0.steps().map(|step| step.kind).collect()
    }
}
