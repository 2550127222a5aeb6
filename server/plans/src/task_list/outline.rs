//! A document as a tree of headings and list items, and the node that each line stands in.

use api::{PlanFile, Result};

use super::ids::{Id, IdKind};
use super::label::Label;
use super::sections::{self, Purpose};
use crate::limits::MAX_STEPS;
use crate::markdown::{self, Fences};

/// Leaves room for a few bullets under each task.
const MAX_NODES: usize = 10 * MAX_STEPS;
/// A line such as `**Step 1: Title**` is a heading below all real ones.
const BOLD_LEVEL: usize = 7;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Heading {
        level: usize,
    },
    /// A line such as `Steps:` or `**Backend**`, which names the list below it.
    Caption,
    Item {
        indent: usize,
        is_numbered: bool,
    },
}

pub(super) struct Node<'a> {
    pub shape: Shape,
    /// Its line's number, from 1.
    pub line: usize,
    pub text: &'a str,
    pub label: Label<'a>,
    /// A parent always comes before its children.
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub purpose: Purpose,
}

impl Node<'_> {
    pub(super) fn is_heading(&self) -> bool {
        matches!(self.shape, Shape::Heading { .. })
    }

    pub(super) fn is_item(&self) -> bool {
        matches!(self.shape, Shape::Item { .. })
    }
}

pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    /// The node that this line opens, or else the innermost one around it.
    pub node: Option<usize>,
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    pub nodes: Vec<Node<'a>>,
    /// Every line but comments and the marks around front matter.
    pub lines: Vec<Line<'a>>,
    /// The line at which each HTML comment starts.
    pub comments: Vec<usize>,
    pub unclosed_comment: Option<usize>,
    pub unclosed_fence: Option<usize>,
}

impl<'a> Outline<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let mut outline = Self::default();
        let body = markdown::split_front_matter(text).map_or(text, |(_, body)| body);
        let mut lines = text.lines().zip(1..);
        let front_matter = lines.by_ref().take(text[..text.len() - body.len()].lines().count());
        let front_matter = front_matter.filter(|(text, _)| text.trim_end() != "---");
        outline.lines.extend(front_matter.map(|(text, number)| Line { number, text, node: None }));

        let (mut fences, mut open) = (Fences::default(), None);
        for (text, number) in lines {
            if !fences.is_open() && outline.skips_comment(text, number) {
                continue;
            }
            let was_code = fences.is_open();
            let is_code = fences.covers(text);
            if !was_code && !text.trim().is_empty() {
                open = outline.place(text, number, is_code, open);
            }
            outline.unclosed_fence = outline.unclosed_fence.or(Some(number)).filter(|_| fences.is_open());
            outline.lines.push(Line { number, text, node: open });
            if outline.nodes.len() > MAX_NODES {
                return Err(PlanFile::too_large());
            }
        }
        Ok(outline)
    }

    /// Whether it is the only top heading, and comes first.
    pub(super) fn has_title(&self) -> bool {
        let is_top = |node: &Node| node.shape == Shape::Heading { level: 1 };
        self.nodes.split_first().is_some_and(|(first, rest)| is_top(first) && !rest.iter().any(is_top))
    }

    /// For each node, the innermost node that is chosen, among itself and those around it.
    pub(super) fn innermost(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut found: Vec<Option<usize>> = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            found.push(if is_chosen(index) {
                Some(index)
            } else {
                node.parent.and_then(|outer| found[outer])
            });
        }
        found
    }

    /// For each node, whether it is one of `nodes` or has one inside it.
    pub(super) fn holding(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut holds = vec![false; self.nodes.len()];
        for node in nodes {
            let mut next = Some(node);
            while let Some(node) = next.filter(|&node| !holds[node]) {
                (holds[node], next) = (true, self.nodes[node].parent);
            }
        }
        holds
    }

    fn skips_comment(&mut self, text: &str, number: usize) -> bool {
        if self.unclosed_comment.is_none() {
            if !text.trim_start().starts_with("<!--") {
                return false;
            }
            self.comments.push(number);
        }
        self.unclosed_comment = self.comments.last().copied().filter(|_| !text.contains("-->"));
        true
    }

    /// Closes the nodes that end before this line, and returns the one that it opens or stands in.
    fn place(
        &mut self,
        line: &'a str,
        number: usize,
        is_code: bool,
        mut open: Option<usize>,
    ) -> Option<usize> {
        let indent = markdown::indent(line);
        let opened = opening(line).filter(|_| !is_code);
        let is_checkbox = opened.is_some_and(|(_, text)| markdown::checkbox(text).is_some());
        while let Some(node) = open.map(|open| &self.nodes[open]) {
            let is_inside = match (node.shape, opened.map(|(shape, _)| shape)) {
                // One more space before a checkbox is a slip, not nesting.
                (Shape::Item { indent: outer, .. }, _) => {
                    indent > outer + usize::from(is_checkbox && node.label.has_checkbox)
                }
                (Shape::Caption, shape) => matches!(shape, Some(Shape::Item { .. })),
                (Shape::Heading { level: outer }, Some(Shape::Heading { level })) => level > outer,
                (Shape::Heading { .. }, _) => true,
            };
            if is_inside {
                break;
            }
            open = node.parent;
        }
        let Some((mut shape, text)) = opened else { return open };
        let outer = open.map(|open| &self.nodes[open]);
        if outer.is_some_and(Node::is_item) && !matches!(shape, Shape::Item { .. }) {
            shape = Shape::Caption;
        }

        let mut label = Label::parse(text);
        let names_a_section = !matches!(shape, Shape::Item { .. }) || label.title.ends_with(':');
        let own = if names_a_section && !(self.nodes.is_empty() && shape == Shape::Heading { level: 1 }) {
            sections::purpose(&label)
        } else {
            Purpose::Work
        };
        let purpose = outer.map_or(own, |outer| own.max(outer.purpose));
        if let (None, Shape::Item { is_numbered: true, .. }) = (label.id, shape) {
            label.id = Id::split(line.trim_start()).map(|(id, _)| id);
        }
        let index = self.nodes.len();
        self.nodes.push(Node {
            shape,
            line: number,
            text,
            label,
            parent: open,
            children: Vec::new(),
            purpose,
        });
        if let Some(outer) = open {
            self.nodes[outer].children.push(index);
        }
        Some(index)
    }
}

/// The shape of the node that a line opens, and its text.
fn opening(line: &str) -> Option<(Shape, &str)> {
    const LONGEST_CAPTION: usize = 12;
    let (indent, text) = (markdown::indent(line), line.trim());
    if let Some((level, title)) = markdown::heading(text) {
        let title =
            markdown::list_item(title).filter(|item| markdown::checkbox(item).is_some()).unwrap_or(title);
        return Some((Shape::Heading { level: level.min(BOLD_LEVEL - 1) }, title));
    }
    if let Some(item) = markdown::list_item(text).filter(|item| item.contains(char::is_alphanumeric)) {
        let is_numbered = text.starts_with(|c: char| c.is_ascii_digit());
        return Some((Shape::Item { indent, is_numbered }, item));
    }
    // Without a bullet, only the usual marks count: `[!] Warning` is no task.
    let is_checkbox = |(mark, rest): (&str, &str)| {
        (mark.is_empty() || markdown::is_tick(mark) || Id::split(rest).is_some())
            && rest.contains(char::is_alphanumeric)
    };
    if markdown::checkbox(text).is_some_and(is_checkbox) {
        return Some((Shape::Item { indent, is_numbered: false }, text));
    }
    let is_bold = text.starts_with("**") && text.ends_with("**");
    if is_bold && Label::parse(text).has_id(&[IdKind::Task, IdKind::Step, IdKind::Phase]) {
        return Some((Shape::Heading { level: BOLD_LEVEL }, text));
    }
    let is_caption = (is_bold || text.ends_with(':')) && text.split_whitespace().count() <= LONGEST_CAPTION;
    is_caption.then_some((Shape::Caption, text))
}
