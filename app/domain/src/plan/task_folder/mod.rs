//! A folder with `plan.md` and a `task-NN-slug.md` for each task.

mod front_matter;

use std::collections::HashMap;

use front_matter::FrontMatter;

use super::draft::{Document, Draft, Entry, Status, Turn};
use super::{MOST_STEPS, Warnings, markdown, too_large};
use crate::Result;

pub(super) const FORMAT: &str = "task-folder";

struct TaskFile<'a> {
    /// The file's name without `.md`.
    stem: &'a str,
    wave: Option<usize>,
    /// None if the file does not say, which is not the same as saying "none".
    references: Option<Vec<String>>,
    entry: Entry,
}

pub(super) fn is_overview(document: &Document) -> bool {
    document.file_name().eq_ignore_ascii_case("plan.md")
}

pub(super) fn has_task_name(document: &Document) -> bool {
    let name = document.file_name().to_lowercase();
    name.ends_with(".md") && name.strip_prefix("task-").and_then(leading_number).is_some()
}

pub(super) fn is_task(document: &Document) -> bool {
    let says_so = |matter: FrontMatter| {
        matter.list("id").and(matter.list("dependson").or(matter.list("wave"))).is_some()
    };
    has_task_name(document)
        || (!is_overview(document) && FrontMatter::split(&document.text).0.is_some_and(says_so))
}

pub(super) fn read(documents: &[&Document], overview: Option<&Document>) -> Result<Draft> {
    if documents.len() > MOST_STEPS {
        return Err(too_large());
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
    documents.sort_by_key(|document| task_number(document.file_name()));
    let tasks: Vec<_> = documents.iter().map(|document| task_file(document, &mut draft.warnings)).collect();
    let (names, listed) = (Names::new(&tasks), waves(prose));
    let waves: Option<Vec<_>> =
        tasks.iter().map(|task| task.wave.or(listed.get(task.stem).copied())).collect();
    for (index, TaskFile { references, entry, .. }) in tasks.into_iter().enumerate() {
        let turn =
            Turn { group: waves.as_ref().map_or(index, |waves| waves[index]), waits: references.is_none() };
        let depends_on = references.into_iter().flatten().map(|reference| names.resolve(reference)).collect();
        draft.add(Entry { depends_on, turn: Some(turn), ..entry })?;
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
        place: document.label().to_owned(),
        id: field("id").unwrap_or_else(|| stem.to_owned()),
        title: field("title").unwrap_or_else(|| heading.unwrap_or(stem).to_owned()),
        details: vec![prose.to_owned()],
        acceptance: markdown::items(&markdown::section(prose, "acceptance")),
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

fn leading_number(text: &str) -> Option<usize> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// A name without what people add or leave off: `task-01-api.md` and `01-api` are the same.
fn bare(name: &str) -> String {
    let name = name.to_lowercase();
    name.trim_start_matches("./")
        .trim_start_matches("task")
        .trim_start_matches(['-', ' '])
        .trim_end_matches(".md")
        .to_owned()
}

fn task_number(name: &str) -> Option<usize> {
    leading_number(&bare(name))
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

/// A reference may be a task's id, its file's name or its number. A spelling that fits two tasks has no id.
struct Names(HashMap<String, Option<String>>);

impl Names {
    fn new(tasks: &[TaskFile]) -> Self {
        let mut names = HashMap::<_, Option<String>>::new();
        for TaskFile { stem, entry, .. } in tasks {
            let number = task_number(stem).map(|number| number.to_string());
            for name in [bare(&entry.id), bare(stem)].into_iter().chain(number) {
                let id = names.entry(name).or_insert_with(|| Some(entry.id.clone()));
                id.take_if(|id| *id != entry.id);
            }
        }
        names.extend(tasks.iter().map(|task| (task.entry.id.clone(), Some(task.entry.id.clone()))));
        Self(names)
    }

    fn resolve(&self, reference: String) -> String {
        let bare = bare(&reference);
        let number = bare.parse::<usize>().map(|number| number.to_string()).unwrap_or_default();
        let spellings = [&reference, &bare, &number].into_iter().filter(|name| !name.is_empty());
        let id = spellings.filter_map(|name| self.0.get(name)).flatten().next().cloned();
        id.unwrap_or(reference)
    }
}
