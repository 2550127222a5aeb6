//! How the dashboard calls the server.

mod calls;
mod error;
mod nested_flow;
mod pending;
mod protocol;
mod settings;

pub(crate) use calls::*;
pub(crate) use error::{ApiError, ApiResult};
pub(crate) use nested_flow::NestedFlow;
pub(crate) use pending::{Pending, pending};
pub(crate) use settings::Settings;
