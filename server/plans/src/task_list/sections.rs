//! What a section is for, judging by its name.

use super::ids::IdKind;
use super::label::Label;

/// A section passes its purpose on to the sections inside it, unless theirs comes later in this list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    Work,
    /// Checks, risks and the like. Its lists are not the plan's steps.
    Supporting,
    Criteria,
}

/// How surely a section lists the plan's steps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Listing {
    /// Any list in it does.
    Steps,
    /// A numbered list in it does.
    NumberedSteps,
    /// A numbered list in it does, if no other section has steps.
    NextSteps,
}

pub(super) const CRITERIA: [&str; 5] =
    ["acceptance criteria", "success criteria", "exit criteria", "completion criteria", "definition of done"];
const TASK_CHECKLISTS: [&str; 2] = ["implementation checklist", "task checklist"];
const SUPPORTING: [&str; 16] = [
    "test",
    "tests",
    "testing",
    "verification",
    "validation",
    "checklist",
    "prerequisites",
    "review",
    "questions",
    "risks",
    "rollback",
    "reproduce",
    "reproduction",
    "troubleshooting",
    "usage",
    "future",
];

pub(super) fn purpose(label: &Label) -> Purpose {
    const LONGEST_NAME: usize = 5;
    let name = name(label);
    let is_a_step = label.has_checkbox || (label.id.is_some() && !label.has_id(&[IdKind::Number]));
    if is_a_step || name.split(' ').count() > LONGEST_NAME {
        Purpose::Work
    } else if name == "acceptance" || CRITERIA.iter().any(|criteria| name.contains(criteria)) {
        Purpose::Criteria
    } else if name.split(' ').any(|word| SUPPORTING.contains(&word)) && !TASK_CHECKLISTS.contains(&&*name) {
        Purpose::Supporting
    } else {
        Purpose::Work
    }
}

pub(super) fn listing(label: &Label) -> Option<Listing> {
    let name = name(label).replace("to do", "todo");
    match name.rsplit(' ').next()? {
        _ if name.ends_with("next steps") => Some(Listing::NextSteps),
        "steps" | "tasks" | "todo" | "todos" => Some(Listing::Steps),
        _ if name == "action items" => Some(Listing::Steps),
        "plan" | "implementation" | "phases" | "milestones" | "roadmap" | "changes" | "breakdown" => {
            Some(Listing::NumberedSteps)
        }
        _ if ["task list", "implementation order", "plan of work"].contains(&name.as_str()) => {
            Some(Listing::NumberedSteps)
        }
        _ => None,
    }
}

/// The title's words in lower case, up to a remark in brackets.
fn name(label: &Label) -> String {
    let title = label.title.split('(').next().unwrap_or_default().to_lowercase();
    title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
