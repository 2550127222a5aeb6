//! The error of every server function.

use api::{Error, ErrorCode};
use leptos::server_fn::codec::JsonEncoding;
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};
use serde::{Deserialize, Serialize};

/// Serializes like the HTTP routes' errors, so that an error from the sign-in check is parsed like any other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ApiError(pub Error);

pub(crate) type ApiResult<T> = Result<T, ApiError>;

impl ApiError {
    /// A proxy answers with a page of its own while the server is down.
    pub fn unreadable() -> Self {
        Self(ErrorCode::Unreachable.because(
"The server's answer cannot be read. Check that `sdlc serve` is running. If it was upgraded, reload the page.",
))
    }

    pub fn unreachable() -> Self {
        Self(
            ErrorCode::Unreachable.because("The server does not answer. Check that `sdlc serve` is running."),
        )
    }
}

impl FromServerFnError for ApiError {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        match error {
            ServerFnErrorErr::Request(_) => Self::unreachable(),

            ServerFnErrorErr::Deserialization(_) => Self::unreadable(),
            other => {
                Self(ErrorCode::Internal.because(format!("The request failed ({other}). Reload the page.")))
            }
        }
    }
}
