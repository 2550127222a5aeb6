//! Applies changes to a config's text, and checks that the result means what was asked for.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::editor;
use super::render::Multiline;
use super::settings::{read, same, set};

const BOM: &str = "\u{feff}";

/// Applies `changes`, keyed by dotted path, to the YAML in `text`. A null removes its key.
/// An error gives the cause and the next step.
pub(crate) fn apply(text: &str, changes: &BTreeMap<String, Value>) -> Result<String, String> {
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
    let edit = |multiline| {
        let edited = editor::edit(&body, &old, &new, multiline)?;
        let edited = if uses_crlf { edited.replace('\n', "\r\n") } else { edited };
        read(&edited).is_ok_and(|value| same(&value, &new)).then_some(edited)
    };
    // A literal block reads best, but an indented comment below it either becomes part of it or must move.
    let with_literals = edit(Multiline::Literal).filter(|edited| !moves_comment(&body, edited));
    let edited = with_literals.or_else(|| edit(Multiline::Quoted)).ok_or_else(refusal)?;
    Ok(format!("{bom}{edited}"))
}

/// Whether a comment line of `before` has another indent in `after`.
fn moves_comment(before: &str, after: &str) -> bool {
    let (before, after) = (comment_lines(before), comment_lines(after));
    let new_lines: BTreeSet<_> = after.difference(&before).map(|line| line.trim_start()).collect();
    before.iter().any(|line| new_lines.contains(line.trim_start()))
}

fn comment_lines(text: &str) -> BTreeSet<&str> {
    text.lines().filter(|line| line.trim_start().starts_with('#')).collect()
}
