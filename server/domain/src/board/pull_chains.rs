//! A plan that goes up as one pull request for each step, each on top of the one before.

use api::{Result, TaskId};

use super::tasks::Tasks;
use super::{Board, pull_requests};
use crate::forge::ForgeState;
use crate::task::PullRequest;

/// What a step's pull request is opened on.
#[derive(PartialEq)]
pub enum Beneath {
    BaseBranch,
    PullBranch(String),
    /// The one before it is not open yet, or was closed unmerged.
    Missing,
}

/// `steps` are in the order in which they merged, and must be loaded. `version` is that of the plan.
pub fn begin(board: &mut Board, plan: TaskId, version: u32, steps: Vec<TaskId>) -> Result<()> {
    if !pull_requests::is_still_wanted(board.tasks.get(plan)?, version) {
        return Ok(());
    }
    for &step in &steps {
        if pull_requests::can_open(board.tasks.get(step)?) {
            pull_requests::begin(board, step)?;
        }
    }
    board.workspace.forge.chains.insert(plan, steps.clone());
    let message = format!("Goes up as a chain of {}", api::text::count(steps.len(), "pull request"));
    pull_requests::set(board, plan, PullRequest::Chain(steps), message)
}

/// The step with its chain and that chain's plan, which is what the other functions here need loaded.
pub fn related(forge: &ForgeState, step: TaskId) -> Vec<TaskId> {
    forge.chain_with(step).map_or(vec![step], |(plan, steps)| [&[plan], steps].concat())
}

pub fn beneath(forge: &ForgeState, tasks: &Tasks, step: TaskId) -> Result<Beneath> {
    let steps = forge.chain_with(step).map_or(&[][..], |(_, steps)| steps);
    for &earlier in steps.iter().rev().skip_while(|&&id| id != step).skip(1) {
        match &tasks.get(earlier)?.pull_request {
            Some(PullRequest::Open(pull)) => return Ok(Beneath::PullBranch(pull.branch.clone())),
            Some(PullRequest::Merged(_)) => {}
            _ => return Ok(Beneath::Missing),
        }
    }
    Ok(Beneath::BaseBranch)
}

/// The branch of the step before it, whose repairs it must take in. Otherwise its own merge would undo them.
pub fn branch_before(forge: &ForgeState, tasks: &Tasks, step: TaskId) -> Option<String> {
    let before = forge.chain_with(step)?.1.iter().rev().skip_while(|&&id| id != step).nth(1)?;
    match tasks.get(*before).ok()?.pull_request.as_ref()? {
        PullRequest::Open(pull) | PullRequest::Merged(pull) => Some(pull.branch.clone()),
        _ => None,
    }
}
