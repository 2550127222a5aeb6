//! A task's pull request. A plan whose output is one stays open until GitHub has merged it.

use super::Board;
use crate::api::{PullRequest, PullStatus, Thread};
use crate::github::Errand;
use crate::lifecycle::{Actor, Move};
use crate::{
    Disposition, Error, EscalationKind, EventKind, Failure, OutputType, Result, State, Task, TaskId,
    TaskKind, WaitingOn,
};

impl Task {
    /// It is finished, may have merged something, and has no pull request that still counts.
    pub fn can_open_pull_request(&self) -> bool {
        let is_spent = |pull: &PullRequest| matches!(pull.status, PullStatus::Failed | PullStatus::Closed);
        let has_merged = self.merge_commit.is_some() || (self.is_parent() && !self.imported);
        (self.state, self.kind) == (State::Done, TaskKind::Work)
            && has_merged
            && self.pull_request.as_ref().is_none_or(is_spent)
    }

    pub fn is_opening_pull_request(&self) -> bool {
        self.pull_request.as_ref().is_some_and(|pull| pull.status == PullStatus::Opening)
    }
}

const NEEDS: &str = "A pull request needs GITHUB_TOKEN on the server, and a remote `origin` on that GitHub.";

impl Board {
    /// With no repository nothing follows a pull request, so a task that waits for one asks a person.
    pub fn found_on_github(&mut self, repository: Option<String>) -> Result<()> {
        let is_lost = repository.is_none();
        self.workspace.github.repository = repository;
        for id in self.workspace.github.pull_requests.clone().into_iter().filter(|_| is_lost) {
            let task = self.task(id)?;
            if !task.state.is_final() || task.is_opening_pull_request() {
                self.fail_pull_request(id, Failure::new(crate::FailureCode::Internal, NEEDS))?;
            }
        }
        Ok(())
    }

    fn repository(&self) -> Result<String> {
        self.workspace.github.repository.clone().ok_or_else(|| Error::refused(NEEDS))
    }

    pub(super) fn open_pull_request(&mut self, id: TaskId) -> Result<String> {
        let repository = self.repository()?;
        if !self.task(id)?.can_open_pull_request() {
            return Err(Error::refused(format!(
                "{id} has a pull request already, or no merged work. Name a goal or plan that is done."
            )));
        }
        self.begin_pull_request(id)?;
        Ok(format!("Gating {id} on its own. Its pull request then opens on {repository}."))
    }

    fn begin_pull_request(&mut self, id: TaskId) -> Result<()> {
        let stale: Vec<_> =
            self.open_escalations().filter(|open| open.task_id == id).map(|open| open.id).collect();
        stale.into_iter().for_each(|escalation| self.resolve(escalation, None, None));
        self.set_pull_request(id, PullRequest::opening(), "Preparing a pull request".to_owned())
    }

    fn set_pull_request(&mut self, id: TaskId, pull: PullRequest, message: String) -> Result<()> {
        let followed = &mut self.workspace.github.pull_requests;
        _ = if pull.is_live() { followed.insert(id) } else { followed.remove(&id) };
        self.task_mut(id)?.pull_request = Some(pull);
        self.record(EventKind::Decision, Some(id), message);
        Ok(())
    }

    /// Begins the one that the task's spec asks for, once its work has merged.
    pub(super) fn begin_wanted_pull_request(&mut self, id: TaskId) -> Result<()> {
        let task = self.task(id)?;
        let is_wanted = task.spec.output_type == Some(OutputType::Pr) && task.parent_id.is_none();
        if !is_wanted || task.pull_request.is_some() {
            return Ok(());
        }
        if self.workspace.github.repository.is_some() {
            return self.begin_pull_request(id);
        }
        let why = "No pull request: that needs GITHUB_TOKEN, and a remote `origin` on GitHub";
        self.record(EventKind::Decision, Some(id), why);
        Ok(())
    }

    /// For a parent whose steps have all merged. Returns whether it must stay open.
    pub(super) fn await_pull_request(&mut self, id: TaskId) -> Result<bool> {
        self.begin_wanted_pull_request(id)?;
        let is_live = self.task(id)?.pull_request.as_ref().is_some_and(PullRequest::is_live);
        if is_live {
            self.wait(id, Some(WaitingOn::PullRequest));
        }
        Ok(is_live)
    }

    /// `version` is the plan's when the work on this began. A replan or a cancel since has outdated it.
    pub fn pull_request_opened(
        &mut self,
        id: TaskId,
        version: u32,
        thread: Thread,
        branch: String,
    ) -> Result<()> {
        if !self.still_wants_pull_request(id, version)? {
            let errand = Errand::Retire { task: id, issue: None, pull: Some(thread), branch: Some(branch) };
            self.workspace.github.errands.push(errand);
            return Ok(());
        }
        let message = format!("Opened pull request #{} on {}", thread.number, thread.repository);
        let pull = PullRequest {
            status: PullStatus::Open,
            thread: Some(thread),
            branch: Some(branch),
            failure: None,
        };
        self.set_pull_request(id, pull, message)
    }

    fn still_wants_pull_request(&self, id: TaskId, version: u32) -> Result<bool> {
        self.task(id).map(|task| task.plan_version() == version && task.is_opening_pull_request())
    }

    pub fn pull_request_failed(&mut self, id: TaskId, version: u32, failure: Failure) -> Result<()> {
        if !self.still_wants_pull_request(id, version)? {
            return Ok(());
        }
        self.fail_pull_request(id, failure)
    }

    fn fail_pull_request(&mut self, id: TaskId, failure: Failure) -> Result<()> {
        let pull = PullRequest {
            status: PullStatus::Failed,
            failure: Some(failure.clone()),
            ..PullRequest::opening()
        };
        self.set_pull_request(id, pull, format!("No pull request: {}", failure.detail))?;
        self.ask_about_pull_request(id, format!("The pull request for {id} could not be opened"), failure)
    }

    /// GitHub says that it is no longer open.
    pub fn pull_request_ended(&mut self, id: TaskId, number: u64, is_merged: bool) -> Result<()> {
        let task = self.task(id)?;
        let is_ours = |pull: &PullRequest| pull.thread.as_ref().is_some_and(|thread| thread.number == number);
        let Some(pull) = task.pull_request.clone().filter(is_ours) else { return Ok(()) };
        let (status, is_awaited) =
            (if is_merged { PullStatus::Merged } else { PullStatus::Closed }, !task.state.is_final());
        self.set_pull_request(
            id,
            PullRequest { status, ..pull },
            format!("Pull request #{number} was {status}"),
        )?;
        if is_awaited && !is_merged {
            let failure = Failure::new(crate::FailureCode::Internal, "Its steps stay on sdlc/integration.");
            self.ask_about_pull_request(
                id,
                format!("The pull request for {id} was closed unmerged"),
                failure,
            )?;
        }
        Ok(())
    }

    fn ask_about_pull_request(&mut self, id: TaskId, title: String, failure: Failure) -> Result<()> {
        let (kind, is_final) = (EscalationKind::PullRequest, self.task(id)?.state.is_final());
        let escalation = match is_final {
            true => self.raise(id, kind, title, failure.detail),
            false => self.escalate(id, kind, title, failure.detail)?,
        };
        escalation.evidence = failure.evidence;
        if is_final {
            escalation.dispositions = vec![Disposition::Retry, Disposition::Leave];
        }
        Ok(())
    }

    pub(super) fn retry_pull_request(&mut self, id: TaskId) -> Result<()> {
        self.repository()?;
        if !self.task(id)?.state.is_final() {
            self.make(id, Move::Republish, Actor::Person, "Trying its pull request again")?;
        }
        self.begin_pull_request(id)
    }

    /// One that is not open yet is given up. One that is open stays for a person to close.
    pub(super) fn abandon_pull_request(&mut self, id: TaskId) -> Result<()> {
        if self.task(id)?.is_opening_pull_request() {
            self.task_mut(id)?.pull_request = None;
            self.workspace.github.pull_requests.remove(&id);
        }
        Ok(())
    }

    /// Forgets the task's pull request, and has GitHub tidied up.
    pub(super) fn retire_on_github(&mut self, id: TaskId) -> Result<()> {
        let task = self.task_mut(id)?;
        let (pull, branch) = task.pull_request.take().map_or((None, None), |pull| (pull.thread, pull.branch));
        let issue = task.issue.clone();
        self.workspace.github.pull_requests.remove(&id);
        if issue.is_some() || pull.is_some() {
            self.workspace.github.errands.push(Errand::Retire { task: id, issue, pull, branch });
        }
        Ok(())
    }
}
