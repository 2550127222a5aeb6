//! What passes between a person and a running agent, and the work that an agent starts.

use super::Board;
use super::create::check_objective;
use crate::api::Goal;
use crate::lifecycle::{Actor, Move};
use crate::{
    Disposition, Error, EscalationId, EscalationKind, EventKind, Result, RunId, State, Task, TaskId,
    WaitingOn, text,
};

const MOST_FOLLOW_UPS: usize = 20;

impl Task {
    /// Between its agent's end and its review or merge, there is nobody to hear one.
    pub(super) fn takes_messages(&self) -> bool {
        self.waits_for_review() || !(self.state.is_final() || self.is_past_its_agent())
    }

    fn is_past_its_agent(&self) -> bool {
        matches!(self.state, State::Verifying | State::Accepted | State::Merging)
    }
}

impl Board {
    /// A running agent reads what is new in `feedback` whenever its turn ends.
    pub(super) fn message(&mut self, id: TaskId, words: &str) -> Result<String> {
        check_objective(words, "message")?;
        let task = self.task(id)?;
        if task.state.is_final() {
            Move::Reopen.check(id, task.state, Actor::Person)?;
        }
        if !task.takes_messages() {
            return Err(Error::refused(format!(
                "{id} is being checked or merged, so no agent would hear that. Send it once the gates have ended."
            )));
        }
        let (state, is_limited) = (task.state, task.waiting_on == Some(WaitingOn::RateLimit));
        let open = |offer| self.open_escalations().find(|it| it.task_id == id && it.offers(offer));
        let answer = open(Disposition::Retry).map(|it| (it.id, Disposition::Retry)).or_else(|| {
            open(Disposition::Answer).filter(|_| state.is_running()).map(|it| (it.id, Disposition::Answer))
        });
        self.record(EventKind::Decision, Some(id), format!("Message: {}", text::title(words)));
        if let Some((escalation, disposition)) = answer {
            self.decide(escalation, disposition, Some(words), &Default::default())?;
            return Ok(format!("{id} goes on with your message."));
        }
        self.task_mut(id)?.feedback.push(words.to_owned());
        match state {
            State::Assigned | State::InProgress => {
                return Ok(format!("The agent on {id} gets it when its turn ends."));
            }
            State::Verifying => self.run_again(id, Move::Reopen, None)?.restart_candidates(),
            State::Failed => drop(self.run_again(id, Move::Retry, None)?),
            _ if is_limited => {
                self.workspace.parked.clear();
                self.task_mut(id)?.not_before = None;
            }
            _ if self.task(id)?.is_parent() => {
                return Ok(format!(
                    "The steps of {id} that start from now on get it. Message a running step itself."
                ));
            }
            _ => return Ok(format!("The agent gets it when {id} starts.")),
        }
        Ok(format!("{id} goes on with your message."))
    }

    /// The agent had ended before it could hear a message, so it runs once more.
    pub fn go_on(&mut self, id: TaskId) -> Result<()> {
        self.make(id, Move::Interrupt, Actor::Engine, "Goes on, with a new message")?.restart_candidates();
        Ok(())
    }

    /// Asking the same again, as after a time-out, gives the question that is already open.
    pub fn ask_person(&mut self, run: RunId, question: &str) -> Result<EscalationId> {
        check_objective(question, "question")?;
        self.require_running(run.task)?;
        let is_same = |open: &&crate::Escalation| open.run_id == Some(run) && open.detail == question;
        if let Some(open) = self.open_escalations().find(is_same) {
            return Ok(open.id);
        }
        let title = format!("The agent on {} has a question", run.task);
        let escalation = self.raise(run.task, EscalationKind::AgentQuestion, title, question.to_owned());
        escalation.run_id = Some(run);
        let id = escalation.id;
        self.update_wait_for_person(run.task);
        Ok(id)
    }

    /// Ties a permission request to its run, and offers to allow the like of it for good.
    pub fn offer_rule(&mut self, id: EscalationId, run: RunId, rule: String) {
        if let Some(escalation) = self.escalations.get_mut(&id) {
            (escalation.run_id, escalation.rule) = (Some(run), Some(rule));
        }
    }

    /// Nobody is left to hear the answers.
    pub fn withdraw_questions(&mut self, run: RunId) {
        self.withdraw(run, |_| true);
    }

    /// Its agent will ask again. An open question stays, since its answer comes as a message.
    pub fn withdraw_permissions(&mut self, run: RunId) {
        self.withdraw(run, |kind| kind == EscalationKind::Permission);
    }

    fn withdraw(&mut self, run: RunId, matches: impl Fn(EscalationKind) -> bool) {
        let asked = self.open_escalations().filter(|open| open.run_id == Some(run) && matches(open.kind));
        let asked: Vec<_> = asked.map(|open| open.id).collect();
        for &id in &asked {
            self.resolve(id, None, None);
            self.update_wait_for_person(run.task);
        }
    }

    pub(super) fn require_running(&self, id: TaskId) -> Result<()> {
        match self.task(id)?.state {
            State::InProgress => Ok(()),
            _ => Err(Error::refused(format!("{id} is no longer running."))),
        }
    }

    /// An id for a helper, or for a candidate after the first.
    pub fn another_run(&mut self, id: TaskId) -> Result<RunId> {
        let task = self.task_mut(id)?;
        task.run_count += 1;
        Ok(RunId { task: id, number: task.run_count })
    }

    /// It waits in the backlog for a person, and for the task that it follows.
    pub fn add_follow_up(&mut self, by: RunId, goal: Goal) -> Result<TaskId> {
        if self.open_tasks().filter(|task| task.created_by == Some(by)).count() >= MOST_FOLLOW_UPS {
            return Err(Error::refused(format!(
                "A run may create {MOST_FOLLOW_UPS} tasks. Name the rest in your final message."
            )));
        }
        let workspace = self.task(by.task)?.spec.workspace.clone();
        let id = self.add_goal(Goal { backlog: true, ..goal }, &workspace)?;
        let task = self.task_mut(id)?;
        (task.created_by, task.depends_on) = (Some(by), vec![by.task]);
        Ok(id)
    }

    /// Records the profile that a new task would get if it started now.
    pub fn route(&mut self, id: TaskId, (profile, rule): (String, crate::ProfileRule)) -> Result<()> {
        let task = self.task_mut(id)?;
        (task.profile, task.profile_rule) = (Some(profile), Some(rule));
        Ok(())
    }
}
