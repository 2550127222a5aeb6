//! Writes new values as a person would: block style, short lists on one line, quotes only where needed.
//!
//! yaml-edit's builders are not used. They leave `y` and `1_000` unquoted, which the config's parser reads as a
//! boolean and a number, and they start a map in a list on the line below its dash.

use serde_json::{Map, Value};

const INDENT: usize = 2;
const MAX_FLOW_LIST_WIDTH: usize = 60;
/// Keys that say what an entry is, and so come first.
const LEADING_KEYS: [&str; 5] = ["name", "preset", "protocol", "command", "model"];

/// How a string of several lines is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Multiline {
    Literal,
    Quoted,
}

pub(super) fn new_line(column: usize) -> String {
    format!("\n{}", " ".repeat(column))
}

pub(super) fn ordered(map: &Map<String, Value>) -> Vec<(&str, &Value)> {
    let mut entries: Vec<_> = map.iter().map(|(key, value)| (key.as_str(), value)).collect();
    entries.sort_by_key(|(key, _)| LEADING_KEYS.iter().position(|lead| lead == key).unwrap_or(usize::MAX));
    entries
}

/// A block entry that starts at `column`: `key: value`, or `- value` without a key.
pub(super) fn block_entry(key: Option<&str>, value: &Value, column: usize, multiline: Multiline) -> String {
    let head = key.map_or("-".to_owned(), |key| format!("{}:", string(key, false)));
    head + &after_head(key.is_some(), value, column, multiline)
}

/// What follows the colon or dash of a block entry that starts at `column`.
fn after_head(has_key: bool, value: &Value, column: usize, multiline: Multiline) -> String {
    let inner = column + INDENT;
    let lead = if has_key { new_line(inner) } else { " ".to_owned() };
    match value {
        Value::Object(map) if !map.is_empty() => lead + &block(value, inner, multiline),
        Value::Array(list) if !fits_one_line(list) => lead + &block(value, inner, multiline),
        Value::String(text) if multiline == Multiline::Literal && suits_literal(text) => literal(text, inner),
        Value::String(text) => format!(" {}", string(text, false)),
        _ => format!(" {}", flow(value)),
    }
}

/// The entries of a map or list. The first line is not indented.
pub(super) fn block(value: &Value, column: usize, multiline: Multiline) -> String {
    let entry = |key, value| block_entry(key, value, column, multiline);
    let entries: Vec<String> = match value {
        Value::Object(map) => ordered(map).into_iter().map(|(key, value)| entry(Some(key), value)).collect(),
        Value::Array(list) => list.iter().map(|value| entry(None, value)).collect(),
        _ => vec![flow(value)],
    };
    entries.join(&new_line(column))
}

pub(super) fn flow_entry(key: Option<&str>, value: &Value) -> String {
    match key {
        Some(key) => format!("{}: {}", string(key, true), flow(value)),
        None => flow(value),
    }
}

pub(super) fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => string(text, true),
        Value::Array(list) => format!("[{}]", list.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(map) if !map.is_empty() => {
            let entries = ordered(map).into_iter().map(|(key, value)| flow_entry(Some(key), value));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

fn fits_one_line(list: &[Value]) -> bool {
    let is_simple = |value: &Value| match value {
        Value::Array(_) | Value::Object(_) => false,
        Value::String(text) => !text.contains('\n'),
        _ => true,
    };
    let width = || list.iter().map(|value| flow(value).len() + ", ".len()).sum::<usize>();
    list.iter().all(is_simple) && width() <= MAX_FLOW_LIST_WIDTH
}

fn suits_literal(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && text.lines().all(|line| line == line.trim_end())
        && text.chars().all(|c| c == '\n' || is_printable(c))
}

fn literal(text: &str, column: usize) -> String {
    let mut written = if text.ends_with('\n') { " |" } else { " |-" }.to_owned();
    for line in text.lines() {
        written += &new_line(if line.is_empty() { 0 } else { column });
        written += line;
    }
    written
}

fn string(text: &str, in_flow: bool) -> String {
    if can_be_plain(text, in_flow) {
        return text.to_owned();
    }
    if text.contains(['"', '\\']) && !text.contains('\'') && text.chars().all(is_printable) {
        return format!("'{text}'");
    }
    // A JSON string is valid YAML once the characters that only YAML forbids are escaped too.
    let escape = |c| if is_printable(c) { String::from(c) } else { format!("\\u{:04x}", u32::from(c)) };
    Value::from(text).to_string().chars().map(escape).collect()
}

fn can_be_plain(text: &str, in_flow: bool) -> bool {
    let word = text.trim_start_matches(['-', '.']);
    let starts_as_text = word.starts_with(|c: char| c.is_alphabetic() || "/_$".contains(c));
    let breaks_flow = in_flow && (text.contains([',', '[', ']', '{', '}', '?']) || text.ends_with(" -"));
    starts_as_text
        && !breaks_flow
        && !text.starts_with("---")
        && !text.starts_with("...")
        && text.chars().all(is_printable)
        // The parser knows best which words are booleans, nulls or numbers, and what starts a comment.
        && serde_saphyr::from_str::<Value>(text).is_ok_and(|read| read == text)
}

fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
