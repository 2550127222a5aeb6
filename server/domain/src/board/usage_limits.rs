//! A usage limit belongs to a profile, so it holds up every task that would launch that profile.

use std::collections::BTreeMap;

use api::Timestamp;
use serde::{Deserialize, Serialize};

/// The usage limits that were hit, by profile name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UsageLimits(BTreeMap<String, UsageLimit>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct UsageLimit {
    until: Timestamp,
    limits_in_a_row: u32,
}

/// The longest limit that an agent has is a week's.
const LONGEST_WAIT_MS: Timestamp = 8 * 24 * 60 * 60 * 1000;

/// 30 s, doubling up to 16 minutes.
fn back_off(earlier_limits: u32) -> Timestamp {
    30_000 << earlier_limits.min(5)
}

impl UsageLimits {
    /// `resets_at` is the time that the agent gave. Without one, runs that hit the same limit at once raise the
    /// back-off only once.
    pub fn record_limit(&mut self, profile: &str, now: Timestamp, resets_at: Option<Timestamp>) {
        let limit = self.0.entry(profile.to_owned()).or_default();
        if let Some(time) = resets_at.filter(|&time| time > now) {
            limit.until = time.min(now + LONGEST_WAIT_MS);
        } else if limit.until <= now {
            limit.until = now + back_off(limit.limits_in_a_row);
            limit.limits_in_a_row += 1;
        }
    }

    /// Each profile that is at a limit, and until when.
    pub(super) fn in_force(&self, now: Timestamp) -> impl Iterator<Item = (&String, Timestamp)> {
        self.0.iter().map(|(profile, limit)| (profile, limit.until)).filter(move |(_, until)| *until > now)
    }

    /// A run of this profile finished, so the next limit starts the back-off afresh.
    pub fn record_success(&mut self, profile: &str, now: Timestamp) {
        self.0.retain(|name, limit| name != profile || limit.until > now);
    }

    /// The earliest time at which one of these profiles may run again. `None` if one may run now.
    pub(super) fn first_free_at(&self, profiles: &[String], now: Timestamp) -> Option<Timestamp> {
        let until = |profile| self.0.get(profile).map_or(0, |limit| limit.until);
        profiles.iter().map(until).min().filter(|&time| time > now)
    }
}
