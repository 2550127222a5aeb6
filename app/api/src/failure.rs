//! Why a run, a check or a merge failed.

string_enums! {
    pub enum FailureCode {
        SetupFailed = "SETUP_FAILED",
        AgentUnavailable = "AGENT_UNAVAILABLE",
        AgentFailed = "AGENT_FAILED",
        Timeout = "TIMEOUT",
        NoChanges = "NO_CHANGES",
        ScopeViolation = "SCOPE_VIOLATION",
        ConflictMarkers = "CONFLICT_MARKERS",
        GateFailed = "GATE_FAILED",
        MergeConflict = "MERGE_CONFLICT",
        MergeGateFailed = "MERGE_GATE_FAILED",
        InvalidPlan = "INVALID_PLAN",
        MessageRefused = "MESSAGE_REFUSED",
        Internal = "INTERNAL",
    }

}

camel_case_types! {
    pub struct Failure {
        pub code: FailureCode,
        pub detail: String,
        /// The end of the failing output.
        pub evidence: Option<String>,
        pub profile: Option<String>,
    }

}

impl Failure {
    pub fn new(code: FailureCode, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), evidence: None, profile: None }
    }

    pub fn with_evidence(self, evidence: String) -> Self {
        Self { evidence: Some(evidence).filter(|text| !text.trim().is_empty()), ..self }
    }
}
