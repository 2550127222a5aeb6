//! `sdlc worker`: runs jobs with the same supervisor, worktree pool and sandbox as a server, on its own disk.

mod client;
mod events;
mod job;
mod start;
mod state;

pub use start::{WorkerSettings, work};
