//! Builds and gates `sdlc/proposed`, and sends back each waiting change that clashes there.

mod blame;
mod build;
mod chain;
mod member;

pub(super) use build::run;
pub(super) use chain::Chain;
