//! What another agent made of a change. It is a claim, so it can hold the change back and never approve it.

use crate::RunId;

string_enums! {
    pub enum CriterionVerdict { Met = "met", NotMet = "not_met", Unclear = "unclear" }
}

camel_case_types! {
    pub struct SecondOpinion {
        /// The reviewer's run. Null if none could start.
        pub run: Option<RunId>,
        /// False if the agent failed, or its answer could not be read. `summary` then says why.
        pub is_given: bool,
        pub summary: String,
        pub findings: Vec<Finding>,
        /// One for each acceptance criterion of the task.
        pub criteria: Vec<CriterionCheck>,
    }

    pub struct Finding {
        pub path: Option<String>,
        pub line: Option<u32>,
        /// The change should not merge with it.
        pub is_serious: bool,
        pub text: String,
    }

    pub struct CriterionCheck {
        pub criterion: String,
        pub verdict: CriterionVerdict,
        pub note: String,
    }
}

impl CriterionVerdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Met => "Met",
            Self::NotMet => "Not met",
            Self::Unclear => "Unclear",
        }
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{path}:{line}: {}", self.text),
            (Some(path), None) => write!(f, "{path}: {}", self.text),
            (None, _) => f.write_str(&self.text),
        }
    }
}

impl std::fmt::Display for CriterionCheck {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.verdict.label(), self.criterion)?;
        if self.note.is_empty() { Ok(()) } else { write!(f, " ({})", self.note) }
    }
}
