//! What agents are told.

mod context;
mod failing_parts;
mod proposed_files;
mod reviewer;
mod task;
mod text;

pub use context::{Prerequisite, TaskContext};
pub use failing_parts::failing_parts;
pub use proposed_files::proposed_files;
pub use reviewer::{MAX_PATCH_BYTES, reviewer};
pub use task::{architect, checklist, helper, next_turn, worker};
pub(crate) use text::fenced;
