//! A plan: steps, what each waits for, and the file formats that carry one.
//!
//! Our own format is read strictly. Each other format fills a draft, and one shared step repairs it.

mod beads;
mod detect;
mod draft;
pub mod export;
mod json;
mod kodr;
mod markdown;
mod normalise;
mod order;
mod speckit;
mod steps;
mod structure;
mod task_folder;
mod taskmaster;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod warnings;

use serde_json::{Map, Value};

pub(crate) use warnings::Warnings;

use crate::api::PlanFile;
use crate::{Error, ErrorCode, Result, Risk, text};

pub const FORMAT: &str = "steps";
pub const MOST_BYTES: usize = crate::api::MOST_PLAN_BYTES;
const MOST_STEPS: usize = 100_000;
/// Ranges, parallel groups and inheritance can each make a small file mean billions of edges.
pub(crate) const MOST_EDGES: usize = 1_000_000;
/// Bounds every walk from a step up through its containers.
const DEEPEST: usize = 32;

/// Valid by construction: ids are unique, every dependency exists, and there is no cycle.
#[derive(Debug, PartialEq)]
pub struct Plan {
    pub(crate) format: &'static str,
    /// The parent's objective, with its title as the first line.
    pub(crate) objective: String,
    pub(crate) acceptance: Vec<String>,
    pub(crate) steps: Vec<PlanStep>,
    /// The parts beside `steps`, kept to be shown.
    pub(crate) notes: Map<String, Value>,
    pub warnings: Vec<String>,
}

/// It names other steps by their position in the plan.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct PlanStep {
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

fn invalid(cause: impl std::fmt::Display) -> Error {
    ErrorCode::InvalidPlan.because(format!("The plan is not valid: {cause}"))
}

pub fn too_large() -> Error {
    PlanFile::too_large()
}

pub(crate) fn too_many_edges() -> Error {
    ErrorCode::TooLarge.because(
        "A plan may hold 1,000,000 dependencies at most, inferred ones included. Split it into several.",
    )
}

/// The containers of a step, innermost first.
pub(crate) fn containers(steps: &[PlanStep], step: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(steps[step].parent, |&container| steps[container].parent)
}

impl Plan {
    /// Our own format as an Architect writes it, which cannot nest steps or call one finished.
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MOST_BYTES {
            return Err(too_large());
        }
        steps::read(text.trim_start_matches('\u{feff}'), steps::Author::Architect)
    }

    /// Any format, from one file or from the files of a folder.
    pub fn read(files: &[PlanFile]) -> Result<Self> {
        if files.iter().map(|file| file.content.len()).sum::<usize>() > MOST_BYTES {
            return Err(too_large());
        }
        detect::read(files)
    }

    pub fn source_ids(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.id.as_str())
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub fn profiles(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| step.profile.as_deref())
    }

    pub(crate) fn open_questions(&self) -> Vec<String> {
        let questions = self.notes.get("open_questions").and_then(Value::as_array).into_iter().flatten();
        questions.map(text::of_json).filter(|question| !question.trim().is_empty()).collect()
    }

    /// Every kodr plan has the same four stock steps, so only the objective tells two of them apart.
    pub(crate) fn has_stock_steps(&self) -> bool {
        self.format == kodr::FORMAT
    }
}
