//! Turns the text of one value into the text of another, copying every part that both share.

use std::ops::Range;

use serde_json::Value;

use super::outline::{Item, Node};
use super::render::{self, Multiline, new_line};
use super::same;

/// `text`, which means `old` and is empty or ends in a line feed, changed to mean `new`.
pub(super) fn document(
    text: &str,
    root: Option<&Node>,
    old: &Value,
    new: &Value,
    multiline: Multiline,
) -> String {
    let rewriter = Rewriter { text, multiline };
    let Some(root) = root else {
        return format!("{text}{}\n", render::block(new, 0, multiline));
    };
    let (range, content) = match pair(root, old, new) {
        Some(entries) => rewriter.collection(root, &entries),
        None => (root.span.clone(), render::block(new, 0, multiline)),
    };
    let rest = &text[range.end..];
    let rest = if content.is_empty() { rest.trim_start_matches('\n') } else { rest };
    format!("{}{content}{rest}", &text[..range.start])
}

/// An entry of the new collection.
enum Entry<'a> {
    /// Continues the old item at `index`.
    Kept {
        index: usize,
        old: &'a Value,
        new: &'a Value,
    },
    Added {
        key: Option<&'a str>,
        value: &'a Value,
    },
}

/// The entries of `new`, in the order to write them. `None` unless `node` is a collection of the same kind.
fn pair<'a>(node: &Node, old: &'a Value, new: &'a Value) -> Option<Vec<Entry<'a>>> {
    match (old, new) {
        _ if node.items.is_empty() => None,
        (Value::Array(old), Value::Array(new)) if old.len() == node.items.len() => Some(pair_lists(old, new)),
        (Value::Object(old), Value::Object(new)) => {
            let mut entries = Vec::new();
            for (index, item) in node.items.iter().enumerate() {
                let key = item.key.as_ref()?;
                match (old.get(key), new.get(key)) {
                    (Some(old), Some(new)) => entries.push(Entry::Kept { index, old, new }),
                    (Some(_), None) => {}
                    // The merge key `<<` is in the text but not in the value.
                    (None, _) => entries.push(Entry::Kept { index, old: &Value::Null, new: &Value::Null }),
                }
            }
            for (key, value) in render::ordered(new) {
                let is_written = node.items.iter().any(|item| item.key.as_deref() == Some(key));
                if !is_written && !old.get(key).is_some_and(|inherited| same(inherited, value)) {
                    entries.push(Entry::Added { key: Some(key), value });
                }
            }
            Some(entries)
        }
        _ => None,
    }
}

/// Finds the old item behind each new one: an equal item, one of the same name, or a like one in its place.
fn pair_lists<'a>(old: &'a [Value], new: &'a [Value]) -> Vec<Entry<'a>> {
    let same_name = |a: &Value, b: &Value| a.get("name").is_some_and(|name| b.get("name") == Some(name));
    let mut origins: Vec<Option<usize>> = vec![None; new.len()];
    for matches in [same, same_name] {
        for (at, value) in new.iter().enumerate() {
            let is_origin = |&index: &usize| !origins.contains(&Some(index)) && matches(&old[index], value);
            origins[at] = origins[at].or_else(|| (0..old.len()).find(is_origin));
        }
    }

    let mut next = 0;
    let mut entries = Vec::new();
    for (at, value) in new.iter().enumerate() {
        let is_edit =
            !origins.contains(&Some(next)) && old.get(next).is_some_and(|old| resembles(old, value));
        origins[at] = origins[at].or(is_edit.then_some(next));
        entries.push(match origins[at] {
            Some(index) => {
                next = index + 1;
                Entry::Kept { index, old: &old[index], new: value }
            }
            None => Entry::Added { key: None, value },
        });
    }
    entries
}

fn resembles(old: &Value, new: &Value) -> bool {
    old.as_object().is_none_or(|old| old.iter().any(|(key, value)| new.get(key) == Some(value)))
}

struct Rewriter<'a> {
    text: &'a str,
    multiline: Multiline,
}

impl Rewriter<'_> {
    /// The bytes that the collection occupies, and their replacement.
    fn collection(&self, node: &Node, entries: &[Entry]) -> (Range<usize>, String) {
        if node.is_flow { (node.span.clone(), self.flow(node, entries)) } else { self.block(node, entries) }
    }

    fn block(&self, node: &Node, entries: &[Entry]) -> (Range<usize>, String) {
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
                Entry::Kept { index, old, new } => (
                    gaps[index].as_str(),
                    self.item(&node.items[index], extents[index].clone(), old, new, false),
                ),
                Entry::Added { key, value } => ("", render::block_entry(key, value, column, self.multiline)),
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
                Entry::Kept { index, old, new } => {
                    let item = &items[index];
                    let comments = after(index).trim_ascii_start().strip_prefix(',').unwrap_or(after(index));
                    let space =
                        items.get(index + 1).map_or(usual_space, |next| self.space_before(next.head.start));
                    let written = self.item(item, item.head.start..item.value.span.end, old, new, true);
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

    /// The new text for the `extent` of `item`.
    fn item(&self, item: &Item, extent: Range<usize>, old: &Value, new: &Value, in_flow: bool) -> String {
        let node = &item.value;
        let (range, content) = match pair(node, old, new) {
            _ if same(old, new) => return self.text[extent].to_owned(),
            Some(entries) if node.is_flow || !entries.is_empty() => self.collection(node, &entries),
            _ if in_flow && node.span.is_empty() => (node.span.clone(), format!(" {}", render::flow(new))),
            _ if in_flow => (node.span.clone(), render::flow(new)),
            _ => self.replace_block_value(item, new),
        };
        format!("{}{content}{}", &self.text[extent.start..range.start], &self.text[range.end..extent.end])
    }

    fn replace_block_value(&self, item: &Item, new: &Value) -> (Range<usize>, String) {
        let Range { start, end } = item.value.span;
        let head_line_end = self.line_end(item.head.end);
        let written =
            render::after_head(item.key.is_some(), new, self.column(item.head.start), self.multiline);
        let is_block_collection = !item.value.is_flow && !item.value.items.is_empty();
        let is_literal = self.text[start..end].starts_with(['|', '>']);
        let is_inline = start < end && !is_block_collection && !is_literal;
        if is_inline && !written.contains('\n') {
            return (start..end, written.trim_start().to_owned());
        }

        let remark = if is_inline && start <= head_line_end {
            &self.text[end..self.line_end(end)]
        } else if is_block_collection && start <= head_line_end {
            ""
        } else {
            let rest = &self.text[item.head.end..head_line_end];
            rest.find('#').map_or("", |hash| &rest[rest[..hash].trim_end().len()..])
        };
        let (first_line, other_lines) = written.split_at(written.find('\n').unwrap_or(written.len()));
        let comments = self.comments_among_keys(item);
        (item.head.end..self.line_end(end), format!("{first_line}{remark}{other_lines}{comments}"))
    }

    /// The comment lines that stand between the keys of the block map in `item`.
    fn comments_among_keys(&self, item: &Item) -> String {
        if item.value.is_flow || item.value.items.iter().any(|child| child.key.is_none()) {
            return String::new();
        }
        let mut comments = String::new();
        let mut from = self.line_end(item.head.end);
        for extent in self.extents(&item.value) {
            let gap = self.gap(from.min(extent.start)..extent.start);
            if gap.contains('#') {
                comments += gap;
            }
            from = extent.end;
        }
        comments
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
