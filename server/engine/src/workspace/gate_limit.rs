//! A limit on how many gate jobs run at once.

use tokio::sync::watch;

/// Like a semaphore, but the limit is the config's at the time of asking.
#[derive(Default)]
pub(super) struct GateLimit(watch::Sender<u32>);

pub(super) struct GatePermit<'a>(&'a GateLimit);

impl GateLimit {
    pub async fn take(&self, limit: u32) -> GatePermit<'_> {
        let mut taken = self.0.subscribe();
        let claim = |taken: &mut u32| {
            let is_free = *taken < limit;
            *taken += u32::from(is_free);
            is_free
        };
        while !self.0.send_if_modified(claim) {
            taken.changed().await.ok();
        }
        GatePermit(self)
    }
}

impl Drop for GatePermit<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|taken| *taken -= 1);
    }
}
