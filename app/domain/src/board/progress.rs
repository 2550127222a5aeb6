//! What the engine reports as an attempt goes on, and what follows from each report.

use super::Board;
use crate::acceptance::{is_same_failure, review_reason};
use crate::agents::Outage;
use crate::config::AutoAccept;
use crate::lifecycle::{Actor, Move};
use crate::permission::Request;
use crate::risk::Assessment;
use crate::{
    CommitId, EscalationId, EscalationKind, EventKind, Failure, FailureCode, GateResult, Result, State,
    TaskId, WaitingOn, Work, text,
};

/// A failure, and whether it is the task's fault.
pub struct Checked {
    pub failure: Failure,
    /// The gate that failed, if the commit that the work started from fails it too.
    pub red_base_gate: Option<String>,
}

impl From<Failure> for Checked {
    fn from(failure: Failure) -> Self {
        Self { failure, red_base_gate: None }
    }
}

impl crate::Task {
    /// A plan that is not valid goes back once.
    pub(super) fn attempt_limit(&self, configured: u32) -> u32 {
        if self.phase == crate::Phase::Refine { 2 } else { configured }
    }
}

impl FailureCode {
    /// Another turn by an agent could mend it.
    fn is_repairable(self) -> bool {
        !matches!(self, Self::SetupFailed | Self::AgentUnavailable | Self::Internal)
    }

    fn is_from_merging(self) -> bool {
        matches!(self, Self::MergeConflict | Self::MergeGateFailed)
    }
}

impl Board {
    pub fn agent_started(&mut self, id: TaskId, profile: &str) -> Result<()> {
        self.make(id, Move::Start, Actor::Engine, format!("The agent {profile} started")).map(drop)
    }

    /// Recorded before the agent starts, so that the markers are looked for however its run ends.
    pub fn hand_over_conflicts(&mut self, id: TaskId, files: Vec<String>) -> Result<()> {
        let conflicts = &mut self.task_mut(id)?.conflicts;
        conflicts.extend(files);
        conflicts.sort();
        conflicts.dedup();
        Ok(())
    }

    /// The next run goes on from this commit.
    pub fn keep_work(&mut self, work: Work) -> Result<()> {
        let task = self.task_mut(work.run.task)?;
        (task.work, task.catch_up) = (Some(work), false);
        Ok(())
    }

    pub fn keep_report(&mut self, id: TaskId, report: String) -> Result<()> {
        self.task_mut(id)?.report = Some(report);
        Ok(())
    }

    pub fn agent_finished(&mut self, id: TaskId) -> Result<()> {
        self.make(id, Move::Verify, Actor::Engine, "The agent finished, and its work is committed")?
            .rate_limits = 0;
        Ok(())
    }

    pub fn interrupt(&mut self, id: TaskId) -> Result<()> {
        self.make(id, Move::Interrupt, Actor::Engine, "Interrupted; it goes on from its saved work").map(drop)
    }

    /// Costs no attempt.
    pub fn try_later(&mut self, id: TaskId, cause: Outage) -> Result<()> {
        let delay = super::parking::back_off(self.task(id)?.rate_limits);
        let message = format!("{}; trying again in {}", cause.describe(), text::duration(delay as u64));
        let not_before = Some(self.now + delay);
        let task = self.make(id, Move::Interrupt, Actor::Engine, message)?;
        (task.not_before, task.waiting_on) = (not_before, Some(WaitingOn::RateLimit));
        task.rate_limits += 1;
        Ok(())
    }

    pub fn over_budget(&mut self, id: TaskId, key: &str) -> Result<()> {
        let detail = format!("Its work so far is saved. Raise {key} in Settings, then try again.");
        self.escalate(id, EscalationKind::Budget, format!("{id} has reached its budget"), detail).map(drop)
    }

    pub fn ask_permission(&mut self, id: TaskId, request: Request) -> Result<EscalationId> {
        self.require_running(id)?;
        let title = format!("The agent on {id} asks: {}", text::title(&request.title));
        let escalation =
            self.raise(id, EscalationKind::Permission, title, "It waits for your answer.".to_owned());
        escalation.evidence = Some(request.detail).filter(|detail| !detail.is_empty());
        let escalation = escalation.id;
        self.update_wait_for_person(id);
        Ok(escalation)
    }

    pub(super) fn update_wait_for_person(&mut self, id: TaskId) {
        let is_asking = self.open_escalations().any(|open| open.task_id == id);
        self.wait(id, is_asking.then_some(WaitingOn::Person));
    }

    pub fn set_risk(&mut self, id: TaskId, assessment: Assessment) -> Result<()> {
        let task = self.task_mut(id)?;
        (task.risk, task.risk_reasons) = (Some(assessment.risk), assessment.reasons);
        Ok(())
    }

    /// No gate failed: the change is accepted, or waits for a reviewer. `unplanned` are the files that it
    /// touches beyond the Architect's guess.
    pub fn verified(
        &mut self,
        id: TaskId,
        gates: &[GateResult],
        policy: AutoAccept,
        unplanned: &[String],
    ) -> Result<()> {
        let task = self.task(id)?;
        Move::Accept.check(id, task.state, Actor::Engine)?;
        let risk = task.risk.unwrap_or(crate::Risk::R4);
        let own_reason = match unplanned {
            _ if task.is_report() => Some("a person accepts a report".to_owned()),
            [] => None,
            files => Some(format!("it touches {}, which the plan did not expect", text::list(files))),
        };
        let passed = Vec::from_iter(gates.iter().filter(|it| !it.unaffected).map(|it| &it.gate));
        if !passed.is_empty() {
            self.record(EventKind::GatesRan, Some(id), format!("Passed {}", text::list(passed)));
        }
        if let Some(reason) = own_reason.or_else(|| review_reason(risk, gates, policy)) {
            self.record(EventKind::ReviewRequested, Some(id), format!("Needs a review: {reason}"));
            self.wait(id, Some(WaitingOn::Review));
        } else {
            self.make(id, Move::Accept, Actor::Engine, "Accepted")?;
            self.record(
                EventKind::Decision,
                Some(id),
                format!("Accepted by policy: {risk}, and the gates passed"),
            );
        }
        let task = self.task_mut(id)?;
        (task.failure, task.conflicts) = (None, Vec::new());
        if !unplanned.is_empty() {
            task.risk_reasons.insert(0, format!("Leaves the paths of its plan: {}", text::list(unplanned)));
        }
        Ok(())
    }

    /// Records the failure, then repairs, escalates, or leaves the task for a person to retry.
    pub fn fail(&mut self, id: TaskId, checked: impl Into<Checked>, max_attempts: u32) -> Result<()> {
        let Checked { failure, red_base_gate } = checked.into();
        let code = failure.code;
        let task = self.make(id, Move::Fail, Actor::Engine, &failure.detail)?;
        let is_repeat = task.failure.as_ref().is_some_and(|earlier| is_same_failure(earlier, &failure));
        let red_base_gate = red_base_gate.filter(|_| !task.fixes_base);
        let is_first_merge_failure = code.is_from_merging() && task.merge_failures == 0;
        task.attempts_used +=
            u32::from(code.is_repairable() && !is_first_merge_failure && red_base_gate.is_none());
        task.merge_failures += u32::from(code.is_from_merging());
        task.catch_up |= code.is_from_merging();
        (task.failure, task.merge_commit) = (Some(failure.clone()), None);
        let used = task.attempts_used - task.attempts_forgiven;
        let max_attempts = task.attempt_limit(max_attempts);

        if let Some(gate) = red_base_gate {
            let title = format!("The {gate} gate already fails without {id}");
            let detail = "No change can pass until the base does. Fix it first, edit the gate in Settings and \
                          try again, or disable the gate.";
            let escalation = self.escalate(id, EscalationKind::RedBase, title, detail.to_owned())?;
            (escalation.evidence, escalation.gate) = (failure.evidence, Some(gate));
        } else if code.is_repairable() && is_repeat {
            let title = format!("{id} failed the same way twice");
            let detail = format!("{} A note for the agent may help it past this.", failure.detail);
            self.escalate(id, EscalationKind::RepeatedFailure, title, detail)?.evidence = failure.evidence;
        } else if code.is_repairable() && used < max_attempts {
            let message = format!("Sent back for repair, attempt {} of {max_attempts}", used + 1);
            self.make(id, Move::Repair, Actor::Engine, message)?;
        }
        Ok(())
    }

    pub fn begin_merge(&mut self, id: TaskId) -> Result<()> {
        if self.task(id)?.state != State::Merging {
            self.make(id, Move::BeginMerge, Actor::Engine, "Checking it together with sdlc/integration")?;
        }
        Ok(())
    }

    /// Recorded before the branch moves, and withdrawn with `None` if it did not. While set, cancel is refused.
    pub fn intend_merge(&mut self, id: TaskId, commit: Option<CommitId>) -> Result<()> {
        Move::Merge.check(id, self.task(id)?.state, Actor::Engine)?;
        self.task_mut(id)?.merge_commit = commit;
        Ok(())
    }

    pub fn merged(&mut self, id: TaskId, commit: CommitId) -> Result<()> {
        let message = format!("Merged into sdlc/integration as {}", commit.short());
        let task = self.make(id, Move::Merge, Actor::Engine, message)?;
        task.merge_commit = Some(commit);
        if let Some(original) = task.undoes() {
            self.task_mut(original)?.reverted_by = Some(id);
            self.record(EventKind::Decision, Some(original), format!("Reverted by {id}"));
        }
        self.begin_wanted_pull_request(id)
    }
}
