//! Cursor's `*.plan.md`: the tasks are `todos` in the front matter, and the text below explains them.

use api::{Result, text};
use serde::Deserialize;

use crate::draft::{Document, Draft, Entry, Position, Status};
use crate::error::{ReadError, not_understood};
use crate::markdown;
use crate::naming::StepIds;

pub(crate) const FORMAT: &str = "cursor";

#[derive(Deserialize)]
pub(crate) struct FrontMatter {
    name: Option<String>,
    overview: Option<String>,
    todos: Vec<Todo>,
}

#[derive(Deserialize)]
struct Todo {
    id: Option<String>,
    content: String,
    status: Option<String>,
    dependencies: Option<Vec<String>>,
}

/// None if the text has no front matter with todos.
pub(crate) fn front_matter(document: &Document) -> Option<Result<FrontMatter, ReadError>> {
    let (yaml, _) = markdown::split_front_matter(&document.text)?;
    yaml.lines().find(|line| line.trim_end() == "todos:")?;
    // YAML forbids the tabs that an editor may indent with.
    let lines = yaml.lines().map(|line| " ".repeat(markdown::indent(line)) + line.trim_start() + "\n");
    Some(serde_saphyr::from_str(&lines.collect::<String>()).map_err(|error| {
        let cause = format!(
            "{} has `todos` that cannot be read ({})",
            document.label(),
            text::title(&error.to_string())
        );
        not_understood(&cause, "Correct the YAML at its top, and give each todo a `content`")
    }))
}

pub(crate) fn read(document: &Document, matter: FrontMatter) -> Result<Draft> {
    let body = markdown::split_front_matter(&document.text).map_or("", |(_, body)| body);
    let heading = markdown::split_title(body).0.map(str::to_owned);
    let mut draft = Draft::titled(matter.name.or(heading).unwrap_or_default());
    draft.overview = format!("{}\n\n{}", matter.overview.unwrap_or_default(), body.trim());
    let states_order = matter.todos.iter().any(|todo| todo.dependencies.iter().flatten().next().is_some());
    let mut ids = StepIds::default();
    for (index, todo) in matter.todos.into_iter().enumerate() {
        let location = document.location(format_args!("todos[{index}]"));
        let status = Status::read(&todo.status.unwrap_or_default(), &location, &mut draft.warnings);
        draft.add(Entry {
            location,
            id: todo
                .id
                .filter(|id| !id.is_empty() && ids.claim(id))
                .unwrap_or_else(|| ids.make_from(&todo.content)),
            title: todo.content,
            status,
            depends_on: todo.dependencies.unwrap_or_default(),
            position: Some(Position { group: index, waits: !states_order }),
            ..Entry::default()
        })?;
    }
    Ok(draft)
}
