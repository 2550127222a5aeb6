//! A usage limit belongs to a profile, so it holds up every task that would launch that profile.

use serde::{Deserialize, Serialize};

use super::Board;
use crate::{State, Task, Timestamp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parking {
    until: Timestamp,
    limits_in_a_row: u32,
}

/// 30 s, doubling up to 16 minutes.
pub(super) fn back_off(earlier_limits: u32) -> Timestamp {
    30_000 << earlier_limits.min(5)
}

impl Board {
    /// Runs that meet one limit together count once.
    pub fn park(&mut self, profile: &str) {
        let parking = self.workspace.parked.entry(profile.to_owned()).or_default();
        if parking.until <= self.now {
            parking.until = self.now + back_off(parking.limits_in_a_row);
            parking.limits_in_a_row += 1;
        }
    }

    /// A run of this profile came to its end, so the next limit starts the back-off afresh.
    pub fn unpark(&mut self, profile: &str) {
        self.workspace.parked.retain(|name, parking| name != profile || parking.until > self.now);
    }

    /// Holds back each ready task whose profiles are all parked.
    pub(super) fn hold_parked(&mut self, profiles_of: impl Fn(&Task) -> Vec<String>) {
        if self.workspace.parked.is_empty() {
            return;
        }
        let until = |profile: &String| self.workspace.parked.get(profile).map_or(0, |parking| parking.until);
        for task in self.tasks.values_mut().filter(|task| task.state == State::Ready && task.requested) {
            let free_at = profiles_of(task).iter().map(until).min().filter(|&time| time > self.now);
            if free_at > task.not_before {
                task.not_before = free_at;
                self.changed_tasks.insert(task.id);
            }
        }
    }
}
