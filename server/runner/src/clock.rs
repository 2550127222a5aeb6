//! The time in the form in which it is stored, and time limits that a sleep of the machine does not use up.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use api::Timestamp;

/// Milliseconds since the Unix epoch.
pub fn now() -> Timestamp {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Timestamp)
}

pub fn time_zone() -> jiff::tz::TimeZone {
    jiff::tz::TimeZone::system()
}

/// Waits until this process has been awake for so long. A suspension, however long, counts as one second at most.
pub(crate) async fn count_awake_seconds(seconds: u32) {
    for _ in 0..seconds {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// `None` if `work` takes longer than [`count_awake_seconds`].
pub(crate) async fn within<T>(seconds: u32, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        done = work => Some(done),
        () = count_awake_seconds(seconds) => None,
    }
}
