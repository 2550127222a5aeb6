//! Other tools' JSON, where a field may be missing, null or of another type than documented.

use std::collections::BTreeMap;

use api::text;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::markdown;

/// Values stay as written until asked for, since as numbers the ids 31.1 and 31.10 would be equal.
#[derive(Default, Deserialize)]
pub(crate) struct Object<'a>(#[serde(borrow)] BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    pub(crate) fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Anything but an object has no fields.
    pub(crate) fn of(value: &'a RawValue) -> Self {
        Self::parse(value.get()).unwrap_or_default()
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = (&str, &'a RawValue)> {
        self.0.iter().map(|(key, value)| (key.as_str(), *value))
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub(crate) fn has_string(&self, key: &str) -> bool {
        self.written(key).starts_with('"')
    }

    pub(crate) fn has_list(&self, key: &str) -> bool {
        self.written(key).starts_with('[')
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        self.written(key) == "true"
    }

    pub(crate) fn object(&self, key: &str) -> Self {
        Self::parse(self.written(key)).unwrap_or_default()
    }

    /// A lone value is a list of one.
    pub(crate) fn list(&self, key: &str) -> Vec<&'a RawValue> {
        let items = serde_json::from_str::<Option<Vec<_>>>(self.written(key));
        items.map_or_else(|_| vec![self.0[key]], Option::unwrap_or_default)
    }

    pub(crate) fn text(&self, key: &str) -> String {
        self.0.get(key).copied().map(as_text).unwrap_or_default()
    }

    /// The items of a JSON list, or of a Markdown list in a string.
    pub(crate) fn items(&self, key: &str) -> Vec<String> {
        self.list(key).into_iter().flat_map(|item| markdown::items(&as_text(item))).collect()
    }

    fn written(&self, key: &str) -> &'a str {
        self.0.get(key).map_or("null", |value| value.get())
    }
}

pub(crate) fn as_text(value: &RawValue) -> String {
    match serde_json::from_str(value.get()) {
        Ok(Value::Number(_)) | Err(_) => value.get().to_owned(),
        Ok(other) => text::of_json(&other).trim().to_owned(),
    }
}
