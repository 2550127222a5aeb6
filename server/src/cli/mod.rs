//! The `sdlc` command. It is a client of the JSON routes, and starts a server when none holds the data directory.

mod args;
mod base_check;
mod client;
mod commands;
mod doctor;
mod exit;
mod mcp;
mod preview;
mod print;
mod report;
mod requests;
mod review;
mod run;
mod serve;
mod service;

pub use commands::main;
