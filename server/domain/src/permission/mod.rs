//! Which of an agent's permission requests need a person.

mod commands;
mod request;

pub use request::{Request, Wants, is_allowed};
