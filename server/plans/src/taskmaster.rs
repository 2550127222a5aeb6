//! Task Master's `tasks.json`: tasks with subtasks, at the top level or once per tag.

use std::collections::HashSet;

use api::Result;

use crate::draft::{Document, Draft, Entry, Status};
use crate::error::invalid;
use crate::json::{Object, as_text};
use crate::limits::MAX_DEPTH;

pub(crate) const FORMAT: &str = "taskmaster";
/// Task Master moves an untagged file under this tag. Its ids get no prefix, so that a later import matches
/// them.
const DEFAULT_TAG: &str = "master";

pub(crate) fn is_tag(object: &Object) -> bool {
    object.has_list("tasks")
}

pub(crate) fn matches(file: &Object) -> bool {
    is_tag(file) || file.fields().any(|(_, value)| is_tag(&Object::of(value)))
}

pub(crate) fn read(document: &Document, file: Object) -> Result<Draft> {
    let tags = file.fields().map(|(name, value)| (name.to_owned(), Object::of(value)));
    let mut tags: Vec<_> = tags.filter(|(_, tag)| is_tag(tag)).collect();
    tags.sort_by_key(|(name, _)| name != DEFAULT_TAG);
    if is_tag(&file) {
        tags.insert(0, (String::new(), file));
    }

    let names =
        tags.iter().flat_map(|(_, tag)| ["metadata", "meta"].map(|key| tag.object(key).text("projectName")));
    let name = names.into_iter().find(|name| !name.is_empty());
    let mut draft = Draft::titled(name.unwrap_or_else(|| "Tasks from Task Master".to_owned()));
    for (index, (name, tag)) in tags.iter().enumerate() {
        let is_default = index == 0 && (name.is_empty() || name == DEFAULT_TAG);
        let prefix = if is_default { String::new() } else { format!("{name}:") };
        let path = if name.is_empty() { "tasks".to_owned() } else { format!("{name}.tasks") };
        Tag { document, prefix, draft: &mut draft }.read(tag, "tasks", &path, &[])?;
    }
    Ok(draft)
}

struct Tag<'a> {
    document: &'a Document<'a>,
    /// Goes before each id, since every tag numbers its tasks from 1.
    prefix: String,
    draft: &'a mut Draft,
}

impl Tag<'_> {
    /// Reads the list under `key`. `containers` are the addresses of the tasks around it, outermost first.
    fn read(&mut self, owner: &Object, key: &str, path: &str, containers: &[&str]) -> Result<()> {
        let tasks = owner.list(key);
        if containers.len() > MAX_DEPTH && !tasks.is_empty() {
            return Err(invalid(format!("its subtasks nest over {MAX_DEPTH} deep. Flatten them.")));
        }
        let parent = containers.last().copied();
        let address = |id: &str| match parent {
            Some(parent) if !id.starts_with(&format!("{parent}.")) => format!("{parent}.{id}"),
            _ => id.to_owned(),
        };
        let siblings: HashSet<_> = tasks.iter().map(|task| address(&Object::of(task).text("id"))).collect();
        for (index, task) in tasks.into_iter().map(Object::of).enumerate() {
            let (path, id) = (format!("{path}[{index}]"), task.text("id"));
            let own = address(&id);
            let resolve = |reference: String| {
                let sibling = address(&reference);
                let is_sibling = !reference.contains('.') && sibling != own && siblings.contains(&sibling);
                format!("{}{}", self.prefix, if is_sibling { sibling } else { reference })
            };
            let references =
                ["dependencies", "depends_on", "dependsOn"].into_iter().flat_map(|key| task.list(key));
            let location = self.document.location(&path);
            let status = Status::read(&task.text("status"), &location, &mut self.draft.warnings);
            self.draft.add(Entry {
                location,
                id: if id.is_empty() { String::new() } else { format!("{}{own}", self.prefix) },
                title: task.text("title"),
                details: vec![task.text("description"), task.text("details")],
                acceptance: ["acceptanceCriteria", "testStrategy"]
                    .into_iter()
                    .flat_map(|key| task.items(key))
                    .collect(),
                status,
                depends_on: references.map(as_text).filter(|id| !id.is_empty()).map(resolve).collect(),
                parent: parent.map(|parent| format!("{}{parent}", self.prefix)),
                position: None,
            })?;
            if !id.is_empty() {
                self.read(&task, "subtasks", &format!("{path}.subtasks"), &[containers, &[&own]].concat())?;
            }
        }
        Ok(())
    }
}
