//! How large a plan may be.

pub const MAX_BYTES: usize = api::MAX_PLAN_BYTES;
pub(crate) const MAX_STEPS: usize = 100_000;
/// How deep steps may nest. It bounds every walk from a step up through its containers.
pub(crate) const MAX_DEPTH: usize = 32;
