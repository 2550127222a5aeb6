//! Lists of words that are written as one string, with spaces between them. `*` stands for any text.

fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let Some(name) = name.strip_prefix(start) else { return false };
    (0..=name.len()).any(|skipped| name.get(skipped..).is_some_and(|end| fits(rest, end)))
}

pub(crate) fn is_listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|pattern| fits(pattern, name))
}

/// Whether `text` holds any word of the list. Here `*` stands only for itself.
pub(crate) fn holds_any(list: &str, text: &str) -> bool {
    list.split_ascii_whitespace().any(|word| text.contains(word))
}

pub(crate) fn starts_with_any(list: &str, text: &str) -> bool {
    list.split_ascii_whitespace().any(|word| text.starts_with(word))
}
