//! Reads parsed JSON, YAML and TOML. A value of another shape than expected counts as empty.

use serde_json::Value;

use crate::shell::Env;

/// The strings of a list. Anything else has none.
pub(crate) fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The keys of a map. Anything else has none.
pub(crate) fn keys(map: &Value) -> impl Iterator<Item = &str> {
    map.as_object().into_iter().flat_map(|map| map.keys()).map(String::as_str)
}

pub(crate) fn values(map: &Value) -> impl Iterator<Item = &Value> {
    keys(map).map(|key| &map[key])
}

/// A YAML scalar as text.
pub(crate) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

pub(crate) fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(crate) fn variables(map: &Value) -> Env {
    entries(map).filter_map(|(name, value)| Some((name.clone(), scalar(value)?))).collect()
}
