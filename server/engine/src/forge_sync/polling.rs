//! Syncs issues, comments and pull requests at each poll, and after each change to the workspace.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use forge::Forge;
use tokio::time::{Instant, sleep, sleep_until};

use super::{directives, issues, outbox, pulls};
use crate::forge_repository;
use crate::workspace::Workspace;

/// Changes often come in bursts, and one pass serves a whole burst.
const PAUSE_AFTER_CHANGE: Duration = Duration::from_millis(250);

pub(crate) async fn run(workspace: Arc<Workspace>) {
    let Some(forge) = workspace.shared.forge.as_deref() else { return };
    let interval = forge.poll_interval();
    // Two loops, because a pull request's gates may take long, and directives should be read meanwhile.
    let syncing = repeat(&workspace, interval, |is_due| sync(&workspace, forge, is_due));
    let opening = repeat(&workspace, interval, |_| pulls::open_wanted(&workspace, forge));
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

/// An error in one part does not hold up the others.
async fn sync(workspace: &Workspace, forge: &dyn Forge, is_due: bool) -> Result<()> {
    let (db, mut outcomes) = (&workspace.db, Vec::new());
    if is_due && let Some(repository) = forge_repository::find(workspace).await? {
        outcomes.push(issues::take_new(workspace, forge, &repository).await);
        outcomes.push(directives::take_new(workspace, forge, &repository).await);
        outcomes.push(pulls::record_ended(db, forge).await);
    }
    outcomes.extend([outbox::send(db, forge).await, issues::update_labels(db, forge).await]);
    outcomes.into_iter().collect()
}
