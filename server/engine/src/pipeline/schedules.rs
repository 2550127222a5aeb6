//! Starts the goals of the config's `schedules`.

use std::time::Duration;

use anyhow::Result;
use api::config::Config;
use domain::board::{WorkspaceState, scheduled};

use crate::workspace::Workspace;

/// Returns how long it is until the next one is due.
pub(super) async fn start_due(
    workspace: &Workspace,
    config: &Config,
    state: &WorkspaceState,
) -> Result<Option<Duration>> {
    if config.schedules.is_empty() && state.schedules.is_empty() {
        return Ok(None);
    }
    let (zone, started) =
        (runner::time_zone(), Vec::from_iter(state.schedules.values().filter_map(|it| it.task)));
    let board = workspace.db.read().await?.board(&started)?;
    let Some(next) = scheduled::next_start(&board, &config.schedules, &zone) else { return Ok(None) };
    if next <= board.now {
        let (tx, mut board) = workspace.db.begin_creating(&started).await?;
        scheduled::start_due(&mut board, &config.schedules, &zone, &workspace.path)?;
        workspace.db.store(tx, board).await?;
    }
    Ok(Some(Duration::from_millis((next - board.now).max(0) as u64)))
}
