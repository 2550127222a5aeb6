//! The rules of working with a forge, the service that hosts a repository with its issues and pull requests.
//! The `forge` crate talks to one.

pub mod advice;
mod directive;
mod markdown;
mod remote;
mod repairs;
mod state;
pub mod template;

pub use directive::Directive;
pub use markdown::{PullBody, verbatim};
pub use remote::{Credential, Remote};
pub(crate) use repairs::objective as repair_objective;
pub use repairs::{Complaint, config_for_repairs};
pub use state::{Followed, ForgeAction, ForgeState, HANDOVER_LABEL, Label, Repair};
