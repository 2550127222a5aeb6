//! The Planner: the readiness checklist, and the conversation that fills it. Code decides readiness, never a model.

mod model;
pub(crate) mod readiness;
mod session;
#[cfg(test)]
mod tests;

pub use model::{ModelChoice, Provider};
pub use readiness::Inferred;
pub use session::Session;
