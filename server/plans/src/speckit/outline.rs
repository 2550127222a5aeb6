//! Which lines of `tasks.md` are tasks, what belongs to each, and which may run together.

use std::collections::HashMap;

use api::{PlanFile, Result};
use domain::plan::Warnings;

use super::task_line::TaskLine;
use crate::draft::Document;
use crate::limits::MAX_STEPS;
use crate::markdown::{self, Fences};

pub(super) struct Item<'a> {
    pub task: TaskLine<'a>,
    pub line: usize,
    pub phase: &'a str,
    pub group: usize,
    pub body: Vec<&'a str>,
}

/// Which of the following lines belong to a task's body.
#[derive(Clone, Copy)]
enum BodyExtent {
    IndentedBeyond(usize),
    SectionOfLevel(usize),
}

impl BodyExtent {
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

/// In a file with checkboxes, a heading with an id only adds details to the task with that id.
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
    let (mut in_comment, mut in_parallel_run, mut extent) = (false, false, None::<BodyExtent>);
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
            if items.len() == 2 * MAX_STEPS {
                return Err(PlanFile::too_large());
            }
            group += usize::from(!(in_parallel_run && task.is_parallel));
            in_parallel_run = task.is_parallel;
            extent = Some(
                level.map_or(BodyExtent::IndentedBeyond(markdown::indent(text)), BodyExtent::SectionOfLevel),
            );
            items.push(Item { task, line, phase, group, body: Vec::new() });
        } else if let Some(item) = items.last_mut()
            && extent.is_some_and(|extent| extent.covers(text, level))
        {
            item.body.push(text);
        } else {
            extent = None;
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
