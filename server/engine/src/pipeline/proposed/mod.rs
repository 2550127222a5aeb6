//! Builds and gates `sdlc/proposed`, and sends back each waiting change that clashes there.

mod blame;
mod build;
mod member;

pub(super) use build::{Chain, run};
