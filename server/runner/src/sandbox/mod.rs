//! Confines a command: the machine is read-only, apart from a short list of places, and secrets are hidden.
//!
//! `rules` says what a job may touch. Bubblewrap, Landlock and Seatbelt each enforce that in their own way, and
//! `probe` finds the first that works on this machine.

mod bubblewrap;
mod confinement;
#[cfg(target_os = "linux")]
pub mod landlock;
mod probe;
mod rules;
mod seatbelt;

pub use confinement::Kind;
pub(crate) use confinement::Sandbox;
pub use probe::Availability;
pub(crate) use probe::Probe;
pub(crate) use rules::{Access, Rules};
