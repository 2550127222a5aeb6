//! Which lines of `tasks.md` are tasks, what belongs to each, and which may run together.

use std::collections::HashMap;

use super::task_line::TaskLine;
use crate::Result;
use crate::plan::draft::Document;
use crate::plan::markdown::{self, Fences};
use crate::plan::{MOST_STEPS, Warnings, too_large};

pub(super) struct Item<'a> {
    pub task: TaskLine<'a>,
    pub line: usize,
    pub phase: &'a str,
    pub group: usize,
    pub body: Vec<&'a str>,
}

/// How far a task's body reaches.
#[derive(Clone, Copy)]
enum Reach {
    IndentedBeyond(usize),
    SectionOfLevel(usize),
}

impl Reach {
    /// `level` is the line's, if it is a heading.
    fn covers(self, line: &str, level: Option<usize>) -> bool {
        match self {
            Self::IndentedBeyond(indent) => markdown::indent(line) > indent || line.trim().is_empty(),
            Self::SectionOfLevel(own) => level.is_none_or(|level| level > own),
        }
    }
}

pub(super) fn items<'a>(document: &'a Document, warnings: &mut Warnings) -> Result<Vec<Item<'a>>> {
    let (boxes, headings): (Vec<_>, Vec<_>) =
        scan(document, warnings)?.into_iter().partition(|item| item.task.has_checkbox);
    Ok(if boxes.is_empty() { headings } else { with_details(boxes, headings) })
}

/// Beside checkboxes, a heading with an id is no task. It may hold the details of one.
fn with_details<'a>(mut boxes: Vec<Item<'a>>, headings: Vec<Item<'a>>) -> Vec<Item<'a>> {
    let mut details: HashMap<_, _> = headings.into_iter().map(|item| (item.task.id, item.body)).collect();
    for item in &mut boxes {
        item.body.extend(details.remove(item.task.id).unwrap_or_default());
    }
    boxes
}

fn scan<'a>(document: &'a Document, warnings: &mut Warnings) -> Result<Vec<Item<'a>>> {
    let (mut items, mut fences) = (Vec::<Item>::new(), Fences::default());
    let (mut phase, mut group, mut fence_line) = ("", 0, 0);
    let (mut in_comment, mut in_parallel_run, mut reach) = (false, false, None::<Reach>);
    for (text, line) in document.text.lines().zip(1..) {
        if !fences.is_open() {
            fence_line = line;
            if in_comment || text.trim_start().starts_with("<!--") {
                in_comment = !text.contains("-->");
                continue;
            }
        }
        let is_code = fences.covers(text);
        let heading = markdown::heading(text).filter(|_| !is_code);
        let level = heading.map(|(level, _)| level);
        if !is_code && let Some(task) = TaskLine::parse(text) {
            // Each task may have both a checkbox and a heading.
            if items.len() == 2 * MOST_STEPS {
                return Err(too_large());
            }
            group += usize::from(!(in_parallel_run && task.is_parallel));
            in_parallel_run = task.is_parallel;
            reach = Some(level.map_or(Reach::IndentedBeyond(markdown::indent(text)), Reach::SectionOfLevel));
            items.push(Item { task, line, phase, group, body: Vec::new() });
        } else if let Some(item) = items.last_mut()
            && reach.is_some_and(|reach| reach.covers(text, level))
        {
            item.body.push(text);
        } else {
            reach = None;
            if let Some((level, title)) = heading
                && (level == 2 || title.to_lowercase().contains("phase"))
            {
                (phase, in_parallel_run) = (title, false);
            }
        }
    }
    if fences.is_open() {
        warnings
            .at(&document.line(fence_line), "this code fence is never closed, so no task below it was read.");
    }
    Ok(items)
}
