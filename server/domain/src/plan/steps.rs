//! A plan that has been read and checked.

use api::{Error, ErrorCode, Risk, text};
use serde_json::{Map, Value};

/// Ranges, parallel groups and inheritance can each make a small file mean billions of edges.
pub const MAX_EDGES: usize = 1_000_000;

/// Valid by construction: ids are unique, every dependency exists, and there is no cycle.
#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    pub format: &'static str,
    /// The parent's objective, with its title as the first line.
    pub objective: String,
    pub acceptance: Vec<String>,
    pub steps: Vec<PlanStep>,
    /// The parts beside `steps`, kept to be shown.
    pub notes: Map<String, Value>,
    pub warnings: Vec<String>,
    /// Every plan of its format has the same steps, so only the objective tells two of them apart.
    pub has_stock_steps: bool,
}

/// It names other steps by their position in the plan.
#[derive(Debug, Default, PartialEq)]
pub struct PlanStep {
    pub id: String,
    pub objective: String,
    pub acceptance: Vec<String>,
    /// The prerequisites that the plan states.
    pub depends_on: Vec<usize>,
    /// Further prerequisites, which only its order implies.
    pub inferred: Vec<usize>,
    /// The step that contains this one.
    pub parent: Option<usize>,
    pub is_finished: bool,
    pub paths: Vec<String>,
    pub paths_are_guessed: bool,
    pub risk: Option<Risk>,
    pub profile: Option<String>,
}

pub fn too_many_edges() -> Error {
    ErrorCode::TooLarge.because(
        "A plan may hold 1,000,000 dependencies at most, inferred ones included. Split it into several.",
    )
}

/// The containers of a step, innermost first.
pub fn containers(steps: &[PlanStep], step: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(steps[step].parent, |&container| steps[container].parent)
}

impl Plan {
    pub fn source_ids(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.id.as_str())
    }

    pub fn profiles(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| step.profile.as_deref())
    }

    pub(crate) fn open_questions(&self) -> Vec<String> {
        let questions = self.notes.get("open_questions").and_then(Value::as_array).into_iter().flatten();
        questions.map(text::of_json).filter(|question| !question.trim().is_empty()).collect()
    }
}
