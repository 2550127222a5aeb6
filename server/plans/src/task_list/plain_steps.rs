//! The steps of a plan without checkboxes: `### Step 1`, or a list under a heading such as `## Steps`.

use super::ids::IdKind;
use super::outline::{Node, Outline, Shape};
use super::sections::{self, Listing, Purpose};

/// The steps of the first layout that gives any.
pub(super) fn find(outline: &Outline) -> Vec<usize> {
    let layouts: [fn(&Outline) -> Vec<usize>; 5] = [
        |outline| called_steps(outline, |node| node.is_heading()),
        |outline| in_named_sections(outline, &[Listing::Steps, Listing::NumberedSteps]),
        |outline| called_steps(outline, |node| node.is_item()),
        top_list,
        |outline| in_named_sections(outline, &[Listing::NextSteps]),
    ];
    layouts.iter().map(|layout| layout(outline)).find(|steps| !steps.is_empty()).unwrap_or_default()
}

/// The nodes that call themselves a step or a phase. It takes two, since one may do so by chance.
fn called_steps(outline: &Outline, has_shape: fn(&Node) -> bool) -> Vec<usize> {
    let has_title = outline.has_title();
    let called = outermost(outline, |index| {
        let node = &outline.nodes[index];
        let is_called = node.label.has_id(&[IdKind::Task, IdKind::Step, IdKind::Phase]);
        is_called && has_shape(node) && node.purpose == Purpose::Work && !(has_title && index == 0)
    });
    let steps: Vec<_> = called.into_iter().flat_map(|node| steps_of_phase(outline, node)).collect();
    if steps.len() < 2 { Vec::new() } else { steps }
}

/// A phase with numbered headings stands for those. Anything else is one step.
fn steps_of_phase(outline: &Outline, node: usize) -> Vec<usize> {
    let parts = numbered_headings(outline, node);
    if parts.is_empty() || !outline.nodes[node].label.has_id(&[IdKind::Phase]) {
        return vec![node];
    }
    parts.into_iter().flat_map(|part| steps_of_phase(outline, part)).collect()
}

fn in_named_sections(outline: &Outline, listings: &[Listing]) -> Vec<usize> {
    let has_title = outline.has_title();
    let steps_of = |index: usize| {
        let node = &outline.nodes[index];
        let listing = sections::listing(&node.label).filter(|listing| listings.contains(listing));
        match listing.filter(|_| !node.is_item() && node.purpose == Purpose::Work) {
            None => Vec::new(),
            // The headings below a title are chapters, even if they are numbered.
            Some(Listing::Steps) if has_title && index == 0 => {
                children(outline, index, |node| node.is_item())
            }
            Some(_) if has_title && index == 0 => Vec::new(),
            Some(listing) => in_section(outline, index, listing),
        }
    };
    outermost(outline, |index| !steps_of(index).is_empty()).into_iter().flat_map(steps_of).collect()
}

fn in_section(outline: &Outline, section: usize, listing: Listing) -> Vec<usize> {
    let headings = numbered_headings(outline, section);
    if !headings.is_empty() {
        return headings;
    }
    let mut steps = numbered_items(outline, section);
    if steps.is_empty() && listing == Listing::Steps {
        steps = children(outline, section, |node| node.is_item());
    }
    if !steps.is_empty() {
        return steps;
    }
    for part in children(outline, section, |node| node.is_heading() && node.purpose != Purpose::Criteria) {
        let items = numbered_items(outline, part);
        if items.is_empty() && listing == Listing::Steps { steps.push(part) } else { steps.extend(items) }
    }
    steps
}

/// A numbered list that stands under no heading but the title.
fn top_list(outline: &Outline) -> Vec<usize> {
    let is_top = |&index: &usize| outline.nodes[index].parent.is_none() && is_numbered(&outline.nodes[index]);
    let mut steps: Vec<_> = (0..outline.nodes.len()).filter(is_top).collect();
    let has_title = outline.has_title();
    for (index, node) in outline.nodes.iter().enumerate() {
        if (has_title && index == 0) || (node.parent.is_none() && is_caption_of_work(node)) {
            steps.extend(numbered_items(outline, index));
        }
    }
    if steps.len() < 2 { Vec::new() } else { steps }
}

fn numbered_headings(outline: &Outline, section: usize) -> Vec<usize> {
    children(outline, section, |node| {
        node.is_heading() && node.label.id.is_some() && node.purpose != Purpose::Criteria
    })
}

/// The section's numbered items, also those under a caption.
fn numbered_items(outline: &Outline, section: usize) -> Vec<usize> {
    let own = children(outline, section, is_numbered);
    let captions = children(outline, section, is_caption_of_work);
    own.into_iter()
        .chain(captions.into_iter().flat_map(|list| children(outline, list, is_numbered)))
        .collect()
}

fn is_numbered(node: &Node) -> bool {
    matches!(node.shape, Shape::Item { is_numbered: true, .. })
}

fn is_caption_of_work(node: &Node) -> bool {
    node.shape == Shape::Caption && node.purpose == Purpose::Work
}

fn children(outline: &Outline, parent: usize, is_wanted: fn(&Node) -> bool) -> Vec<usize> {
    outline.nodes[parent].children.iter().copied().filter(|&child| is_wanted(&outline.nodes[child])).collect()
}

/// The chosen nodes that are not inside another chosen one.
fn outermost(outline: &Outline, is_chosen: impl Fn(usize) -> bool) -> Vec<usize> {
    let chosen = outline.innermost(is_chosen);
    let is_outermost = |&index: &usize| {
        chosen[index] == Some(index)
            && outline.nodes[index].parent.is_none_or(|outer| chosen[outer].is_none())
    };
    (0..outline.nodes.len()).filter(is_outermost).collect()
}
