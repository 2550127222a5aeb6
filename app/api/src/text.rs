//! Wording that the dashboard, the command line and the event log share.

use serde_json::Value;

/// `1 task`, `3 tasks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Names the first five, and counts the rest.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    list_with(items, 0)
}

/// Like [`list`], with `unseen` more that are only counted.
pub fn list_with<T: ToString>(items: impl IntoIterator<Item = T>, unseen: usize) -> String {
    let mut items = items.into_iter();
    let named = items.by_ref().take(5).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() + unseen {
        0 => named,
        rest => format!("{named} and {rest} more"),
    }
}

/// The first line of `text` that is not blank, free of control characters and short enough for a title.
pub fn title(text: &str) -> String {
    const MAX_TITLE_LENGTH: usize = 100;
    let line = text.trim().lines().next().unwrap_or_default().trim_end();
    let mut chars = line.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut title: String = chars.by_ref().take(MAX_TITLE_LENGTH).collect();
    if chars.next().is_some() {
        title.push('…');
    }
    title
}

pub fn duration(milliseconds: u64) -> String {
    let seconds = milliseconds / 1000;
    match seconds {
        0 => format!("{milliseconds} ms"),
        1..60 => format!("{seconds}.{} s", milliseconds % 1000 / 100),
        60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        _ => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}

/// Small amounts keep four decimals, so that a real cost never reads as zero.
pub fn dollars(amount: f64) -> String {
    if amount != 0.0 && amount.abs() < 0.1 { format!("${amount:.4}") } else { format!("${amount:.2}") }
}

pub fn or_unknown<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "unknown".to_owned(), show)
}

/// One argument, spelt so that a POSIX shell reads it back unchanged.
pub fn shell_word(word: &str) -> String {
    let plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./=:@+,".contains(c));
    if plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// The words in a free-form JSON value, without its punctuation.
pub fn of_json(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(of_json).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => fields.values().map(of_json).collect::<Vec<_>>().join(" · "),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// A path as people paste it: in quotes, or with its spaces escaped for a shell.
pub fn pasted_path(text: &str) -> String {
    let text = text.trim();
    let unquoted = ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
    unquoted.map_or_else(|| text.replace("\\ ", " "), str::to_owned)
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// The first `most` bytes of `text`, with a note at the end if it was cut.
pub fn cut(text: &str, most: usize) -> String {
    const MARK: &str = "\n\n(cut short)";
    match text.len() > most {
        true => format!("{}{MARK}", &text[..text.floor_char_boundary(most - MARK.len())]),
        false => text.to_owned(),
    }
}
