//! The one error that callers see: a code for scripts, and a sentence with the cause and the next step.

use crate::State;

pub type Result<T, E = Error> = std::result::Result<T, E>;

string_enums! {
    pub enum ErrorCode {
        BadRequest = "BAD_REQUEST",
        InvalidPlan = "INVALID_PLAN",
        NotADirectory = "NOT_A_DIRECTORY",
        NotARepository = "NOT_A_REPOSITORY",
        Unauthorized = "UNAUTHORIZED",
        Forbidden = "FORBIDDEN",
        WrongPin = "WRONG_PIN",
        PinRequired = "PIN_REQUIRED",
        NotFound = "NOT_FOUND",
        NoProject = "NO_PROJECT",
        AlreadyAdded = "ALREADY_ADDED",
        InvalidTransition = "INVALID_TRANSITION",
        Refused = "REFUSED",
        ConfigChanged = "CONFIG_CHANGED",
        SpecChanged = "SPEC_CHANGED",
        ConfirmMinimal = "CONFIRM_MINIMAL",
        AlreadySubmitted = "ALREADY_SUBMITTED",
        HasDependents = "HAS_DEPENDENTS",
        NotReady = "NOT_READY",
        TooLarge = "TOO_LARGE",
        InvalidConfig = "INVALID_CONFIG",
        LockedOut = "LOCKED_OUT",
        Unreachable = "UNREACHABLE",
        Internal = "INTERNAL",
    }
}

camel_case_types! {
    #[derive(thiserror::Error)]
    #[error("{detail}")]
    pub struct Error {
        #[serde(rename = "error")]
        pub code: ErrorCode,
        pub detail: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub from: Option<State>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub to: Option<State>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub retry_after_seconds: Option<u32>,
        /// For a config that is not valid: what is wrong with each field.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub validation: Vec<crate::config::Problem>,
        /// For a plan that no reader understands: the same import with `architect` gives it to the Architect.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub offers_architect: bool,
    }
}

impl ErrorCode {
    pub fn because(self, detail: impl Into<String>) -> Error {
        let detail = detail.into();
        Error {
            code: self,
            detail,
            from: None,
            to: None,
            retry_after_seconds: None,
            validation: Vec::new(),
            offers_architect: false,
        }
    }

    pub fn http_status(self) -> u16 {
        match self {
            Self::BadRequest | Self::InvalidPlan | Self::NotADirectory | Self::NotARepository => 400,
            Self::Unauthorized => 401,
            Self::Forbidden | Self::WrongPin | Self::PinRequired => 403,
            Self::NotFound | Self::NoProject => 404,
            Self::AlreadyAdded | Self::InvalidTransition | Self::Refused | Self::ConfigChanged => 409,
            Self::TooLarge => 413,
            Self::ConfirmMinimal | Self::AlreadySubmitted | Self::HasDependents | Self::SpecChanged => 409,
            Self::InvalidConfig | Self::NotReady => 422,
            Self::LockedOut => 429,
            Self::Internal => 500,
            Self::Unreachable => 503,
        }
    }
}

impl Error {
    pub fn bad_request(detail: impl Into<String>) -> Self {
        ErrorCode::BadRequest.because(detail)
    }

    pub fn refused(detail: impl Into<String>) -> Self {
        ErrorCode::Refused.because(detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        ErrorCode::NotFound.because(detail)
    }

    pub fn no_task(id: crate::TaskId) -> Self {
        Self::not_found(format!("This workspace has no task {id}. `sdlc tasks` lists the ones it has."))
    }
}

/// A fault of the machine (git, the disk, the database), with its chain of causes.
impl From<anyhow::Error> for Error {
    fn from(fault: anyhow::Error) -> Self {
        fault.downcast().unwrap_or_else(|fault| ErrorCode::Internal.because(format!("{fault:#}")))
    }
}
