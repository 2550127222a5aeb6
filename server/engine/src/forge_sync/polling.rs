//! Syncs issues, comments and pull requests at each poll, and after each change to the workspace.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use tokio::time::{Instant, sleep, sleep_until};

use super::{directives, following, issues, outbox, pulls};
use crate::forge_repository;
use crate::workspace::{Connection, Workspace};

/// Changes often come in bursts, and one pass serves a whole burst.
const PAUSE_AFTER_CHANGE: Duration = Duration::from_millis(250);

pub(crate) async fn run(workspace: Arc<Workspace>) {
    if workspace.shared.forges.all.is_empty() {
        return;
    }
    let interval = workspace.shared.forges.poll_interval;
    // Two loops, because a pull request's gates may take long, and directives should be read meanwhile.
    let syncing = repeat(&workspace, interval, |is_due| sync(&workspace, is_due));
    let opening = repeat(&workspace, interval, |is_due| open(&workspace, is_due));
    tokio::join!(workspace.stopping.run_until_cancelled(syncing), opening);
}

/// `pass` is told whether a poll is due. After an error, only the next poll starts it again.
async fn repeat<F: Future<Output = Result<()>>>(
    workspace: &Workspace,
    interval: Duration,
    pass: impl Fn(bool) -> F,
) {
    let (mut stored, mut due) = (workspace.db.subscribe(), Instant::now());
    let mut last_error = None;
    loop {
        let is_due = due <= Instant::now();
        if is_due {
            due = Instant::now() + interval;
        }
        let error = pass(is_due).await.err().map(|error| format!("{error:#}"));
        let has_failed = error.is_some();
        if let Some(new) =
            error.as_ref().filter(|_| error != last_error && !workspace.stopping.is_cancelled())
        {
            workspace.db.note(format!("Warning: {new}. Trying again at the next poll")).await.ok();
        }
        // A pass between polls does less, so its success does not show that the error is over.
        if is_due || has_failed {
            last_error = error;
        }
        tokio::select! {
            biased;
            () = workspace.stopping.cancelled() => return,
            () = sleep_until(due) => {}
            _ = stored.changed(), if !has_failed => sleep(PAUSE_AFTER_CHANGE).await,
        }
    }
}

/// Reading the remotes starts git, so between polls the last answer is used.
async fn connection(workspace: &Workspace, is_due: bool) -> Result<Option<Connection>> {
    if is_due { forge_repository::find(workspace).await } else { Ok(workspace.connection.lock().clone()) }
}

async fn open(workspace: &Workspace, is_due: bool) -> Result<()> {
    let Some(connection) = connection(workspace, is_due).await? else { return Ok(()) };
    pulls::open_wanted(workspace, &connection).await
}

/// An error in one part does not hold up the others.
async fn sync(workspace: &Workspace, is_due: bool) -> Result<()> {
    let Some(connection) = connection(workspace, is_due).await? else { return Ok(()) };
    let (db, forge, mut outcomes) = (&workspace.db, &*connection.forge, Vec::new());
    if is_due {
        outcomes.push(issues::take_new(workspace, forge, &connection.repository).await);
        outcomes.push(directives::take_new(workspace, &connection).await);
        outcomes.push(following::look_at_all(workspace, &connection).await);
    }
    outcomes.extend([outbox::send(db, &connection).await, issues::update_labels(db, forge).await]);
    outcomes.into_iter().collect()
}
