//! Keeps a workspace and its repository on the forge in step. It only polls, so the server needs no public address.

mod directives;
mod ended_pulls;
mod following;
mod issues;
mod outbox;
mod polling;
mod pull_branch;
mod pulls;
mod refusals;
mod repairs;

pub(crate) use polling::run;
