//! The time, in the form in which it is stored.

use std::time::{SystemTime, UNIX_EPOCH};

use api::Timestamp;

/// Milliseconds since the Unix epoch.
pub fn now() -> Timestamp {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Timestamp)
}
