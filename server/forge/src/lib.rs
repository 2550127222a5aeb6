//! Issues and pull requests on a forge, the service that hosts a repository. The engine knows only the [`Forge`] trait.
//!
//! To support another forge, implement the trait in a module beside `gitlab`, add it to [`Forges::from_environment`],
//! and name its token in `domain::forge::advice`.

mod choice;
mod error;
mod gitea;
mod github;
mod gitlab;
mod interface;
mod repos_api;
mod rest;

pub use choice::Forges;
pub use error::ForgeError;
pub use interface::{Check, Comment, Forge, Issue, NewPull, OpenedThread, PullState, PushedCommit, Review};
