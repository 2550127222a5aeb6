//! The error for a plan that cannot be read.

use api::{Error, ErrorCode};

pub(crate) fn invalid(cause: impl std::fmt::Display) -> Error {
    ErrorCode::InvalidPlan.because(format!("The plan is not valid: {cause}"))
}
