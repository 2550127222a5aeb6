//! Keeps what a file says wherever a new value means the same.
//!
//! A form sends a whole list or profile back, without the defaults that the file spells out, and with `true` as
//! `"true"`. Written as it is, that would drop lines that nobody edited, and their comments.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::pairing::origins;
use super::settings::{path_of, read, same, set};

/// One value as it is written, and what it means.
#[derive(Clone, Copy)]
struct Setting<'a> {
    written: &'a Value,
    meant: &'a Value,
}

impl<'a> Setting<'a> {
    fn items(self) -> &'a [Value] {
        self.meant.as_array().map_or(&[], Vec::as_slice)
    }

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
        (Value::Array(_), Value::Array(after)) => {
            let origins = origins(old.items(), new.items());
            let item = |index: usize| match origins.get(index) {
                Some(&Some(origin)) => merge(old.at(origin), new.at(index)),
                _ => after[index].clone(),
            };
            (0..after.len()).map(item).collect()
        }
        (before, _) if !before.is_null() && same(old.meant, new.meant) => before.clone(),
        (_, after) => after.clone(),
    }
}
