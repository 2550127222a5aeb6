//! A config file as a JSON value: reading it, setting a dotted key, and comparing two.

use serde_json::{Map, Value};

/// The settings in `text`, always as a map.
pub(super) fn read(text: &str) -> Result<Value, String> {
    match serde_saphyr::from_str(text) {
        Ok(Value::Null) => Ok(Value::Object(Map::new())),
        Ok(settings @ Value::Object(_)) => Ok(settings),
        Ok(_) => Err("The config is not a map of settings. Rewrite it as `key: value` lines.".to_owned()),
        Err(error) => {
            let cause = error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
            Err(format!("The config is not valid YAML. Fix it, then try again: {cause}"))
        }
    }
}

/// A model's name may hold dots.
pub(super) fn path_of(key: &str) -> Vec<&str> {
    key.strip_prefix("pricing.").map_or_else(|| key.split('.').collect(), |model| vec!["pricing", model])
}

pub(super) fn set(settings: &mut Value, key: &str, value: &Value) -> Result<(), String> {
    let path = path_of(key);
    if path.contains(&"") {
        return Err(format!("`{key}` does not name a setting. Use a dotted key such as `tiers.base`."));
    }

    let mut current = settings;
    for (depth, &name) in path.iter().enumerate() {
        if value.is_null() && current.get(name).is_none() {
            return Ok(());
        }
        if current.is_null() {
            *current = Value::Object(Map::new());
        }
        let Value::Object(map) = current else {
            let parent = path[..depth].join(".");
            return Err(format!("Cannot set `{key}`: `{parent}` is not a map. Set `{parent}` as a whole."));
        };
        if value.is_null() && depth + 1 == path.len() {
            map.retain(|other, _| other != name);
            return Ok(());
        }
        current = map.entry(name).or_insert(Value::Null);
    }
    *current = value.clone();
    Ok(())
}

/// Equality under which `10` and `10.0` agree, so that saving a price does not respell it.
pub(super) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}
