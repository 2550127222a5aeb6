//! What happened since the person last looked.

use anyhow::Result;
use api::{FLOW_TASKS, Report, ReportCounts, ReportQuery, Spend, Timestamp};
use domain::board::{Board, loading, next_action, report};
use domain::cron;

use crate::workspace::Workspace;

pub(super) async fn asked_for(workspace: &Workspace, query: ReportQuery) -> Result<Report> {
    let since = match query.since {
        Some(text) => cron::read_time(&text, runner::now(), &runner::time_zone())?,
        None => workspace.db.state().await?.visits.report_start(runner::now()),
    };
    Ok(since_time(workspace, since).await?.0)
}

pub(super) async fn for_visit(workspace: &Workspace, has_read: bool) -> Result<Report> {
    // Now must open on a full disk too.
    if let Err(error) =
        workspace.db.edit_state(|state| state.visits.record_look(runner::now(), has_read)).await
    {
        tracing::warn!("Cannot record a visit: {error:#}");
    }
    asked_for(workspace, ReportQuery::default()).await
}

/// Also returns the board that it was made from.
pub(super) async fn since_time(workspace: &Workspace, since: Timestamp) -> Result<(Report, Board)> {
    let tx = workspace.db.read().await?;
    let mut board = tx.board(&[])?;
    loading::set_lane_totals(&mut board.tasks, tx.counts()?.by_lane);
    let (merged, not_started) = (tx.merged_since(since, FLOW_TASKS)?, tx.not_started(FLOW_TASKS)?);
    let (mut waiting, mut stuck) = (report::waiting(&board), report::stuck(&board));
    let counts = ReportCounts {
        merged: merged.total,
        waiting: waiting.len(),
        stuck: stuck.len(),
        not_started: not_started.total,
        in_flight: next_action::count_in_flight(&board.tasks),
    };
    waiting.truncate(FLOW_TASKS);
    stuck.truncate(FLOW_TASKS);
    for task in &mut stuck {
        task.holds_up = tx.held_up_by(task.id)?;
        task.holds_up.truncate(FLOW_TASKS);
    }
    let [merged, not_started] = [merged, not_started]
        .map(|listed| listed.tasks.iter().map(|task| report::entry(task, None)).collect());
    let spend = Spend { list_price_usd: tx.list_price_since(since)?, ..tx.spend_since(since)? };
    let duration_ms = tx.time_worked_since(since)?;
    Ok((Report { since, merged, waiting, stuck, not_started, counts, spend, duration_ms }, board))
}
