//! Why a request to a forge failed, sorted by what the caller can do about it.

use api::ErrorCode;
use domain::forge::advice;

pub(crate) type Result<T> = std::result::Result<T, ForgeError>;

#[derive(Debug, thiserror::Error)]
pub enum ForgeError {
    /// The forge does not answer, or its rate limit is reached. The same request may work later.
    #[error("{0}")]
    Unavailable(String),
    /// The issue, pull request or repository does not exist, or the token cannot see it.
    #[error("{0}")]
    Gone(String),
    /// The request does not fit the present state of what it names.
    #[error("{0}")]
    Invalid(String),
    /// The token may not do this.
    #[error("{0}")]
    Refused(String),
    /// The forge reports an error of its own.
    #[error("{0}")]
    Failed(String),
}

/// What a forge does not have, such as the checks of one that runs none, counts as nothing.
pub(crate) fn or_nothing<T: Default>(answer: Result<T>) -> Result<T> {
    if let Err(ForgeError::Gone(_)) = answer { Ok(T::default()) } else { answer }
}

impl From<ForgeError> for api::Error {
    fn from(error: ForgeError) -> Self {
        match error {
            ForgeError::Unavailable(cause) => {
                ErrorCode::Unreachable.because(format!("{cause}. Try again later."))
            }
            refusal => Self::refused(format!("{refusal}. {}", advice::CHECK_TOKEN)),
        }
    }
}
