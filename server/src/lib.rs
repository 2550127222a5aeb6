//! Joins the engine and the dashboard: the HTTP server, and the command line that is its client.

// Leptos nests view types deeply.
#![recursion_limit = "256"]

mod assets;
mod auth;
mod body_limit;
mod cli;
mod cluster;
mod demo;
mod logging;
mod mcp;
mod pages;
mod preview_proxy;
mod routes;
mod server;

pub use cli::main;
