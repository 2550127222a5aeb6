//! Drives the real `sdlc` binary over HTTP and by its command line, on real git repositories.
//!
//! Answers are read as JSON, as a script would read them, so a renamed field fails here.

mod access;
mod accounts;
mod acp;
mod attachments;
mod bad_input;
mod base_branches;
mod base_check;
mod batching;
mod bootstrap;
mod checklist;
mod checkout;
mod clashes;
mod cli;
mod flaky;
mod gate_edits;
mod gate_order;
mod gates;
mod harness;
mod history;
mod hostile_repository;
mod hostile_text;
mod installation;
mod large;
mod left_out;
mod limits;
mod logging;
mod machine;
mod main_job;
mod merging;
mod model;
mod morning;
mod notifications;
mod person_commits;
mod planning;
mod plans;
mod pool;
mod preparation;
mod previews;
#[cfg(target_os = "linux")]
mod processes;
mod prompts;
mod proof;
mod proposed;
mod protection;
mod reading;
mod recovery;
mod repair;
mod review;
mod risk;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(target_os = "linux")]
mod scale;
mod scheduling;
mod second_opinion;
mod seeds;
#[cfg(target_os = "linux")]
mod services;
mod settings;
mod signing;
mod stacks;
mod steering;
mod stored_data;
mod sync;
mod take_over;
mod toolchains;
mod tools;
mod unattended;
mod users_repository;
mod watching;
mod who_may;
mod workspaces;
mod worktrees;
