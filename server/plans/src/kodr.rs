//! kodr's `tasks.json`: a prompt, and a checklist that is worked from top to bottom.

use api::Result;

use crate::draft::{Document, Draft, Entry, Position, Status, labelled};
use crate::json::Object;
use crate::markdown;

pub(crate) const FORMAT: &str = "kodr";

pub(crate) fn matches(file: &Object) -> bool {
    file.has_string("task") && file.has_list("tasks")
}

pub(crate) fn read(document: &Document, file: &Object) -> Result<Draft> {
    let prompt = file.text("task");
    let mut draft = Draft::titled(prompt.as_str());
    draft.has_stock_steps = true;
    if let (Some(title), rest) = markdown::split_title(&prompt) {
        (draft.title, draft.overview) = (title.to_owned(), rest.to_owned());
    } else if prompt.is_empty() {
        draft.title = "Tasks from kodr".to_owned();
    }
    for (index, task) in file.list("tasks").into_iter().map(Object::of).enumerate() {
        let location = document.location(format_args!("tasks[{index}]"));
        let status = Status::read(&task.text("status"), &location, &mut draft.warnings);
        draft.add(Entry {
            location,
            id: task.text("id"),
            title: task.text("description"),
            details: vec![labelled("File", &task.text("path")), labelled("Note", &task.text("note"))],
            status,
            position: Some(Position { group: index, waits: true }),
            ..Entry::default()
        })?;
    }
    Ok(draft)
}
