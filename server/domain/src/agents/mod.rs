//! The agents that are built in, which profile a run gets, how it is launched, and what its errors mean.

mod fault;
mod launch;
mod presets;
mod routing;
mod sign_in;

pub use fault::{Fault, Outage};
pub use launch::Launch;
pub use presets::{PRESETS, Preset, Quirk, RetryLog};
pub use routing::{ProfileQuery, Routing, require_profile, with_fallbacks};
pub use sign_in::is_subscription;
