//! A run while its agent lives. `running` starts and ends it, and the other files handle what happens in between.

mod events;
mod helpers;
mod launch;
mod running;
mod tools;

pub(super) use launch::Instructions;
pub(super) use running::{RunningAgent, StoredRun};
