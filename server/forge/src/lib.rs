//! Issues and pull requests on a forge, the service that hosts a repository. The engine knows only the [`Forge`] trait.
//!
//! To support another forge:
//!
//! 1. Implement the trait in a folder beside `github`, and add it to [`from_environment`].
//! 2. Name its settings in `domain::forge::advice`.
//! 3. Extend the labels and routes that say GitHub, in `app/src`, `server/src/cli/print.rs` and
//!    `server/src/routes/remotes.rs`.
//!
//! A server talks to one forge. Using several at once also needs a list in the engine's `Shared`, and a host in the
//! tables of `store/forge.rs`, which identify an issue by its repository and number alone.

mod choice;
mod error;
mod github;
mod interface;

pub use choice::from_environment;
pub use error::ForgeError;
pub use interface::{Comment, Forge, Issue, NewPull, OpenedThread};
