//! Changes settings in the text of a config file and leaves the rest as its author wrote it.
//!
//! The changes are first applied to the file's value. The text is then rewritten only where the two values
//! differ, and read back: a result that means anything else is refused.

mod outline;
mod render;
mod rewrite;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use render::Multiline;

const BOM: &str = "\u{feff}";

/// Applies `changes`, keyed by dotted path, to the YAML in `text`. A null removes its key.
/// An error gives the cause and the next step.
pub(super) fn apply(text: &str, changes: &BTreeMap<String, Value>) -> Result<String, String> {
    let (bom, body) = text.strip_prefix(BOM).map_or(("", text), |body| (BOM, body));
    let uses_crlf = body.split_once('\n').is_some_and(|(first_line, _)| first_line.ends_with('\r'));
    let mut body = body.replace("\r\n", "\n");
    if !body.is_empty() && !body.ends_with('\n') {
        body.push('\n');
    }

    let old = read(&body)?;
    let mut new = old.clone();
    for (key, value) in changes {
        set(&mut new, key, value)?;
    }
    if same(&old, &new) {
        return Ok(text.to_owned());
    }

    let refusal = || {
        let keys = changes.keys().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ");
        format!(
            "Cannot change {keys} without disturbing other settings: the config uses YAML that cannot be \
             edited safely, such as a shared anchor. Make the change in the file by hand."
        )
    };
    let root = outline::parse(&body).map_err(|_| refusal())?;
    // A literal block reads best, but it swallows an indented comment that follows it.
    [Multiline::Literal, Multiline::Quoted]
        .into_iter()
        .map(|multiline| rewrite::document(&body, root.as_ref(), &old, &new, multiline))
        .map(|edited| if uses_crlf { edited.replace('\n', "\r\n") } else { edited })
        .find(|edited| read(edited).is_ok_and(|value| same(&value, &new)))
        .map(|edited| format!("{bom}{edited}"))
        .ok_or_else(refusal)
}

/// The settings in `text`, always as a map.
fn read(text: &str) -> Result<Value, String> {
    match serde_saphyr::from_str(text) {
        Ok(Value::Null) => Ok(Value::Object(Map::new())),
        Ok(settings @ Value::Object(_)) => Ok(settings),
        Ok(_) => Err("The config is not a map of settings. Rewrite it as `key: value` lines.".to_owned()),
        Err(error) => Err(format!("The config is not valid YAML. Fix it, then try again: {error}")),
    }
}

fn set(settings: &mut Value, key: &str, value: &Value) -> Result<(), String> {
    let path: Vec<&str> = match key.strip_prefix("pricing.") {
        Some(model) => vec!["pricing", model],
        None => key.split('.').collect(),
    };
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
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}
