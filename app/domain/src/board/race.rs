//! Best-of-N: several runs of one task, each with work of its own until a reviewer picks one.

use super::Board;
use crate::lifecycle::{Actor, Move};
use crate::risk::Assessment;
use crate::{
    Candidate, CommitId, Error, EventKind, Failure, Result, Run, RunStatus, State, Task, TaskId, WaitingOn,
    Work, text,
};

const MOST_CANDIDATES: usize = 5;

/// What checking one run's change came to.
pub struct Judged {
    pub run: Run,
    pub assessment: Assessment,
    pub failed: Option<super::Checked>,
    /// The files that it touches beyond the Architect's guess.
    pub unplanned: Vec<String>,
}

pub(super) fn candidates(profiles: Vec<String>) -> Result<Vec<Candidate>> {
    if profiles.len() == 1 || profiles.len() > MOST_CANDIDATES {
        return Err(Error::bad_request(format!(
            "`candidates` takes 2 to {MOST_CANDIDATES} profiles. For one, use `profile`."
        )));
    }
    Ok(profiles.into_iter().map(|profile| Candidate { profile, ..Candidate::default() }).collect())
}

impl Task {
    /// The task as each agent that must still run sees it, with the candidate's place if it is one.
    pub fn entrants(&self) -> Vec<(Option<usize>, Task)> {
        if self.candidates.is_empty() {
            return vec![(None, self.clone())];
        }
        let entrant = |(place, candidate): (usize, &Candidate)| {
            let Candidate { profile, work, failure, .. } = candidate.clone();
            (Some(place), Task { profile: Some(profile), work, failure, ..self.clone() })
        };
        self.candidates.iter().enumerate().filter(|(_, it)| !it.has_finished).map(entrant).collect()
    }

    /// The changes that the gates must check.
    pub fn finished_work(&self) -> Vec<Work> {
        match &self.candidates[..] {
            [] => Vec::from_iter(self.work.clone()),
            all => all.iter().filter(|it| it.has_finished).filter_map(|it| it.work.clone()).collect(),
        }
    }

    /// How many workers it takes up while it runs.
    pub(super) fn width(&self) -> u32 {
        self.candidates.len().max(1) as u32
    }

    pub(super) fn restart_candidates(&mut self) {
        self.candidates.iter_mut().for_each(|candidate| candidate.has_finished = false);
    }

    /// The others stay as runs, under their refs.
    pub(super) fn pick(&mut self, commit: &CommitId) {
        let mut all = std::mem::take(&mut self.candidates).into_iter();
        if let Some(picked) = all.find(|candidate| candidate.waits_at(commit)) {
            (self.work, self.profile) = (picked.work, Some(picked.profile));
            (self.risk, self.risk_reasons) = (picked.risk, picked.risk_reasons);
        }
    }
}

impl Board {
    /// Keeps what a worker's run left, so that the next run of the task, or of that candidate, goes on from it.
    pub fn keep_run(&mut self, run: &Run) -> Result<()> {
        let work = run.commit.clone().map(|commit| Work { run: run.id, base: run.base.clone(), commit });
        let Some(place) = run.candidate else { return work.map_or(Ok(()), |work| self.keep_work(work)) };
        if let Some(candidate) = self.task_mut(run.id.task)?.candidates.get_mut(place) {
            candidate.work = work.or(candidate.work.take());
            candidate.has_finished = run.status == RunStatus::Completed;
            candidate.failure = run.failure.clone().or(candidate.failure.take());
        }
        Ok(())
    }

    /// Takes the checks of every finished candidate. The task fails only if all do.
    pub fn rank(&mut self, id: TaskId, mut judged: Vec<Judged>, max_attempts: u32) -> Result<()> {
        Move::Accept.check(id, self.task(id)?.state, Actor::Engine)?;
        let order = |Judged { run, assessment, failed, .. }: &Judged| {
            let cost = run.cost_usd.map_or(u64::MAX, |dollars| (dollars * 1e6) as u64);
            (failed.is_some(), assessment.risk, run.lines_changed, cost)
        };
        judged.sort_by_key(order);
        let task = self.task_mut(id)?;
        let place = |it: &Candidate| judged.iter().position(|its| it.run() == Some(its.run.id));
        task.candidates.sort_by_key(|candidate| place(candidate).unwrap_or(usize::MAX));
        for (candidate, its) in task.candidates.iter_mut().zip(&judged) {
            candidate.failure = its.failed.as_ref().map(|checked| checked.failure.clone());
            (candidate.risk, candidate.risk_reasons) =
                (Some(its.assessment.risk), its.assessment.reasons.clone());
        }
        let passed = judged.iter().filter(|its| its.failed.is_none()).count();
        let (best, total) = (task.candidates[0].clone(), task.candidates.len());
        (task.work, task.risk, task.risk_reasons) = (best.work, best.risk, best.risk_reasons);
        task.catch_up = false;
        if let Some(checked) = judged.into_iter().next().and_then(|best| best.failed) {
            task.restart_candidates();
            return self.fail(id, checked, max_attempts);
        }
        (task.failure, task.conflicts) = (None::<Failure>, Vec::new());
        let message = format!("Needs a pick: {passed} of {} passed", text::count(total, "candidate"));
        self.record(EventKind::ReviewRequested, Some(id), message);
        self.wait(id, Some(WaitingOn::Review));
        Ok(())
    }

    /// Of several agents on one task, only the first moves it.
    pub fn ensure_started(&mut self, id: TaskId, profile: &str) -> Result<()> {
        if self.task(id)?.state == State::InProgress { Ok(()) } else { self.agent_started(id, profile) }
    }
}
