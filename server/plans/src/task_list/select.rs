//! Which nodes of an outline are tasks.

use std::collections::{BTreeSet, HashSet};

use super::ids::{Id, IdKind};
use super::outline::{Node, Outline};
use super::plain_steps;
use super::sections::Purpose;

/// The checkboxes with ids like `T001`, or else the headings with such ids. Empty if there are none, or if a
/// single one looks like an id by chance.
pub(super) fn spec_kit_tasks(outline: &Outline) -> Vec<usize> {
    let has_id = |node: &Node| node.label.has_id(&[IdKind::SpecKit]);
    let boxes = matching(outline, |_, node| has_id(node) && node.label.has_checkbox);
    let headings = matching(outline, |_, node| has_id(node) && node.is_heading());
    let within = outline.innermost(|index| has_id(&outline.nodes[index]));
    let others = matching(outline, |index, node| is_work_box(node) && within[index].is_none());
    match (boxes.len(), headings.len()) {
        (0, 0 | 1) => Vec::new(),
        (0, _) => headings,
        (1, 0) if others.len() > 1 => Vec::new(),
        _ => boxes,
    }
}

/// The tasks of any other document, in their order.
pub(super) fn tasks(outline: &Outline) -> Vec<usize> {
    let headings = task_headings(outline);
    let within = outline.innermost(|index| headings.contains(&index));
    // The boxes under `### Task 1` are its procedure, such as "run the test" and "commit".
    let boxes = matching(outline, |index, node| {
        let may_be_task = within[index].is_none() && node.purpose != Purpose::Criteria;
        node.label.has_checkbox && (may_be_task || node.label.has_dotted_number())
    });
    let work: Vec<_> = boxes.iter().copied().filter(|&index| is_work_box(&outline.nodes[index])).collect();
    if headings.is_empty() {
        let (steps, holds_work) = (plain_steps::find(outline), outline.holding(work.iter().copied()));
        if steps.len() > work.len() && !steps.iter().any(|&step| holds_work[step]) {
            return steps;
        }
    } else if work.is_empty() {
        return Vec::from_iter(headings);
    }
    around_boxes(outline, boxes, &headings)
}

/// Headings such as `### Task 1`. Those like `### FR-1:` may be requirements, so other steps come first.
fn task_headings(outline: &Outline) -> BTreeSet<usize> {
    let has_title = outline.has_title();
    let with_id = |kinds: &[IdKind]| {
        BTreeSet::from_iter(matching(outline, |index, node| {
            let is_heading = node.is_heading() && !(has_title && index == 0);
            is_heading && node.label.has_id(kinds) && node.purpose != Purpose::Criteria
        }))
    };
    let (named, keyed) = (with_id(&[IdKind::Task]), with_id(&[IdKind::Key]));
    let within = outline.innermost(|index| keyed.contains(&index));
    let has_checklist =
        !matching(outline, |index, node| is_work_box(node) && within[index].is_none()).is_empty();
    let has_other_steps = || plain_steps::find(outline).iter().any(|&step| within[step].is_none());
    if !named.is_empty() || keyed.len() < 2 || has_checklist || has_other_steps() { named } else { keyed }
}

/// The boxes, the list items that hold them, and the headings whose work no box covers.
fn around_boxes(outline: &Outline, boxes: Vec<usize>, headings: &BTreeSet<usize>) -> Vec<usize> {
    let holds_box = outline.holding(boxes.iter().copied());
    let listed: HashSet<_> =
        boxes.iter().filter_map(|&index| outline.nodes[index].label.id).map(Id::name).collect();
    let is_phase = |node: &Node| node.is_heading() && node.label.has_id(&[IdKind::Step, IdKind::Phase]);
    let phases_with_boxes = matching(outline, |index, node| is_phase(node) && holds_box[index]);
    let around_phases: HashSet<_> =
        phases_with_boxes.iter().map(|&index| outline.nodes[index].parent).collect();
    let boxes = BTreeSet::from_iter(boxes);
    matching(outline, |index, node| {
        let is_bare_phase = is_phase(node) && !holds_box[index] && around_phases.contains(&node.parent);
        let is_listed = node.label.id.is_some_and(|id| listed.contains(&id.name()));
        boxes.contains(&index)
            || (node.is_item() && holds_box[index])
            || ((headings.contains(&index) || is_bare_phase) && !is_listed)
    })
}

fn is_work_box(node: &Node) -> bool {
    node.label.has_checkbox && (node.purpose == Purpose::Work || node.label.has_dotted_number())
}

fn matching(outline: &Outline, is_wanted: impl Fn(usize, &Node) -> bool) -> Vec<usize> {
    (0..outline.nodes.len()).filter(|&index| is_wanted(index, &outline.nodes[index])).collect()
}
