//! Recognises `tasks.md`, and reads its tasks into a draft.

use api::{Result, text};
use domain::plan::Warnings;

use super::ids;
use super::outline::{self, Item};
use super::task_line::{self, TaskLine};
use crate::draft::{Document, Draft, Entry, Position, Status, labelled};
use crate::markdown::{self, Fences};

pub(crate) const FORMAT: &str = "speckit";

/// One task checkbox is enough. Headings need two, since a single one may look like an id by chance.
pub(crate) fn matches(text: &str) -> bool {
    let mut fences = Fences::default();
    let mut tasks = text.lines().filter(|line| !fences.covers(line)).filter_map(TaskLine::parse);
    tasks.next().is_some_and(|first| first.has_checkbox || tasks.next().is_some())
}

pub(crate) fn read(document: &Document) -> Result<Draft> {
    let body = markdown::split_front_matter(&document.text).map_or(document.text.as_str(), |(_, body)| body);
    let (title, rest) = markdown::split_title(body);
    let mut draft = Draft::titled(title.unwrap_or("Tasks from Spec Kit"));
    let is_prose = |line: &&str| markdown::heading(line).is_none() && TaskLine::parse(line).is_none();
    draft.overview = rest.lines().take_while(is_prose).collect::<Vec<_>>().join("\n");

    let items = outline::items(document, &mut draft.warnings)?;
    let known = ids::KnownIds::new(items.iter().map(|item| item.task.id));
    for Item { task, line, phase, group, body } in items {
        let (body, location) = (dedent(&body), document.line(line));
        let lacks_status = !task.has_checkbox && task.status == Status::Open;
        let status =
            if lacks_status { status_of_section(&body, &location, &mut draft.warnings) } else { task.status };
        let sections =
            ["acceptance", "validation", "verification"].map(|name| markdown::section(&body, name));
        draft.add(Entry {
            location,
            id: task.id.to_owned(),
            status,
            depends_on: known.prerequisites(task.id, &format!("{}\n{body}", task.title))?,
            acceptance: sections.iter().flat_map(|section| markdown::items(section)).collect(),
            details: vec![body, labelled("Part of", &text::title(phase))],
            position: Some(Position { group, waits: true }),
            parent: None,
            title: task.title,
        })?;
    }
    Ok(draft)
}

/// What its `Status:` line says. Without one, it is finished if it has checkboxes and all are ticked.
fn status_of_section(body: &str, location: &str, warnings: &mut Warnings) -> Status {
    let stated = markdown::section(body, "status");
    let stated = stated.trim().trim_start_matches('`');
    let is_finished = if stated.is_empty() {
        let mut boxes =
            body.lines().filter_map(markdown::list_item).filter_map(markdown::checkbox).peekable();
        boxes.peek().is_some() && boxes.all(|(mark, _)| task_line::is_tick(mark))
    } else {
        stated.starts_with('✅')
            || markdown::checkbox(stated).is_some_and(|(mark, _)| task_line::is_tick(mark))
    };
    if is_finished { Status::Finished } else { Status::read(stated, location, warnings) }
}

fn dedent(lines: &[&str]) -> String {
    let written = lines.iter().filter(|line| !line.trim().is_empty());
    let margin = written.map(|line| markdown::indent(line)).min().unwrap_or(0);
    let dedented = |line: &&str| " ".repeat(markdown::indent(line).saturating_sub(margin)) + line.trim();
    lines.iter().map(dedented).collect::<Vec<_>>().join("\n")
}
