//! Keeps what a file says wherever a new value means the same.
//!
//! A form sends a whole list or profile back, without the defaults that the file spells out, and with `true` as
//! `"true"`. Written as it is, that would drop lines that nobody edited, and their comments.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::settings::{path_of, read, same, set};

/// One value as it is written, and what it means.
#[derive(Clone, Copy)]
struct Setting<'a> {
    written: &'a Value,
    meant: &'a Value,
}

impl Setting<'_> {
    fn at(self, index: impl serde_json::value::Index) -> Self {
        Self { written: &self.written[&index], meant: &self.meant[&index] }
    }
}

/// `meaning` gives the settings with their defaults filled in. `None` if the old or the new ones cannot be read.
pub(crate) fn keep_spelling(
    text: &str,
    changes: &BTreeMap<String, Value>,
    meaning: impl Fn(&Value) -> Option<Value>,
) -> Option<BTreeMap<String, Value>> {
    let old = read(text.trim_start_matches('\u{feff}')).ok()?;
    let mut new = old.clone();
    changes.iter().try_for_each(|(key, value)| set(&mut new, key, value)).ok()?;
    let (old_meaning, new_meaning) = (meaning(&old)?, meaning(&new)?);
    let whole =
        [Setting { written: &old, meant: &old_meaning }, Setting { written: &new, meant: &new_meaning }];
    let kept = |(key, value): (&String, &Value)| {
        let [old, new] = whole.map(|file| path_of(key).into_iter().fold(file, Setting::at));
        (key.clone(), if value.is_null() { Value::Null } else { merge(old, new) })
    };
    Some(changes.iter().map(kept).collect())
}

fn merge(old: Setting, new: Setting) -> Value {
    match (old.written, new.written) {
        (Value::Object(before), Value::Object(after)) => {
            let is_implied =
                |key: &&String| !after.contains_key(*key) && same(&old.meant[key], &new.meant[key]);
            let implied = before.keys().filter(is_implied).map(|key| (key.clone(), before[key].clone()));
            let given = after.keys().map(|key| (key.clone(), merge(old.at(key), new.at(key))));
            Map::from_iter(given.chain(implied)).into()
        }
        (Value::Array(before), Value::Array(after)) => {
            let item = |index: usize| match origin(old, before.len(), new.at(index)) {
                Some(origin) => merge(old.at(origin), new.at(index)),
                // It may have been renamed.
                None => merge(old.at(index), new.at(index)),
            };
            (0..after.len()).map(item).collect()
        }
        (before, _) if !before.is_null() && same(old.meant, new.meant) => before.clone(),
        (_, after) => after.clone(),
    }
}

/// The position in the old list of the item that means the same, or else has the same name.
fn origin(list: Setting, length: usize, item: Setting) -> Option<usize> {
    let has_name =
        |index: &usize| item.meant.get("name").is_some_and(|name| list.meant[index]["name"] == *name);
    (0..length).find(|index| same(&list.meant[index], item.meant)).or_else(|| (0..length).find(has_name))
}
