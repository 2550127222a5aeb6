//! Recognises task files, and reads them into a draft.

use std::collections::HashMap;

use api::{PlanFile, Result};
use domain::plan::Warnings;

use super::backlog;
use super::front_matter::FrontMatter;
use super::names::{Names, leading_number, task_number};
use crate::draft::{Document, Draft, Entry, Position, Status};
use crate::limits::MAX_STEPS;
use crate::markdown;

pub(crate) const FORMAT: &str = "task-folder";

struct TaskFile<'a> {
    /// The file's name without `.md`.
    stem: &'a str,
    wave: Option<usize>,
    /// None if the file does not say, which is not the same as saying "none".
    references: Option<Vec<String>>,
    entry: Entry,
}

pub(crate) fn is_overview(document: &Document) -> bool {
    document.file_name().eq_ignore_ascii_case("plan.md")
}

pub(crate) fn has_task_name(document: &Document) -> bool {
    let name = document.file_name().to_lowercase();
    name.ends_with(".md") && name.strip_prefix("task-").and_then(leading_number).is_some()
}

pub(crate) fn is_task(document: &Document) -> bool {
    let has_task_keys = |matter: FrontMatter| {
        let has = |key| matter.list(key).is_some();
        let is_from_backlog = has("parenttaskid") || (has("createddate") && has("dependencies"));
        has("id") && (has("dependson") || has("wave") || is_from_backlog)
    };
    has_task_name(document)
        || (!is_overview(document) && FrontMatter::split(&document.text).0.is_some_and(has_task_keys))
}

pub(crate) fn read(documents: &[&Document], overview: Option<&Document>) -> Result<Draft> {
    if documents.len() > MAX_STEPS {
        return Err(PlanFile::too_large());
    }
    let overview = overview.map_or("", |overview| FrontMatter::split(&overview.text).1);
    let (title, prose) = markdown::split_title(overview);
    let mut draft = Draft::titled(title.unwrap_or("Tasks from a folder"));
    draft.overview = prose.to_owned();
    let risks = markdown::items(&markdown::section(prose, "risks"));
    if !risks.is_empty() {
        draft.notes.insert("risks".to_owned(), risks.into());
    }

    let mut documents = documents.to_vec();
    documents.sort_by_cached_key(|document| task_number(document.file_name()));
    let tasks: Vec<_> = documents.iter().map(|document| task_file(document, &mut draft.warnings)).collect();
    let names = Names::new(tasks.iter().map(|task| (task.stem, &task.entry.id)));
    let listed = waves(prose);
    let waves: Option<Vec<_>> =
        tasks.iter().map(|task| task.wave.or(listed.get(task.stem).copied())).collect();
    for (index, TaskFile { references, entry, .. }) in tasks.into_iter().enumerate() {
        let position = Position {
            group: waves.as_ref().map_or(index, |waves| waves[index]),
            waits: references.is_none(),
        };
        let depends_on = references.into_iter().flatten().map(|reference| names.resolve(reference)).collect();
        let parent = entry.parent.clone().map(|parent| names.resolve(parent));
        draft.add(Entry { depends_on, parent, position: Some(position), ..entry })?;
    }
    Ok(draft)
}

fn task_file<'a>(document: &'a Document, warnings: &mut Warnings) -> TaskFile<'a> {
    let stem = document.file_name().rsplit_once('.').map_or(document.file_name(), |(stem, _)| stem);
    let (matter, body) = FrontMatter::split(&document.text);
    match &matter {
        Some(matter) => matter.broken_lines.iter().for_each(|&line| {
            warnings.at(
                &document.line(line),
                "the front matter is not valid YAML, so it was read as plain text.",
            );
        }),
        None => warnings.at(document.label(), "there is no front matter, so its name is its id."),
    }
    let field = |key| matter.as_ref().and_then(|matter| matter.text(key));
    let listed = matter.as_ref().and_then(|matter| matter.list("dependson").or(matter.list("dependencies")));
    let (heading, prose) = markdown::split_title(body);
    let status = field("status").unwrap_or_else(|| markdown::section(prose, "status"));
    let entry = Entry {
        location: document.label().to_owned(),
        id: field("id").unwrap_or_else(|| stem.to_owned()),
        title: field("title").unwrap_or_else(|| heading.unwrap_or(stem).to_owned()),
        details: vec![backlog::without_markers(prose)],
        acceptance: backlog::criteria(prose)
            .unwrap_or_else(|| markdown::items(&markdown::section(prose, "acceptance"))),
        parent: field("parenttaskid").or(field("parent")).and_then(|parent| references(&[parent]).pop()),
        status: Status::read(&status, document.label(), warnings),
        ..Entry::default()
    };
    TaskFile {
        stem,
        wave: field("wave").as_deref().and_then(leading_number),
        references: listed.map(references),
        entry,
    }
}

fn references(values: &[String]) -> Vec<String> {
    let parts = values.iter().flat_map(|value| value.split(','));
    let parts = parts.map(|part| part.trim_matches([' ', '[', ']', '"', '\'', '`']));
    let is_nothing = |part: &&str| ["", "-", "none", "null", "n/a"].contains(&part.to_lowercase().as_str());
    parts.filter(|part| !is_nothing(part)).map(str::to_owned).collect()
}

/// The wave under which `plan.md` first names each task file.
fn waves(overview: &str) -> HashMap<&str, usize> {
    let (mut waves, mut current) = (HashMap::new(), None);
    for line in overview.lines() {
        let start = line.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        let named = start.strip_prefix("wave ").and_then(leading_number);
        if named.is_some() || markdown::heading(line).is_some() {
            current = named;
        }
        let Some(wave) = current else { continue };
        for word in line.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_') {
            waves.entry(word).or_insert(wave);
        }
    }
    waves
}
