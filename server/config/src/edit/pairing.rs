//! Matches the entries of a new map or list with those of the old one, so that each keeps its text.

use std::cmp::Reverse;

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

fn pair_lists<'a>(old: &'a [Value], new: &'a [Value]) -> Vec<Entry<'a>> {
    let entry = |(origin, value): (Option<usize>, &'a Value)| match origin {
        Some(index) => Entry::Kept { index, old: &old[index], new: value },
        None => Entry::Added { key: None, value },
    };
    origins(old, new).into_iter().zip(new).map(entry).collect()
}

/// For each new item, the position of the old one that it came from. That one is equal, has the same name, shares
/// the most fields with it, or is a plain value at the same position.
pub(super) fn origins(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let likeness = |old: &Value, new: &Value| {
        let shared = old.as_object().into_iter().flatten().filter(|(key, value)| new.get(key) == Some(value));
        (same(old, new), old.get("name").is_some_and(|name| new.get("name") == Some(name)), shared.count())
    };
    let mut pairs = Vec::new();
    for (at, value) in new.iter().enumerate() {
        pairs.extend(old.iter().enumerate().map(|(index, old)| (Reverse(likeness(old, value)), at, index)));
    }
    pairs.retain(|(Reverse(likeness), ..)| *likeness != (false, false, 0));
    pairs.sort();
    let mut origins = vec![None; new.len()];
    for (_, at, index) in pairs {
        if origins[at].is_none() && !origins.contains(&Some(index)) {
            origins[at] = Some(index);
        }
    }

    let mut next = 0;
    for at in 0..new.len() {
        let is_edit = !origins.contains(&Some(next)) && old.get(next).is_some_and(|old| !old.is_object());
        origins[at] = origins[at].or(is_edit.then_some(next));
        next = origins[at].map_or(next, |index| index + 1);
    }
    origins
}
