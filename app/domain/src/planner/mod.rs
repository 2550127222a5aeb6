//! The Planner: the readiness checklist, and the conversation that fills it. Code decides readiness, never a model.

mod model;
mod session;
#[cfg(test)]
mod tests;

pub use model::{ModelChoice, Provider};
pub use session::Session;

use crate::api::{Priority, SpecField};
use crate::stack::Inferred;
use crate::{ErrorCode, Result, TaskSpec};

/// An objective with fewer words, and no acceptance criteria, is minimal.
const ENOUGH_WORDS: usize = 10;

fn priority(field: SpecField) -> Priority {
    match field {
        SpecField::Workspace | SpecField::Objective | SpecField::Languages | SpecField::Frameworks => {
            Priority::Required
        }
        SpecField::OutputType | SpecField::AcceptanceCriteria => Priority::Recommended,
        SpecField::Constraints | SpecField::RelatedFiles => Priority::Optional,
    }
}

impl TaskSpec {
    fn missing(&self, wanted: Priority) -> Vec<SpecField> {
        let is_missing = |&field: &SpecField| priority(field) == wanted && self.entries(field).is_empty();
        SpecField::ALL.iter().copied().filter(is_missing).collect()
    }

    fn is_minimal(&self) -> bool {
        self.objective.split_whitespace().count() < ENOUGH_WORDS
            && self.entries(SpecField::AcceptanceCriteria).is_empty()
    }

    /// Fills what the person left out, and returns those fields.
    pub(crate) fn infer(&mut self, inferred: &Inferred) -> Vec<SpecField> {
        let mut filled = Vec::new();
        for (field, list, found) in [
            (SpecField::Languages, &mut self.languages, &inferred.languages),
            (SpecField::Frameworks, &mut self.frameworks, &inferred.frameworks),
        ] {
            if list.iter().all(|entry| entry.trim().is_empty()) && !found.is_empty() {
                list.clone_from(found);
                filled.push(field);
            }
        }
        filled
    }

    /// Nothing reaches the Architect without passing this.
    pub(crate) fn require_ready(&self) -> Result<()> {
        let missing = self.missing(Priority::Required);
        if missing.is_empty() {
            return Ok(());
        }
        let detail = format!(
            "The spec is not ready for the Architect: it lacks {}. Fill that in; \"none\" is an answer for frameworks.",
            crate::text::list(missing)
        );
        Err(ErrorCode::NotReady.because(detail))
    }
}
