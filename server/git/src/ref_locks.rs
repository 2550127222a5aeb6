//! The lock files of the engine's own refs, which a git that was killed leaves behind.

use std::time::{Duration, Instant};

use crate::repo::Repo;

/// Git holds a ref's lock for milliseconds, or for as long as a `reference-transaction` hook runs.
const STALE_AFTER: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);

pub(crate) fn is_own_ref(name: &str) -> bool {
    ["refs/sdlc/", "refs/heads/sdlc/", "refs/tags/sdlc/"].iter().any(|prefix| name.starts_with(prefix))
}

impl Repo {
    /// Waits until the ref's lock is released, and removes it once it is stale.
    pub(crate) async fn wait_out_lock(&self, name: &str) {
        let (lock, began) = (self.git_dir.join(format!("{name}.lock")), Instant::now());
        while let Ok(made) = lock.metadata().and_then(|found| found.modified()) {
            // A clock that was set back leaves the lock's time in the future.
            if made.elapsed().unwrap_or(began.elapsed()) > STALE_AFTER {
                tracing::warn!("Removing the stale lock {}", lock.display());
                return drop(std::fs::remove_file(&lock));
            }
            tokio::time::sleep(POLL).await;
        }
    }
}
