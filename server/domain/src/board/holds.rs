//! Faults that would fail every task alike: a base that fails its checks, and a profile that is out of credit.
//!
//! The first task to meet one reports it, and the others wait for that task. So Now shows one card, and one
//! retry lets all of them go on.

use api::config::Config;
use api::{
    Disposition, EscalationKind, Failure, LimitedProfile, ProfileRule, Result, State, TaskId, Timestamp,
    WaitingOn,
};

use super::definition::Board;
use super::failures::{self, CheckFailure};
use super::workspace_state::{BaseState, RedBase, WorkspaceState};
use crate::agents::with_fallbacks;
use crate::lifecycle::{Actor, Move};
use crate::task::{Kind, Runs};
use crate::{BaseBranch, Task};

/// Whether the base must pass its check before this task starts. Repairs, reports and fixes of the base are
/// exempt.
pub fn needs_checked_base(task: &Task) -> bool {
    task.work.is_none() && !task.may_mend_its_base() && !task.spec.is_report()
}

/// Releases the waiting tasks. A person who starts work may have fixed the cause, so the next task checks
/// again.
pub(super) fn release(workspace: &mut WorkspaceState) {
    let bases = workspace.other_bases.values_mut().chain([&mut workspace.usual_base]);
    bases.flat_map(|base| &mut base.red_base).for_each(|red| red.reporter = None);
    workspace.out_of_credit.clear();
}

pub fn waits_for_base(board: &Board, task: &Task) -> bool {
    let is_being_fixed = || {
        board.tasks.open().any(|other| other.kind == Kind::FixBase && other.base_branch == task.base_branch)
    };
    let is_red = |red: &RedBase| red.reporter.is_some_and(|id| is_unresolved(board, id)) || is_being_fixed();
    needs_checked_base(task) && board.workspace.base(&task.base_branch).red_base.as_ref().is_some_and(is_red)
}

/// `key` identifies the current base commit and settings. A failure under another key is out of date.
pub fn forget_outdated_red_base(base: &mut BaseState, key: &str) {
    base.red_base.take_if(|red| red.key != key);
}

pub fn base_passed(workspace: &mut WorkspaceState, of: &BaseBranch, key: String) {
    let base = workspace.base_mut(of);
    (base.checked_base, base.red_base) = (Some(key), None);
    workspace.guessed_gates.clear();
}

/// Records that the base check failed before an agent started on `id`. The failure's detail must end with the
/// next step.
pub fn base_failed(
    board: &mut Board,
    id: TaskId,
    key: String,
    failed: CheckFailure,
    branch: &str,
) -> Result<()> {
    let CheckFailure { failure, red_base_gate, .. } = failed;
    board.workspace.base_mut(&board.tasks.get(id)?.base_branch).red_base =
        Some(RedBase { reporter: Some(id), key });
    let task = board.move_task(id, Move::Fail, Actor::Engine, format!("On {branch}: {}", failure.detail))?;
    free_run_number(&mut task.runs);
    let Some(gate) = red_base_gate else {
        task.failure = Some(failure);
        return Ok(());
    };

    let title = format!("The {gate} gate already fails on {branch}");
    let detail = format!("{} No agent was started.", failure.detail);
    let escalation = board.escalate(id, EscalationKind::RedBase, title, detail)?;
    (escalation.evidence, escalation.gate) = (failure.evidence, Some(gate));
    // Offered after "fix the base" and "retry".
    escalation.dispositions.insert(2, Disposition::StartAnyway);
    Ok(())
}

/// Sends a task back to wait before its agent has started.
pub fn put_off_run(board: &mut Board, id: TaskId, on: WaitingOn) -> Result<()> {
    free_run_number(&mut send_back_to_wait(board, id, on)?.runs);
    Ok(())
}

pub(super) fn accept_red_base(base: &mut BaseState) {
    base.checked_base = base.red_base.take().map(|red| red.key);
}

/// Whether every one of these profiles is out of credit.
pub(super) fn are_out_of_credit(board: &Board, profiles: &[String]) -> bool {
    let is_stopped =
        |name| board.workspace.out_of_credit.get(name).is_some_and(|&id| is_unresolved(board, id));
    !profiles.is_empty() && profiles.iter().all(is_stopped)
}

/// When the first of these profiles that has credit is past its usage limit. `None` if one can run now.
pub(super) fn limited_until(board: &Board, profiles: &[String]) -> Option<Timestamp> {
    let has_credit = |name: &&String| !are_out_of_credit(board, std::slice::from_ref(name));
    board
        .workspace
        .usage_limits
        .first_free_at(&Vec::from_iter(profiles.iter().filter(has_credit).cloned()), board.now)
}

/// The chosen profile or, while that is at a limit or out of credit, the first of its fallbacks that is not.
pub fn usable_profile(
    board: &Board,
    config: &Config,
    chosen: (String, ProfileRule),
) -> (String, ProfileRule) {
    let is_usable = |name: &String| {
        let alone = std::slice::from_ref(name);
        !are_out_of_credit(board, alone) && limited_until(board, alone).is_none()
    };
    let usable = with_fallbacks(config, &chosen.0).into_iter().find(is_usable);
    usable.filter(|name| *name != chosen.0).map_or(chosen, |name| (name, ProfileRule::Fallback))
}

pub fn limited_profiles(board: &Board, config: &Config) -> Vec<LimitedProfile> {
    let limited = |(profile, until): (&String, Timestamp)| {
        let (usable, rule) = usable_profile(board, config, (profile.clone(), ProfileRule::Tier));
        LimitedProfile {
            profile: profile.clone(),
            until,
            fallback: (rule == ProfileRule::Fallback).then_some(usable),
        }
    };
    board.workspace.usage_limits.in_force(board.now).map(limited).collect()
}

pub fn ran_out_of_credit(board: &mut Board, id: TaskId, failure: Failure) -> Result<()> {
    let profile = failure.profile.clone().unwrap_or_default();
    if are_out_of_credit(board, std::slice::from_ref(&profile)) {
        return send_back_to_wait(board, id, WaitingOn::Credit).map(drop);
    }
    board.workspace.out_of_credit.insert(profile, id);
    // With no attempts allowed, it waits for a person instead of being repaired.
    failures::fail(board, id, failure, 0)
}

fn is_unresolved(board: &Board, id: TaskId) -> bool {
    board.tasks.get(id).is_ok_and(|task| matches!(task.state, State::Failed | State::Escalated))
}

/// Frees the number of a run that was assigned and never began.
fn free_run_number(runs: &mut Runs) {
    *runs = Runs { count: runs.count.saturating_sub(1), lead: None };
}

fn send_back_to_wait(board: &mut Board, id: TaskId, on: WaitingOn) -> Result<&mut Task> {
    let task = board.move_task(id, Move::Interrupt, Actor::Engine, on.label())?;
    task.waiting_on = Some(on);
    Ok(task)
}
