//! Runs a coding agent, for a task or to answer one question.

mod acp;
mod attachments;
mod command;
mod protocol;
mod question;
mod run;
mod session;

pub(crate) use question::ask;
pub(crate) use run::run;
