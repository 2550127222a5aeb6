//! Which format a file has, and the reader for each.

use api::Result;
use domain::plan::Plan;

use crate::draft::Document;
use crate::error::{ReadError, explain_json, invalid, not_understood};
use crate::json::Object;
use crate::task_list::TaskList;
use crate::tracker::Table;
use crate::{beads, cursor, kodr, normalise, ralph, steps, task_folder, taskmaster, tracker};

pub(crate) enum Format<'a> {
    Steps,
    Kodr(Object<'a>),
    Taskmaster(Object<'a>),
    Ralph(Object<'a>),
    Beads,
    Cursor(cursor::FrontMatter),
    Tracker(Table),
    TaskList(TaskList<'a>),
    TaskFolder(Vec<&'a Document<'a>>),
    Broken(ReadError),
}

impl<'a> Format<'a> {
    pub(crate) fn of(document: &'a Document<'a>) -> Option<Self> {
        let text = &document.text;
        match Object::parse(text) {
            Ok(file) if file.has("steps") && !taskmaster::is_tag(&file.object("steps")) => Some(Self::Steps),
            Ok(file) if kodr::matches(&file) => Some(Self::Kodr(file)),
            Ok(file) if taskmaster::matches(&file) => Some(Self::Taskmaster(file)),
            Ok(file) if ralph::matches(&file) => Some(Self::Ralph(file)),
            _ if beads::matches(text) => Some(Self::Beads),
            Ok(_) => None,
            Err(_) if is_json_lines(text) => None,
            Err(error) if looks_like_json(text) => Some(Self::Broken(
                invalid(format!(
                    "{}. Correct the JSON there. It may hold no comments.",
                    document.location(explain_json(&error, text))
                ))
                .into(),
            )),
            Err(_) if task_folder::is_task(document) => Some(Self::TaskFolder(vec![document])),
            Err(_) => Self::of_text(document),
        }
    }

    fn of_text(document: &'a Document<'a>) -> Option<Self> {
        if let Some(table) = Table::find(&document.text) {
            return Some(Self::Tracker(table));
        }
        match TaskList::find(document) {
            Ok(Some(list)) if list.is_spec_kit => Some(Self::TaskList(list)),
            Ok(list) => match cursor::front_matter(document) {
                Some(matter) => Some(matter.map_or_else(Self::Broken, Self::Cursor)),
                None => list.map(Self::TaskList),
            },
            Err(error) => Some(Self::Broken(error.into())),
        }
    }

    /// `documents` are all the files, among which a folder of tasks may have its overview.
    pub(crate) fn read(self, document: &Document, documents: &[Document]) -> Result<Plan, ReadError> {
        let (name, draft) = match self {
            Self::Steps => return Ok(steps::read(&document.text, steps::Author::Person)?),
            Self::Broken(error) => return Err(error),
            Self::Kodr(file) => (kodr::FORMAT, kodr::read(document, &file)?),
            Self::Taskmaster(file) => (taskmaster::FORMAT, taskmaster::read(document, file)?),
            Self::Ralph(file) => (ralph::FORMAT, ralph::read(document, &file)?),
            Self::Beads => (beads::FORMAT, beads::read(document)?),
            Self::Cursor(matter) => (cursor::FORMAT, cursor::read(document, matter)?),
            Self::Tracker(table) => (tracker::FORMAT, tracker::read(document, &table)?),
            Self::TaskList(list) => (list.format(), list.read(document)?),
            Self::TaskFolder(tasks) => {
                let overview = documents
                    .iter()
                    .find(|other| task_folder::is_overview(other) && other.folder() == document.folder());
                (task_folder::FORMAT, task_folder::read(&tasks, overview)?)
            }
        };
        if draft.entries.is_empty() && draft.lacks_ids {
            let cause = format!("{} looks like {name}, but no task in it has an id", document.label());
            return Err(not_understood(&cause, "Give each task an id"));
        }
        Ok(normalise::plan(name, draft)?)
    }
}

/// JSON has no comments, but people add them.
fn looks_like_json(text: &str) -> bool {
    ["{", "//", "/*"].iter().any(|start| text.trim_start().starts_with(start))
}

fn is_json_lines(text: &str) -> bool {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.take(2).filter(|line| Object::parse(line).is_ok()).count() == 2
}
