//! The rules of working with a forge, the service that hosts a repository with its issues and pull requests.
//! The `forge` crate talks to one.

pub mod advice;
mod directive;
mod markdown;
mod remote;
mod state;

pub use directive::Directive;
pub use markdown::{pull_body, verbatim};
pub use remote::{Credential, Remote};
pub use state::{ForgeAction, ForgeState, HANDOVER_LABEL, Label};
