//! Best-of-N: several runs of one task, each with work of its own until a reviewer picks one.

use api::config::Config;
use api::{Candidate, CommitId, Error, EventKind, Result, Run, RunId, TaskId, WaitingOn, Work, text};

use super::definition::Board;
use super::failures::{self, CheckFailure};
use crate::Task;
use crate::agents::{Routing, with_fallbacks};
use crate::lifecycle::{Actor, Move};
use crate::risk::Assessment;
use crate::task::ProfileChoice;

const MAX_CANDIDATES: usize = 5;

/// One run's change, with its gate results and its risk.
pub struct CheckedRun {
    pub run: Run,
    pub assessment: Assessment,
    pub failed: Option<CheckFailure>,
    /// The files that it touches beyond the Architect's guess.
    pub unplanned: Vec<String>,
    /// Its agent found nothing to change.
    pub is_unchanged: bool,
}

pub(super) fn for_profiles(profiles: Vec<String>) -> Result<Vec<Candidate>> {
    if profiles.len() == 1 || profiles.len() > MAX_CANDIDATES {
        return Err(Error::bad_request(format!(
            "`candidates` takes 2 to {MAX_CANDIDATES} profiles. For one, use `profile`."
        )));
    }
    Ok(profiles.into_iter().map(|profile| Candidate { profile, ..Candidate::default() }).collect())
}

/// A copy of the task for each agent that has yet to run, with the candidate's index under best-of-N.
pub fn still_to_run(task: &Task) -> Vec<(Option<usize>, Task)> {
    if task.candidates.is_empty() {
        return vec![(None, task.clone())];
    }
    let as_task = |(index, candidate): (usize, &Candidate)| {
        let Candidate { profile, work, failure, .. } = candidate.clone();
        (Some(index), Task { profile: ProfileChoice::Requested(profile), work, failure, ..task.clone() })
    };
    task.candidates.iter().enumerate().filter(|(_, it)| !it.has_finished).map(as_task).collect()
}

/// Every profile that the task's next runs could get, fallbacks included.
pub fn possible_profiles(task: &Task, routing: &Routing, config: &Config) -> Vec<String> {
    still_to_run(task)
        .iter()
        .flat_map(|(_, task)| with_fallbacks(config, &routing.choose(config, task).0))
        .collect()
}

/// The changes that the gates must check.
pub fn finished_work(task: &Task) -> Vec<Work> {
    api::finished_work(task.work.as_ref(), &task.candidates)
}

pub(super) fn restart(task: &mut Task) {
    task.candidates.iter_mut().for_each(|candidate| candidate.has_finished = false);
}

/// Makes the candidate at `commit` the task's work. The other candidates' commits stay under their runs' refs.
pub(super) fn pick(task: &mut Task, commit: &CommitId) {
    let mut all = std::mem::take(&mut task.candidates).into_iter();
    if let Some(picked) = all.find(|candidate| candidate.waits_at(commit)) {
        task.profile = ProfileChoice::Requested(picked.profile.clone());
        task.runs.lead = picked.run();
        take_work_of(task, picked);
    }
}

/// Like [`pick`], at any time. Without `run`, it takes the first candidate that has any work.
pub(super) fn keep_only(task: &mut Task, run: Option<RunId>) {
    let with_work = std::mem::take(&mut task.candidates).into_iter().filter(|it| it.work.is_some());
    if let Some(kept) = with_work.min_by_key(|candidate| candidate.run() != run) {
        task.profile = ProfileChoice::Requested(kept.profile.clone());
        take_work_of(task, kept);
    }
}

/// Drops the candidate at `commit` if another one still waits, and returns whether it did.
pub(super) fn drop_if_not_last(task: &mut Task, commit: &CommitId) -> bool {
    let is_other = |it: &&Candidate| {
        it.work.as_ref().is_some_and(|work| work.commit != *commit && it.waits_at(&work.commit))
    };
    let Some(next) = task.candidates.iter().find(is_other).cloned() else { return false };
    task.candidates.retain(|candidate| !candidate.waits_at(commit));
    take_work_of(task, next);
    true
}

fn take_work_of(task: &mut Task, candidate: Candidate) {
    task.work = candidate.work;
    task.assessment = candidate.risk.map(|risk| Assessment { risk, reasons: candidate.risk_reasons });
}

/// Sorts the finished candidates, best first, and asks for a pick. The task fails only if all of them do.
pub fn rank(board: &mut Board, id: TaskId, mut checked: Vec<CheckedRun>, max_attempts: u32) -> Result<()> {
    Move::Accept.check(id, board.tasks.get(id)?.state, Actor::Engine)?;
    checked.sort_by_key(|CheckedRun { run, assessment, failed, .. }| {
        let cost = run.cost_usd.map_or(u64::MAX, |dollars| (dollars * 1e6) as u64);
        (failed.is_some(), assessment.risk, run.lines_changed, cost)
    });

    let task = board.tasks.get_mut(id)?;
    let rank = |candidate: &Candidate| checked.iter().position(|it| candidate.run() == Some(it.run.id));
    task.candidates.sort_by_key(|candidate| rank(candidate).unwrap_or(usize::MAX));
    for (candidate, result) in task.candidates.iter_mut().zip(&checked) {
        candidate.failure = result.failed.as_ref().map(|failed| failed.failure.clone());
        candidate.risk = Some(result.assessment.risk);
        candidate.risk_reasons.clone_from(&result.assessment.reasons);
    }
    take_work_of(task, task.candidates[0].clone());
    task.next_run.catch_up = false;

    let passed = checked.iter().filter(|it| it.failed.is_none()).count();
    if let Some(failed) = checked.into_iter().next().and_then(|best| best.failed) {
        restart(task);
        return failures::fail(board, id, failed, max_attempts);
    }
    (task.failure, task.next_run.conflicts) = (None, Vec::new());
    let message =
        format!("Needs a pick: {passed} of {} passed", text::count(task.candidates.len(), "candidate"));
    board.events.add(EventKind::ReviewRequested, Some(id), message);
    board.tasks.set_waiting_on(id, Some(WaitingOn::Review));
    Ok(())
}
