//! When a person last looked at Now, which is where a report starts.

use api::Timestamp;
use serde::{Deserialize, Serialize};

/// Looks that are closer together are one visit, so that a reload does not empty the report.
const BETWEEN_VISITS_MS: Timestamp = 30 * 60 * 1000;

/// Stored as this JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Visits {
    last_look: Timestamp,
    before_this_visit: Timestamp,
}

impl Visits {
    pub fn report_start(self, now: Timestamp) -> Timestamp {
        if now - self.last_look > BETWEEN_VISITS_MS { self.last_look } else { self.before_this_visit }
    }

    pub fn record_look(&mut self, now: Timestamp, has_read: bool) {
        *self =
            Self { last_look: now, before_this_visit: if has_read { now } else { self.report_start(now) } };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_morning_report_starts_at_the_evenings_last_look_and_outlasts_a_reload() {
        let (mut visits, hour) = (Visits::default(), 3_600_000);
        visits.record_look(22 * hour, false);
        visits.record_look(31 * hour, false);
        visits.record_look(31 * hour + 5, false);
        assert_eq!(visits.report_start(31 * hour + 9), 22 * hour);
        visits.record_look(31 * hour + 10, true);
        assert_eq!(visits.report_start(31 * hour + 11), 31 * hour + 10);
    }
}
