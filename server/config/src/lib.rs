//! Reads, checks and edits the text of `.sdlc/config.yml`. The settings' types and defaults are in `api::config`.

mod edit;
mod parse;
mod validate;

pub use parse::{change, inspect, parse, sets_auto_accept};
