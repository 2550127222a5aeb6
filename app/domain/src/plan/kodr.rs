//! kodr's `tasks.json`: a prompt, and a checklist that is worked from top to bottom.

use super::draft::{Document, Draft, Entry, Status, Turn, labelled};
use super::json::Object;
use super::markdown;
use crate::Result;

pub(super) const FORMAT: &str = "kodr";

pub(super) fn matches(file: &Object) -> bool {
    file.has_string("task") && file.has_list("tasks")
}

pub(super) fn read(document: &Document, file: &Object) -> Result<Draft> {
    let prompt = file.text("task");
    let mut draft = Draft::titled(prompt.as_str());
    if let (Some(title), rest) = markdown::split_title(&prompt) {
        (draft.title, draft.overview) = (title.to_owned(), rest.to_owned());
    } else if prompt.is_empty() {
        draft.title = "Tasks from kodr".to_owned();
    }
    for (index, task) in file.list("tasks").into_iter().map(Object::of).enumerate() {
        let place = document.place(format_args!("tasks[{index}]"));
        let status = Status::read(&task.text("status"), &place, &mut draft.warnings);
        draft.add(Entry {
            place,
            id: task.text("id"),
            title: task.text("description"),
            details: vec![labelled("File", &task.text("path")), labelled("Note", &task.text("note"))],
            status,
            turn: Some(Turn { group: index, waits: true }),
            ..Entry::default()
        })?;
    }
    Ok(draft)
}
