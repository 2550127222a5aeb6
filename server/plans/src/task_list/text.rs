//! Gives each line of a document to a task or to the plan's overview, so that none is lost.

use std::collections::HashMap;

use api::text;

use super::ids::{Id, IdKind};
use super::outline::{Line, Node, Outline, Shape};
use crate::limits::MAX_DEPTH;
use crate::markdown;

/// The lists have an element for each task.
pub(super) struct Texts<'a> {
    pub bodies: Vec<String>,
    /// The headings that each task stands under.
    pub sections: Vec<String>,
    pub overview: String,
    /// The list items that went to the overview.
    pub other_items: Vec<&'a Node<'a>>,
}

/// `title` is the node that names the plan.
pub(super) fn divide<'a>(
    outline: &'a Outline,
    tasks: &[usize],
    title: Option<usize>,
    is_spec_kit: bool,
) -> Texts<'a> {
    let positions: HashMap<_, _> = tasks.iter().copied().zip(0_usize..).collect();
    let describing = describing_headings(outline, tasks, is_spec_kit);
    let owners = outline.innermost(|index| positions.contains_key(&index) || describing.contains_key(&index));
    let (mut bodies, mut descriptions) = (vec![Vec::new(); tasks.len()], vec![Vec::new(); tasks.len()]);
    let (mut rest, mut last_task) = (Vec::new(), None);
    for line in &outline.lines {
        let opened = opened_by(outline, line);
        match line.node.and_then(|node| owners[node]) {
            Some(owner) if opened == Some(owner) && positions.contains_key(&owner) => {
                last_task = Some(positions[&owner]);
            }
            Some(owner) if positions.contains_key(&owner) => bodies[positions[&owner]].push(line.text),
            Some(owner) if opened != Some(owner) => descriptions[describing[&owner]].push(line.text),
            _ => match last_task
                .filter(|&task| !is_spec_kit && interrupts_list(outline, &tasks[task..], line))
            {
                Some(task) => bodies[task].push(line.text),
                None if opened.is_some() && opened == title => {}
                None => rest.push(line),
            },
        }
    }

    let headings =
        if is_spec_kit { phases(outline, tasks, &owners) } else { headings(outline, tasks, &owners) };
    let name = |headings: &Vec<usize>| {
        let names = headings.iter().map(|&heading| text::title(outline.nodes[heading].text));
        names.collect::<Vec<_>>().join(" › ")
    };
    let items = rest.iter().filter_map(|line| opened_by(outline, line)).map(|node| &outline.nodes[node]);
    Texts {
        bodies: bodies
            .into_iter()
            .zip(descriptions)
            .map(|(own, more)| dedent(&[own, more].concat()))
            .collect(),
        sections: headings.iter().map(name).collect(),
        other_items: items.filter(|node| node.is_item()).collect(),
        overview: overview(outline, &rest, headings.concat()),
    }
}

fn opened_by(outline: &Outline, line: &Line) -> Option<usize> {
    line.node.filter(|&node| outline.nodes[node].line == line.number)
}

/// Text between two items of one list belongs to the first, even if it is not indented.
fn interrupts_list(outline: &Outline, tasks: &[usize], line: &Line) -> bool {
    let [last, next, ..] = *tasks else { return false };
    let (last, next) = (&outline.nodes[last], &outline.nodes[next]);
    let is_own_item = line.node.is_some_and(|node| outline.nodes[node].is_item());
    last.is_item() && next.is_item() && last.parent == next.parent && !is_own_item
}

/// A heading with the id of a listed task adds details to it. Maps the heading to the task's position.
fn describing_headings(outline: &Outline, tasks: &[usize], is_spec_kit: bool) -> HashMap<usize, usize> {
    let name = |node: usize| outline.nodes[node].label.id.map(Id::name);
    let listed = tasks.iter().enumerate().rev().filter(|&(_, &task)| outline.nodes[task].label.has_checkbox);
    let listed: HashMap<_, _> =
        listed.filter_map(|(position, &task)| Some((name(task)?, position))).collect();
    let holds_task = outline.holding(tasks.iter().copied());
    let may_describe = |&index: &usize| {
        let node = &outline.nodes[index];
        let is_chapter = node.label.has_id(&[IdKind::Number]) || (holds_task[index] && !is_spec_kit);
        node.is_heading() && !node.label.has_checkbox && !is_chapter
    };
    let headings = (0..outline.nodes.len()).filter(may_describe);
    headings.filter_map(|heading| Some((heading, *listed.get(&name(heading)?)?))).collect()
}

/// For each task, the last heading before it that has level 2 or calls itself a phase.
fn phases(outline: &Outline, tasks: &[usize], owners: &[Option<usize>]) -> Vec<Vec<usize>> {
    let is_phase = |&index: &usize| {
        let node = &outline.nodes[index];
        let Shape::Heading { level: level @ ..=6 } = node.shape else { return false };
        let is_named = level == 2 || node.text.to_lowercase().contains("phase");
        is_named && owners[index].is_none() && !node.label.has_id(&[IdKind::SpecKit])
    };
    let phases: Vec<_> = (0..outline.nodes.len()).filter(is_phase).collect();
    let before = |&task: &usize| {
        Vec::from_iter(phases[..phases.partition_point(|&phase| phase < task)].last().copied())
    };
    tasks.iter().map(before).collect()
}

/// For each task, the headings and captions around it, outermost first.
fn headings(outline: &Outline, tasks: &[usize], owners: &[Option<usize>]) -> Vec<Vec<usize>> {
    let has_title = outline.has_title();
    let sections = outline.innermost(|index| owners[index].is_none() && !(has_title && index == 0));
    let outer = |&node: &usize| outline.nodes[node].parent.and_then(|parent| sections[parent]);
    let around = |task: &usize| {
        let mut headings: Vec<_> = std::iter::successors(outer(task), outer).take(MAX_DEPTH).collect();
        headings.reverse();
        headings
    };
    tasks.iter().map(around).collect()
}

/// The other lines, without headings that the tasks already name and that have nothing else below them.
fn overview(outline: &Outline, lines: &[&Line], mut named: Vec<usize>) -> String {
    named.sort_unstable();
    let is_named =
        |line: &Line| opened_by(outline, line).is_some_and(|node| named.binary_search(&node).is_ok());
    let is_rule = |line: &Line| line.text.trim() == "---";
    let written =
        lines.iter().filter(|line| !is_named(line) && !is_rule(line) && !line.text.trim().is_empty());
    let has_text = outline.holding(written.filter_map(|line| line.node));
    let kept = lines.iter().filter(|line| line.node.is_none_or(|node| has_text[node]));
    kept.map(|line| line.text).collect::<Vec<_>>().join("\n")
}

fn dedent(lines: &[&str]) -> String {
    let written = lines.iter().filter(|line| !line.trim().is_empty());
    let margin = written.map(|line| markdown::indent(line)).min().unwrap_or(0);
    let dedented = |line: &&str| " ".repeat(markdown::indent(line).saturating_sub(margin)) + line.trim();
    lines.iter().map(dedented).collect::<Vec<_>>().join("\n")
}
