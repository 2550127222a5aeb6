//! Beads' `issues.jsonl`: an issue on each line, with typed links to others.

use api::Result;
use domain::plan::Warnings;

use crate::draft::{Document, Draft, Entry, Status, labelled};
use crate::json::Object;
use crate::markdown;

pub(crate) const FORMAT: &str = "beads";
/// Issue types in which agent tools keep their own state. They are not work.
const BOOKKEEPING: [&str; 5] = ["gate", "agent", "role", "rig", "merge-request"];

pub(crate) fn matches(text: &str) -> bool {
    const LINES_TRIED: usize = 100;
    // The file is merged by git, so it may open with a conflict marker.
    let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("<<<<<<<"));
    let mut records = lines.take(LINES_TRIED).map(Object::parse).peekable();
    records.peek().is_some_and(|first| first.is_ok())
        && records.flatten().any(|record| record.has("id") && record.has("title"))
}

pub(crate) fn read(document: &Document) -> Result<Draft> {
    let mut draft = Draft::titled("Issues from Beads");
    let mut not_issues = Vec::new();
    for (line, number) in document.text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let location = document.line(number);
        match Object::parse(line) {
            Ok(record) if !is_issue(&record) => not_issues.push(number),
            Ok(issue) if is_bookkeeping(&issue) => {
                let id = issue.text("id");
                draft
                    .warnings
                    .at(&location, format_args!("`{id}` is bookkeeping, not work, and was left out."));
            }
            Ok(issue) => {
                let entry = entry(&issue, location, &mut draft.warnings);
                draft.add(entry)?;
            }
            Err(_) => draft.warnings.at(&location, "this is not a JSON object, and was left out."),
        }
    }
    if !not_issues.is_empty() {
        draft
            .warnings
            .at(&document.lines(&not_issues), "a deleted issue, an event or a message was left out.");
    }
    Ok(draft)
}

fn is_issue(record: &Object) -> bool {
    matches!(record.text("_type").as_str(), "" | "issue")
        && record.text("status") != "tombstone"
        && !matches!(record.text("issue_type").as_str(), "event" | "message")
}

fn is_bookkeeping(issue: &Object) -> bool {
    BOOKKEEPING.contains(&issue.text("issue_type").as_str())
        || issue.text("status") == "pinned"
        || issue.is_true("is_template")
}

fn entry(issue: &Object, location: String, warnings: &mut Warnings) -> Entry {
    let (id, description) = (issue.text("id"), issue.text("description"));
    let (mut depends_on, mut parent) = (Vec::new(), None);
    for link in issue.list("dependencies").into_iter().map(Object::of) {
        let other = link.text("depends_on_id");
        match link.text("type").as_str() {
            _ if other.is_empty() => {
                warnings
                    .at(&location, format_args!("a link of `{id}` has no `depends_on_id`, and was dropped."));
            }
            "blocks" | "" => depends_on.push(other),
            "parent-child" => match &parent {
                None => parent = Some(other),
                Some(first) if *first == other => {}
                Some(first) => warnings.at(
                    &location,
                    format_args!("`{id}` is part of both `{first}` and `{other}`. It went under the first."),
                ),
            },
            kind @ ("conditional-blocks" | "waits-for") => warnings.at(
                &location,
                format_args!(
                    "the {kind} link from `{id}` to `{other}` has no equivalent here, and was dropped."
                ),
            ),
            _ => {}
        }
    }
    let mut acceptance = issue.items("acceptance_criteria");
    if acceptance.is_empty() {
        acceptance = markdown::items(&markdown::section(&description, "acceptance"));
    }
    Entry {
        title: issue.text("title"),
        details: vec![
            description,
            labelled("Design", &issue.text("design")),
            labelled("Notes", &issue.text("notes")),
        ],
        status: Status::read(&issue.text("status"), &location, warnings),
        position: None,
        location,
        id,
        acceptance,
        depends_on,
        parent,
    }
}
