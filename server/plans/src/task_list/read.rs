//! Recognises a task list, and reads its tasks into a draft.

use std::collections::HashMap;

use api::{PlanFile, Result};
use domain::plan::Warnings;

use super::ids::Id;
use super::outline::{Node, Outline, Shape};
use super::references::KnownIds;
use super::sections::{CRITERIA, Purpose};
use super::{select, text};
use crate::draft::{Document, Draft, Entry, Position, Status, labelled};
use crate::limits::MAX_STEPS;
use crate::markdown;
use crate::naming::StepIds;

pub(crate) struct TaskList<'a> {
    outline: Outline<'a>,
    /// Nodes of the outline, in their order.
    tasks: Vec<usize>,
    pub is_spec_kit: bool,
}

impl<'a> TaskList<'a> {
    pub(crate) fn find(document: &'a Document) -> Result<Option<Self>> {
        let outline = Outline::parse(&document.text)?;
        let mut tasks = select::spec_kit_tasks(&outline);
        let is_spec_kit = !tasks.is_empty();
        if !is_spec_kit {
            tasks = select::tasks(&outline);
            tasks.sort_unstable();
        }
        Ok((!tasks.is_empty()).then_some(Self { outline, tasks, is_spec_kit }))
    }

    pub(crate) fn format(&self) -> &'static str {
        if self.is_spec_kit { "speckit" } else { "markdown" }
    }

    pub(crate) fn read(&self, document: &Document) -> Result<Draft> {
        if self.tasks.len() > MAX_STEPS {
            return Err(PlanFile::too_large());
        }
        let title = self.title(document);
        let texts = text::divide(&self.outline, &self.tasks, title, self.is_spec_kit);
        let untitled = if self.is_spec_kit { "Tasks from Spec Kit" } else { "" };
        let mut draft = Draft::titled(title.map_or(untitled, |title| self.outline.nodes[title].text));
        draft.overview = texts.overview;
        let (criteria, others): (Vec<&Node>, _) =
            texts.other_items.iter().partition(|item| item.purpose == Purpose::Criteria && !self.is_spec_kit);
        draft.acceptance = criteria.iter().map(|item| item.label.title.clone()).collect();
        self.warn_of_unread(document, &others, &mut draft.warnings);

        let (ids, parents) = (self.ids(), self.parents());
        let known = KnownIds::new(ids.iter().map(String::as_str), self.is_spec_kit);
        // The group that a parallel task would join, in each container.
        let mut parallel_runs = HashMap::new();
        for (index, ((node, body), section)) in
            self.nodes().zip(texts.bodies).zip(&texts.sections).enumerate()
        {
            let (label, location) = (&node.label, document.line(node.line));
            let run =
                parallel_runs.remove(&parents[index]).filter(|&(_, of)| label.is_parallel && of == section);
            let group = run.map_or(index, |(group, _)| group);
            if label.is_parallel {
                parallel_runs.insert(parents[index], (group, section));
            }
            let lacks_status = !label.has_checkbox && label.status == Status::Open;
            let status = if lacks_status {
                status_of_section(&body, &location, &mut draft.warnings)
            } else {
                label.status
            };
            let optional = if label.is_optional { "This task is optional." } else { "" };
            draft.add(Entry {
                location,
                id: ids[index].clone(),
                title: label.title.clone(),
                status,
                depends_on: known.prerequisites(&ids[index], &format!("{}\n{body}", label.title))?,
                acceptance: acceptance(&body),
                details: vec![
                    body,
                    optional.to_owned(),
                    labelled("Commit", label.commit),
                    labelled("Part of", section),
                ],
                position: Some(Position { group, waits: true }),
                parent: parents[index].map(|parent| ids[parent].clone()),
            })?;
        }
        Ok(draft)
    }

    fn nodes(&self) -> impl Iterator<Item = &Node<'a>> {
        self.tasks.iter().map(|&task| &self.outline.nodes[task])
    }

    /// The top heading. Spec Kit's must open the text.
    fn title(&self, document: &Document) -> Option<usize> {
        let body =
            markdown::split_front_matter(&document.text).map_or(document.text.as_str(), |(_, body)| body);
        let is_top = self.outline.nodes[0].shape == Shape::Heading { level: 1 } && self.tasks[0] != 0;
        (is_top && (!self.is_spec_kit || markdown::split_title(body).0.is_some())).then_some(0)
    }

    /// Lists restart their numbers, so only in Spec Kit is a repeated id a fault.
    fn ids(&self) -> Vec<String> {
        let mut ids = StepIds::default();
        let id = |node: &Node| match node.label.id.map(Id::name) {
            Some(id) if self.is_spec_kit || ids.claim(&id) => id,
            _ => ids.make_from(&node.label.title),
        };
        self.nodes().map(id).collect()
    }

    /// The position of each task's container: the task that it stands in, or else `2` for `2.1`.
    fn parents(&self) -> Vec<Option<usize>> {
        let around = self.outline.innermost(|node| self.tasks.binary_search(&node).is_ok());
        let (mut numbered, mut parents) = (HashMap::<String, usize>::new(), Vec::new());
        for (index, node) in self.nodes().enumerate() {
            let outer = node.parent.and_then(|outer| self.tasks.binary_search(&around[outer]?).ok());
            let by_number = node.label.id.and_then(Id::outer_number).and_then(|number| numbered.get(number));
            parents.push(outer.max(by_number.copied()));
            numbered.extend(node.label.id.map(|id| (id.name(), index)));
        }
        parents
    }

    fn warn_of_unread(&self, document: &Document, other_items: &[&Node], warnings: &mut Warnings) {
        let Outline { comments, unclosed_comment, unclosed_fence, .. } = &self.outline;
        for (line, what) in [(unclosed_fence, "code fence"), (unclosed_comment, "comment")] {
            if let Some(line) = *line {
                let warning = format_args!("this {what} is never closed, so no task below it was read.");
                warnings.at(&document.line(line), warning);
            }
        }
        let boxes: Vec<_> =
            other_items.iter().filter(|item| item.label.has_checkbox).map(|item| item.line).collect();
        if !boxes.is_empty() {
            let cause = if self.is_spec_kit { "without an id like T001" } else { "outside the steps" };
            let warning =
                format_args!("a checkbox {cause} is not a task. Its text is in the plan's overview.");
            warnings.at(&document.lines(&boxes), warning);
        }
        if !comments.is_empty() {
            warnings.at(&document.lines(comments), "an HTML comment was left out.");
        }
    }
}

fn acceptance(body: &str) -> Vec<String> {
    // The first of `CRITERIA` is found as "acceptance".
    let names = ["acceptance", "validation", "verification"].iter().chain(&CRITERIA[1..]);
    names.flat_map(|name| markdown::items(&markdown::section(body, name))).collect()
}

/// What its `Status:` line says. Without one, it is finished if it has checkboxes and all are ticked.
fn status_of_section(body: &str, location: &str, warnings: &mut Warnings) -> Status {
    let stated = markdown::section(body, "status");
    let stated = stated.trim().trim_start_matches('`');
    let is_finished = if stated.is_empty() {
        let mut boxes =
            body.lines().filter_map(markdown::list_item).filter_map(markdown::checkbox).peekable();
        boxes.peek().is_some() && boxes.all(|(mark, _)| markdown::is_tick(mark))
    } else {
        stated.starts_with('✅')
            || markdown::checkbox(stated).is_some_and(|(mark, _)| markdown::is_tick(mark))
    };
    if is_finished { Status::Finished } else { Status::read(stated, location, warnings) }
}
