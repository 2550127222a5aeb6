//! Faults that would fail every task alike: a base that fails its checks, and a profile that is out of credit.
//!
//! The first task to meet one reports it, and the others wait for that task. So Now shows one card, and one
//! retry lets all of them go on.

use serde::{Deserialize, Serialize};

use super::{Board, Checked};
use crate::lifecycle::{Actor, Move};
use crate::{Disposition, EscalationKind, Failure, Result, State, Task, TaskId, WaitingOn};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RedBase {
    reporter: Option<TaskId>,
    /// Names the commit and the settings that failed.
    key: String,
}

impl Task {
    /// A repair has been paid for already, and a report runs no gates.
    pub fn needs_checked_base(&self) -> bool {
        self.work.is_none() && !self.fixes_base && !self.is_report()
    }

    /// For a run that was assigned and never began.
    fn give_back_run_number(&mut self) {
        (self.run_count, self.lead_run) = (self.run_count.saturating_sub(1), None);
    }
}

impl Board {
    fn still_reports(&self, id: TaskId) -> bool {
        self.task(id).is_ok_and(|task| matches!(task.state, State::Failed | State::Escalated))
    }

    /// A person who starts work may have mended the cause, so it is looked for again.
    pub(super) fn lift_holds(&mut self) {
        self.workspace.red_base.iter_mut().for_each(|red| red.reporter = None);
        self.workspace.out_of_credit.clear();
    }

    pub fn waits_for_base(&self, task: &Task) -> bool {
        let is_being_fixed = || self.open_tasks().any(|other| other.fixes_base);
        let is_red =
            |red: &RedBase| red.reporter.is_some_and(|id| self.still_reports(id)) || is_being_fixed();
        task.needs_checked_base() && self.workspace.red_base.as_ref().is_some_and(is_red)
    }

    /// `key` names the base and the settings as they are now. A fault with others no longer counts.
    pub fn know_base(&mut self, key: &str) {
        self.workspace.red_base.take_if(|red| red.key != key);
    }

    pub fn base_passed(&mut self, key: String) {
        (self.workspace.checked_base, self.workspace.red_base) = (Some(key), None);
        self.workspace.guessed_gates.clear();
    }

    /// No agent has started on `id`. The failure's detail ends with what to do.
    pub fn base_failed(&mut self, id: TaskId, key: String, checked: Checked, branch: &str) -> Result<()> {
        let Checked { failure, red_base_gate } = checked;
        self.workspace.red_base = Some(RedBase { reporter: Some(id), key });
        self.make(id, Move::Fail, Actor::Engine, format!("On {branch}: {}", failure.detail))?
            .give_back_run_number();
        let Some(gate) = red_base_gate else {
            self.task_mut(id)?.failure = Some(failure);
            return Ok(());
        };
        let title = format!("The {gate} gate already fails on {branch}");
        let detail = format!("{} No agent was started.", failure.detail);
        let escalation = self.escalate(id, EscalationKind::RedBase, title, detail)?;
        (escalation.evidence, escalation.gate) = (failure.evidence, Some(gate));
        escalation.dispositions.insert(2, Disposition::StartAnyway);
        Ok(())
    }

    pub fn wait_for_base(&mut self, id: TaskId) -> Result<()> {
        self.send_back_to_wait(id, WaitingOn::Base)?.give_back_run_number();
        Ok(())
    }

    pub(super) fn accept_red_base(&mut self) {
        self.workspace.checked_base = self.workspace.red_base.take().map(|red| red.key);
    }

    /// Whether each profile that could run the task is out of credit.
    pub(super) fn are_out_of_credit(&self, profiles: &[String]) -> bool {
        let is_stopped =
            |name| self.workspace.out_of_credit.get(name).is_some_and(|&id| self.still_reports(id));
        !profiles.is_empty() && profiles.iter().all(is_stopped)
    }

    pub fn ran_out_of_credit(&mut self, id: TaskId, failure: Failure) -> Result<()> {
        let profile = failure.profile.clone().unwrap_or_default();
        if self.are_out_of_credit(std::slice::from_ref(&profile)) {
            return self.send_back_to_wait(id, WaitingOn::Credit).map(drop);
        }
        self.workspace.out_of_credit.insert(profile, id);
        self.fail(id, failure, 0)
    }

    fn send_back_to_wait(&mut self, id: TaskId, on: WaitingOn) -> Result<&mut Task> {
        let task = self.make(id, Move::Interrupt, Actor::Engine, on.label())?;
        task.waiting_on = Some(on);
        Ok(task)
    }
}
