//! `sdlc service`: has the system keep the server running.

mod install;
mod units;

pub(super) use install::run;
