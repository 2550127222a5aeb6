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
    /// The one before it is not open yet.
    NotYet,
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
            Some(PullRequest::Opening | PullRequest::Failed(_)) => return Ok(Beneath::NotYet),
            _ => {}
        }
    }
    Ok(Beneath::BaseBranch)
}
