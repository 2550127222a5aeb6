//! The errors for a plan that cannot be read.

use api::{Error, ErrorCode};
use serde_json::error::Category;

/// Why [`crate::read`] gave no plan.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ReadError {
    /// It is text, but no reader understands it. The Architect may still make a plan of it.
    #[error(transparent)]
    NotUnderstood(Error),
    /// It has a fault to correct first: it is empty, too large, ambiguous, or a broken file of a known format.
    #[error(transparent)]
    Refused(#[from] Error),
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        let (ReadError::NotUnderstood(error) | ReadError::Refused(error)) = error;
        error
    }
}

pub(crate) fn not_understood(cause: &str, next_step: &str) -> ReadError {
    ReadError::NotUnderstood(ErrorCode::InvalidPlan.because(format!(
        "{cause}. The formats are Markdown with checkboxes or numbered steps, a tracker's CSV, a folder of task \
         files, steps (JSON with `steps`), kodr and Task Master (tasks.json), Beads (issues.jsonl), Ralph \
         (prd.json) and Cursor's plans. {next_step}."
    )))
}

pub(crate) fn invalid(cause: impl std::fmt::Display) -> Error {
    ErrorCode::InvalidPlan.because(format!("The plan is not valid: {cause}"))
}

/// A JSON parser's error, in words that need no knowledge of the parser. It does not end in a full stop.
pub(crate) fn explain_json(error: &serde_json::Error, text: &str) -> String {
    let (line, message) = (error.line(), error.to_string());
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let cause = match error.classify() {
        Category::Eof => {
            return format!("the JSON ends on line {line}, with a bracket or a quote still open");
        }
        Category::Data => wrong_value(cause),
        Category::Syntax | Category::Io => {
            let written = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
            let end = written.ceil_char_boundary(error.column().min(written.len()));
            let near = written[written.ceil_char_boundary(end.saturating_sub(40))..end].trim();
            format!("a comma, a quote or a bracket is missing or out of place, at the end of `{near}`")
        }
    };
    if line == 0 { cause } else { format!("on line {line}, {cause}") }
}

fn wrong_value(cause: &str) -> String {
    if let Some(name) = cause.strip_prefix("missing field ") {
        return format!("{name} is missing");
    }
    let wanted = match cause.rsplit_once("expected ").map(|(_, wanted)| wanted) {
        Some("a sequence") => "a list in square brackets",
        Some("a string") => "text in quotes",
        Some("a boolean") => "true or false",
        Some(wanted) if wanted.starts_with("struct ") || wanted == "a map" => "keys and values in braces",
        Some(choices) if choices.contains('`') => choices,
        _ => return format!("a value does not fit ({cause})"),
    };
    format!("the value must be {wanted}")
}
