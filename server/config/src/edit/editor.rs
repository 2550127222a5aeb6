//! Edits a YAML text from one value to another, one difference at a time.

use serde_json::Value;
use yaml_edit::{Mapping, MappingEntry, YamlFile, YamlNode};

use super::entries;
use super::outline::{self, Node};
use super::pairing::{Entry, pair};
use super::render::{self, Multiline};
use super::settings::same;

/// `text`, which means `old` and is empty or ends in a line feed, changed to mean `new`.
/// `None` if yaml-edit cannot parse it.
pub(super) fn edit(text: &str, old: &Value, new: &Value, multiline: Multiline) -> Option<String> {
    let mut editor = Editor { text: text.to_owned(), multiline };
    match outline::of(&parse(text)?, text) {
        Some(root) if !root.items.is_empty() => editor.update(&[], &root, old, new)?,
        // yaml-edit finds no map to add to after a lone `---`, and would write a whole config inside `{}`.
        Some(root) => editor.text.replace_range(root.span, &render::block(new, 0, multiline)),
        None => editor.text += &format!("{}\n", render::block(new, 0, multiline)),
    }
    Some(editor.text)
}

/// A `path` is the position of an entry in each collection, from the root down. Each edit parses the text
/// again, since some edits change the syntax tree and others the text.
struct Editor {
    text: String,
    multiline: Multiline,
}

impl Editor {
    /// `original` is the node at `path` before any edit.
    fn update(&mut self, path: &[usize], original: &Node, old: &Value, new: &Value) -> Option<()> {
        if same(old, new) {
            return Some(());
        }
        let Some(entries) = pair(original, old, new) else { return self.replace(path, new) };

        // Values come first, while the entries still have their old positions.
        let mut kept = Vec::new();
        for entry in &entries {
            if let Entry::Kept { index, old, new } = *entry {
                self.update(&[path, &[index]].concat(), &original.items[index].value, old, new)?;
                kept.push(index);
            }
        }
        if kept.len() == entries.len() && kept.iter().copied().eq(0..original.items.len()) {
            return Some(());
        }

        let (file, root) = self.parse()?;
        let node = root.at(path)?;
        if node.items.len() != original.items.len() {
            return None;
        }
        let needs_hand_edit =
            node.is_flow || (!entries.is_empty() && entries::has_nested_comments(&self.text, node));
        match node.syntax.as_ref()? {
            YamlNode::Mapping(map) if !needs_hand_edit => {
                set_keys(map, &entries, &kept, self.multiline)?;
                self.text = file.to_string();
            }
            _ if entries.is_empty() && !node.is_flow => self.replace(path, new)?,
            _ => self.text = entries::rewrite(&self.text, node, &entries, self.multiline),
        }
        if entries.is_empty() { self.tidy_emptied(path) } else { Some(()) }
    }

    fn replace(&mut self, path: &[usize], new: &Value) -> Option<()> {
        let (file, root) = self.parse()?;
        let (&index, parent_path) = path.split_last()?;
        let parent = root.at(parent_path)?;
        let span = &parent.items.get(index)?.value.span;
        if parent.is_flow && span.is_empty() {
            // yaml-edit would fill `{ a: }` as `{ a: b}`.
            self.text.insert_str(span.start, &format!(" {}", render::flow(new)));
            return Some(());
        }

        let written = match parent.is_flow {
            true => render::flow_entry(Some("key"), new),
            false => render::block_entry(Some("key"), new, 0, self.multiline),
        };
        let value = parse_entry(&written)?.value_node()?;
        match parent.syntax.as_ref()? {
            YamlNode::Mapping(map) => map.set(map.entries().nth(index)?.key_node()?, value),
            list => _ = list.as_sequence()?.set(index, value),
        }
        self.text = file.to_string();
        Some(())
    }

    /// yaml-edit puts the `{}` or `[]` of an emptied collection after the padding of a comment, or on a line of
    /// its own. This moves it next to its key, or drops it if the whole file is now empty.
    fn tidy_emptied(&mut self, path: &[usize]) -> Option<()> {
        let (_, root) = self.parse()?;
        let span = root.at(path)?.span.clone();
        let Some((&index, parent_path)) = path.split_last() else {
            let end = self.text.len() - self.text[span.end..].trim_start_matches('\n').len();
            self.text.replace_range(span.start..end, "");
            return Some(());
        };
        let head_end = root.at(parent_path)?.items.get(index)?.head.end;
        let moved = format!(" {}", &self.text[span.clone()]);
        let gap = &self.text[head_end..span.start];
        let removed = match gap.trim_end_matches(' ').strip_suffix('\n') {
            Some(lines_above) => head_end + lines_above.len()..span.end,
            None if gap.len() > 1 && gap.trim().is_empty() && self.text[span.end..].starts_with(" #") => {
                span.start..span.end + 1
            }
            None => return Some(()),
        };
        self.text.replace_range(removed, "");
        self.text.insert_str(head_end, &moved);
        Some(())
    }

    fn parse(&self) -> Option<(YamlFile, Node)> {
        let file = parse(&self.text)?;
        let root = outline::of(&file, &self.text)?;
        Some((file, root))
    }
}

/// Adds the new entries to a block map, and removes the old ones whose positions are not in `kept`.
fn set_keys(map: &Mapping, entries: &[Entry], kept: &[usize], multiline: Multiline) -> Option<()> {
    let removed: Vec<_> = map.keys().enumerate().filter(|(index, _)| !kept.contains(index)).collect();
    // Adding comes first, because a map that is empty for a moment turns into `{}` for good.
    for entry in entries {
        if let Entry::Added { key, value } = *entry {
            let added = parse_entry(&render::block_entry(key, value, 0, multiline))?;
            map.set(added.key_node()?, added.value_node()?);
        }
    }
    for (_, key) in removed {
        map.remove(key);
    }
    Some(())
}

fn parse(text: &str) -> Option<YamlFile> {
    YamlFile::parse(text).to_result().ok()
}

/// The syntax tree of one `key: value`. yaml-edit copies it into a file as it is spelled here.
fn parse_entry(written: &str) -> Option<MappingEntry> {
    parse(&format!("{written}\n"))?.document()?.as_mapping()?.entries().next()
}
