//! The settings in `.sdlc/config.yml`, as types. Every key is optional, and an unknown one is an error.
//!
//! The `config_file` crate reads, checks and edits the file's text.

mod sections;
mod service;
mod values;

pub use sections::*;
pub use service::{Service, ServicePreset};
pub use values::{
    AutoAccept, Command, HistoryStyle, Limit, Permissions, Protocol, Sandbox, SecondOpinions, or_default,
};
