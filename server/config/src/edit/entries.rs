//! Adds, removes and reorders the entries of a collection, where yaml-edit cannot.
//!
//! That is in lists, in brackets, and in block maps with nested comments, because yaml-edit 0.3:
//! - cannot move an item with its comments;
//! - leaves the comment above a list item behind when it removes the item, and inserts between the two;
//! - separates a key from the comments indented under it in the same way;
//! - drops the space before the bracket when it removes a last entry, as in `{ a: 1}`;
//! - appends to brackets that span several lines on the closing line, as in `, d]`.

use std::ops::Range;

use super::outline::Node;
use super::pairing::Entry;
use super::render::{self, Multiline, new_line};

/// `text`, with `entries` as those of the collection `node`. A kept entry is copied as it is.
pub(super) fn rewrite(text: &str, node: &Node, entries: &[Entry], multiline: Multiline) -> String {
    let source = Source { text };
    let (range, content) = if node.is_flow {
        (node.span.clone(), source.flow(node, entries))
    } else {
        source.block(node, entries, multiline)
    };
    format!("{}{content}{}", &text[..range.start], &text[range.end..])
}

/// Whether an entry of the block collection `node` ends in comment lines that are indented under it.
pub(super) fn has_nested_comments(text: &str, node: &Node) -> bool {
    let source = Source { text };
    let mut extents = node.items.iter().zip(source.extents(node));
    extents.any(|(item, extent)| extent.end > source.line_end(item.value.span.end))
}

struct Source<'a> {
    text: &'a str,
}

impl Source<'_> {
    /// The bytes that the collection occupies, and their replacement.
    fn block(&self, node: &Node, entries: &[Entry], multiline: Multiline) -> (Range<usize>, String) {
        let column = self.column(node.items[0].head.start);
        let extents = self.extents(node);

        // The lines between items go with the item below. If that is removed, comments pass to the next.
        let mut gaps = vec![String::new(); extents.len()];
        let mut orphaned = String::new();
        for index in 1..extents.len() {
            let gap = self.gap(extents[index - 1].end..extents[index].start);
            if entries.iter().any(|entry| matches!(entry, Entry::Kept { index: kept, .. } if *kept == index))
            {
                gaps[index] = std::mem::take(&mut orphaned) + gap;
            } else if gap.contains('#') {
                orphaned += gap;
            }
        }

        let mut content = String::new();
        for entry in entries {
            let (gap, written) = match *entry {
                Entry::Kept { index, .. } => {
                    (gaps[index].as_str(), self.text[extents[index].clone()].to_owned())
                }
                Entry::Added { key, value } => ("", render::block_entry(key, value, column, multiline)),
            };
            content += &format!("{gap}{}{written}", new_line(column));
        }
        content += &orphaned;
        (extents[0].start..extents[extents.len() - 1].end, content.trim_ascii_start().to_owned())
    }

    fn flow(&self, node: &Node, entries: &[Entry]) -> String {
        let items = &node.items;
        let close = node.span.end - 1;
        let bracket = &self.text[close..node.span.end];
        if entries.is_empty() {
            return format!("{}{bracket}", &self.text[node.span.start..=node.span.start]);
        }
        // What follows an item: its comma, its comments and the space before the next.
        let after = |index: usize| {
            &self.text
                [items[index].value.span.end..items.get(index + 1).map_or(close, |next| next.head.start)]
        };
        let last = items.len() - 1;
        let line_break = new_line(self.column(items[last].head.start));
        let one_per_line = self.space_before(items[last].head.start).contains('\n');
        let usual_space = if one_per_line { line_break.as_str() } else { " " };
        let has_final_comma = after(last).trim_ascii_start().starts_with(',');

        let mut content = self.text[node.span.start..items[0].head.start].to_owned();
        for (at, entry) in entries.iter().enumerate() {
            let (written, comments, space) = match *entry {
                Entry::Kept { index, .. } => {
                    let item = &items[index];
                    let comments = after(index).trim_ascii_start().strip_prefix(',').unwrap_or(after(index));
                    let space =
                        items.get(index + 1).map_or(usual_space, |next| self.space_before(next.head.start));
                    let written = self.text[item.head.start..item.value.span.end].to_owned();
                    (written, comments.trim_ascii_end(), space)
                }
                Entry::Added { key, value } => (render::flow_entry(key, value), "", usual_space),
            };
            let is_last = at + 1 == entries.len();
            let comma = if is_last && !has_final_comma { "" } else { "," };
            let space = if is_last { self.space_before(close) } else { space };
            let space = if comments.is_empty() || space.contains('\n') { space } else { &line_break };
            content += &format!("{written}{comma}{comments}{space}");
        }
        content + bracket
    }

    /// The lines that belong to each item of a block collection, without the first indent and last line
    /// feed. An item owns the comments indented under it, and a list item also those right above it.
    fn extents(&self, node: &Node) -> Vec<Range<usize>> {
        let mut extents: Vec<Range<usize>> = Vec::new();
        for item in &node.items {
            let column = self.column(item.head.start);
            let floor = extents.last().map_or(0, |previous| previous.end);
            let mut start = item.head.start;
            let owns_lines_above = item.key.is_none() && self.space_before(start).contains('\n');
            if owns_lines_above {
                let above = self.text[floor..start - column].lines().rev();
                let comments = above.take_while(|line| comment_column(line) == Some(column));
                start -= comments.map(|line| line.len() + 1).sum::<usize>();
            }

            let mut end = self.line_end(item.value.span.end);
            let below = self.text[end..].lines().skip(1);
            let comments = below.take_while(|line| comment_column(line).is_some_and(|at| at > column));
            end += comments.map(|line| line.len() + 1).sum::<usize>();
            extents.push(start..end);
        }
        extents
    }

    /// The whole lines in `range`, each led by its line feed.
    fn gap(&self, range: Range<usize>) -> &str {
        self.text[range].rsplit_once('\n').map_or("", |(lines, _indent)| lines)
    }

    fn space_before(&self, offset: usize) -> &str {
        &self.text[self.text[..offset].trim_ascii_end().len()..offset]
    }

    fn column(&self, offset: usize) -> usize {
        offset - self.text[..offset].rfind('\n').map_or(0, |line_feed| line_feed + 1)
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |length| offset + length)
    }
}

fn comment_column(line: &str) -> Option<usize> {
    let content = line.trim_start_matches(' ');
    content.starts_with('#').then_some(line.len() - content.len())
}
