//! A limit on how many jobs of one kind run at once.

use tokio::sync::watch;

/// Like a semaphore, but the limit is the config's at the time of asking.
#[derive(Default)]
pub(crate) struct JobLimit(watch::Sender<u32>);

pub(crate) struct Permit<'a>(&'a JobLimit);

impl JobLimit {
    pub async fn take(&self, limit: u32) -> Permit<'_> {
        let mut taken = self.0.subscribe();
        let claim = |taken: &mut u32| {
            let is_free = *taken < limit;
            *taken += u32::from(is_free);
            is_free
        };
        while !self.0.send_if_modified(claim) {
            taken.changed().await.ok();
        }
        Permit(self)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|taken| *taken -= 1);
    }
}
