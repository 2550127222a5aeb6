//! Gives the free slots to the tasks that wait for one.

use anyhow::Result;
use api::config::Config;
use api::{RunId, WaitingOn};
use domain::agents::Routing;
use domain::board::{Lane, candidates, holds, merge_queue, schedule};
use domain::{BaseBranch, Task};

use super::base_check;
use crate::workspace::{BranchTips, Workspace};

/// Tasks that wait for a usage limit, the base or credit are loaded with every board. Once there are this many, no
/// further ones are taken from the queue.
const MAX_HELD: usize = 200;

/// The base branches whose merges wait, since the user has their integration branch checked out.
pub(super) fn held(branches: &[BranchTips]) -> Vec<BaseBranch> {
    branches.iter().filter(|tips| tips.integration.checkout.is_some()).map(|tips| tips.of.clone()).collect()
}

pub(super) async fn assign(
    workspace: &Workspace,
    config: &Config,
    routing: Option<&Routing>,
    branches: &[BranchTips],
) -> Result<Vec<(RunId, Task)>> {
    let workers = workspace.executor.agent_slots(config);
    let tx = workspace.db.write_unsynced().await?;
    let mut board = tx.board(&[])?;
    for tips in branches {
        if board.workspace.base(&tips.of).red_base.is_some() {
            let key = base_check::key(&workspace.repo.root, config, tips);
            holds::forget_outdated_red_base(board.workspace.base_mut(&tips.of), &key);
        }
    }
    let is_held = |task: &&Task| {
        matches!(task.waiting_on, Some(WaitingOn::RateLimit | WaitingOn::Base | WaitingOn::Credit))
    };
    let next = if board.tasks.open().filter(is_held).count() < MAX_HELD { workers } else { 0 };
    // A pause, and its end, change what every waiting task waits for.
    let mut waiting =
        tx.first_in(Lane::AwaitingSlot, if board.workspace.paused { u32::MAX } else { next })?;
    if !board.workspace.paused {
        waiting.extend(tx.first_in(Lane::Paused, u32::MAX)?);
    }
    tx.extend(&mut board, waiting)?;

    merge_queue::set_held(&mut board.tasks, &held(branches));
    let mut launches = Vec::new();
    if let Some(routing) = routing {
        for run in schedule::assign(&mut board, workers, |task| {
            candidates::possible_profiles(task, routing, config)
        })? {
            launches.push((run, board.tasks.get(run.task)?.clone()));
        }
    }
    workspace.db.store(tx, board).await?;
    Ok(launches)
}

/// Copies the config's limit to where the rules read it, and lets the tasks that it concerns follow.
pub(super) async fn set_work_ahead(workspace: &Workspace, limit: u32) -> Result<()> {
    let tx = workspace.db.write_unsynced().await?;
    let mut board = tx.board(&[])?;
    board.workspace.work_ahead = limit;
    tx.extend_to_dependents_of_proven(&mut board)?;
    workspace.db.store(tx, board).await
}
