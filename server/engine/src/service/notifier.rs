//! Tells a person who is away when nothing can go on without them, and when the work has ended.
//!
//! It only reads what the scheduler has stored, so no work ever waits for it. What it has covered is recorded after
//! the delivery, so a message that a crash cut off is sent again.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use api::{Delivery, Error, NotificationTrial, TaskId, Timestamp};
use domain::board::{loading, report as rules};
use domain::notification::{self, Event, Notification};
use futures::future::join_all;
use runner::notify::Channel;

use super::{overview, report};
use crate::workspace::Workspace;

/// One change often comes in several transactions.
const SETTLING: Duration = Duration::from_millis(300);
/// A fault of the machine or the config stores no event.
const BETWEEN_LOOKS: Duration = Duration::from_secs(5);
const RETRY_SECONDS: [u64; 7] = [1, 2, 5, 15, 60, 300, 900];

struct Notifier {
    workspace: Arc<Workspace>,
    /// What happened before this time needs no message: one has gone out, or there was nowhere to send it.
    covered_until: Timestamp,
    /// The cause of the stop that the last message was about, while it lasts.
    told_stop: Option<String>,
}

pub(super) async fn run(workspace: Arc<Workspace>) {
    let stored_time = workspace.db.state().await.ok().and_then(|state| state.notified_at);
    let covered_until = stored_time.unwrap_or_else(runner::now);
    let (mut stored, stopping) = (workspace.db.subscribe(), workspace.stopping.clone());
    let mut notifier = Notifier { workspace, covered_until, told_stop: None };
    loop {
        stopping.run_until_cancelled(tokio::time::sleep(SETTLING)).await;
        // `sdlc run` stops its server as soon as the work ends, so there is one more look after that.
        let is_last = stopping.is_cancelled();
        stored.mark_unchanged();
        if let Err(error) = notifier.look().await {
            tracing::debug!("Cannot tell whether a notification is due: {error:#}");
        }
        if is_last {
            return;
        }
        stopping.run_until_cancelled(tokio::time::timeout(BETWEEN_LOOKS, stored.changed())).await;
    }
}

impl Notifier {
    async fn look(&mut self) -> Result<()> {
        let (workspace, now) = (&self.workspace.clone(), runner::now());
        let channels = Channel::all(&workspace.config.load_or_last_valid());
        if channels.is_empty() {
            self.covered_until = now;
            return Ok(());
        }
        if !crate::bootstrap::is_done(workspace).await? {
            return Ok(());
        }
        let status = overview::status(workspace).await?;
        let message = |event, words: &str, task| message(workspace, event, words, task);
        let stop = notification::cause_of_stop(&status.next_action).filter(|_| status.totals.in_flight > 0);
        let told_stop = std::mem::replace(&mut self.told_stop, stop.clone());
        if let Some(cause) = stop {
            if told_stop.as_ref() != Some(&cause) {
                self.deliver(
                    &channels,
                    message(Event::Stopped, &format!("Work has stopped. {cause}."), None),
                )
                .await;
            }
            return Ok(());
        }
        if status.project.paused || status.totals.checked_again > 0 || self.can_go_on().await? {
            return Ok(());
        }
        let (report, board) = report::since_time(workspace, self.covered_until).await?;
        let event = match rules::newest_need(&board) {
            _ if rules::can_go_on(&board) => return Ok(()),
            Some(time) if time > self.covered_until => Event::NeedsYou,
            None if report.counts.merged > 0 => Event::Finished,
            _ => return Ok(()),
        };
        let (words, task) =
            notification::standstill(&report, &overview::status(workspace).await?.next_action);
        if self.deliver(&channels, message(event, &words, task)).await {
            self.covered_until = board.now;
            workspace.db.edit_state(|state| state.notified_at = Some(board.now)).await?;
        }
        Ok(())
    }

    async fn can_go_on(&self) -> Result<bool> {
        let tx = self.workspace.db.read().await?;
        let mut board = tx.board(&[])?;
        loading::set_lane_totals(&mut board.tasks, tx.counts()?.by_lane);
        Ok(rules::can_go_on(&board))
    }

    /// False if the server stopped while a channel still had tries left.
    async fn deliver(&self, channels: &[Channel], message: Notification) -> bool {
        let (workspace, message) = (&self.workspace, &message);
        let deliver = async |channel: &Channel| {
            let mut waits = RETRY_SECONDS.into_iter().map(Duration::from_secs);
            while let Err(error) = channel.deliver(message, &workspace.repo.root).await {
                tracing::warn!("A notification to {} failed: {error:#}", channel.name());
                let Some(wait) = waits.next() else {
                    workspace
                        .db
                        .note(format!("No notification reached {}. {error:#}", channel.name()))
                        .await
                        .ok();
                    break;
                };
                if workspace.stopping.run_until_cancelled(tokio::time::sleep(wait)).await.is_none() {
                    return false;
                }
            }
            true
        };
        join_all(channels.iter().map(deliver)).await.into_iter().all(|is_settled| is_settled)
    }
}

fn message(workspace: &Workspace, event: Event, words: &str, task: Option<TaskId>) -> Notification {
    let url = format!("{}/w/{}/now", workspace.shared.public_url, workspace.id);
    Notification::new(event, &workspace.name(), words, &url, task)
}

/// Sends one message to each channel, with no retry.
pub(super) async fn try_channels(workspace: &Workspace) -> api::Result<NotificationTrial> {
    let channels = Channel::all(&workspace.config.load()?);
    if channels.is_empty() {
        return Err(Error::refused(
            "There is nowhere to send it. Save a command here, or start the server with SDLC_NOTIFY_URL set.",
        ));
    }
    let message = &message(workspace, Event::Finished, "This is a test of notifications.", None);
    let deliver = async |channel: &Channel| Delivery {
        channel: channel.name().to_owned(),
        error: channel.deliver(message, &workspace.repo.root).await.err().map(|error| format!("{error:#}")),
    };
    Ok(NotificationTrial { deliveries: join_all(channels.iter().map(deliver)).await })
}
