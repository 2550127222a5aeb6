//! Matches the entries of a new map or list with those of the old one, so that each keeps its text.

use serde_json::Value;

use super::outline::Node;
use super::render;
use super::settings::same;

/// An entry of the new collection.
pub(super) enum Entry<'a> {
    /// The old item at `index`, whose value may have changed.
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
pub(super) fn pair<'a>(node: &Node, old: &'a Value, new: &'a Value) -> Option<Vec<Entry<'a>>> {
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

/// Matches each new item with an old one that is equal, has the same name, or is similar and at the same position.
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
