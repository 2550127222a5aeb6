//! What a spec must hold before it goes to the Architect.

use api::{ErrorCode, Priority, Result, SpecField, TaskSpec, text};

/// An objective with fewer words, and no acceptance criteria, is minimal.
const ENOUGH_WORDS: usize = 10;

/// What a project's manifests say. Each list has no repeats, and begins with what is nearest the root.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inferred {
    pub languages: Vec<String>,
    /// `["none"]` when every manifest was read and none names a framework; empty when that is unknown.
    pub frameworks: Vec<String>,
    pub warnings: Vec<String>,
}

pub(super) fn priority(field: SpecField) -> Priority {
    match field {
        SpecField::Workspace | SpecField::Objective | SpecField::Languages | SpecField::Frameworks => {
            Priority::Required
        }
        SpecField::OutputType | SpecField::AcceptanceCriteria => Priority::Recommended,
        SpecField::Constraints | SpecField::RelatedFiles => Priority::Optional,
    }
}

pub(super) fn missing(spec: &TaskSpec, wanted: Priority) -> Vec<SpecField> {
    let is_missing = |&field: &SpecField| priority(field) == wanted && spec.entries(field).is_empty();
    SpecField::ALL.iter().copied().filter(is_missing).collect()
}

pub(super) fn is_minimal(spec: &TaskSpec) -> bool {
    spec.objective.split_whitespace().count() < ENOUGH_WORDS
        && spec.entries(SpecField::AcceptanceCriteria).is_empty()
}

/// Fills what the person left out, and returns those fields.
pub(crate) fn fill_in(spec: &mut TaskSpec, inferred: &Inferred) -> Vec<SpecField> {
    let mut filled = Vec::new();
    for (field, list, found) in [
        (SpecField::Languages, &mut spec.languages, &inferred.languages),
        (SpecField::Frameworks, &mut spec.frameworks, &inferred.frameworks),
    ] {
        if list.iter().all(|entry| entry.trim().is_empty()) && !found.is_empty() {
            list.clone_from(found);
            filled.push(field);
        }
    }
    filled
}

/// Nothing reaches the Architect without passing this.
pub(crate) fn require_ready(spec: &TaskSpec) -> Result<()> {
    let missing = missing(spec, Priority::Required);
    if missing.is_empty() {
        return Ok(());
    }
    let detail = format!(
        "The spec is not ready for the Architect: it lacks {}. Fill that in; \"none\" is an answer for frameworks.",
        text::list(missing)
    );
    Err(ErrorCode::NotReady.because(detail))
}
