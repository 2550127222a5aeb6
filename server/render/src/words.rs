//! Pairs removed lines with the added lines that replace them, and finds the words that differ.

use std::collections::HashMap;
use std::ops::Range;

use api::RowKind;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::patch::Line;

/// Comparing is quadratic at worst, and lines with more words than this are not read word by word.
const MAX_WORDS: usize = 400;
/// The search for similar lines is skipped when removed lines times added lines exceeds this.
const MAX_CANDIDATE_PAIRS: usize = 64;

/// Ascending byte ranges of a line's text.
pub(super) type Marks = Vec<Range<usize>>;

/// The changed words of the lines in `page`, by index into `lines`. A line may be paired with one on another
/// page.
pub(super) fn changed_words(lines: &[Line], page: Range<usize>) -> HashMap<usize, Marks> {
    let mut marks = HashMap::new();
    for (removed, added) in replacements(lines) {
        if added.end <= page.start || page.end <= removed.start {
            continue;
        }
        let mut pair = |old: usize, new: usize| {
            let Some((old_marks, new_marks)) = compare(&lines[old].text(), &lines[new].text()) else {
                return false;
            };
            marks.extend([(old, old_marks), (new, new_marks)]);
            true
        };
        if removed.len() == added.len() || removed.len().saturating_mul(added.len()) > MAX_CANDIDATE_PAIRS {
            for (old, new) in removed.zip(added).filter(|(old, new)| page.contains(old) || page.contains(new))
            {
                pair(old, new);
            }
        } else {
            // Lines were also added or deleted, so each removed line is paired with the next added line that
            // resembles it.
            let mut unpaired = added;
            for old in removed {
                if let Some(new) = unpaired.clone().find(|&new| pair(old, new)) {
                    unpaired.start = new + 1;
                }
            }
        }
    }
    marks
}

/// Each run of removed lines, with the run of added lines right after it.
fn replacements(lines: &[Line]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut replacements = Vec::new();
    let mut previous = 0..0;
    for run in lines.chunk_by(|a, b| a.kind == b.kind) {
        let current = previous.end..previous.end + run.len();
        if run[0].kind == RowKind::Added && lines[previous.start].kind == RowKind::Removed {
            replacements.push((previous, current.clone()));
        }
        previous = current;
    }
    replacements
}

/// The ranges that differ in each line, or `None` if the lines are mostly different.
fn compare(old: &str, new: &str) -> Option<(Marks, Marks)> {
    let (old_words, new_words) = (split_words(old), split_words(new));
    if old_words.len().max(new_words.len()) > MAX_WORDS {
        return None;
    }
    let (mut old_marks, mut new_marks) = (Marks::new(), Marks::new());
    let mut shared = 0;
    for op in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        if op.tag() == DiffTag::Equal {
            shared += visible_length(&old_words[op.old_range()]);
        } else {
            add_mark(&mut old_marks, old, byte_range(&old_words, op.old_range()));
            add_mark(&mut new_marks, new, byte_range(&new_words, op.new_range()));
        }
    }
    let average = (visible_length(&old_words) + visible_length(&new_words)) / 2;
    (shared * 2 >= average).then_some((old_marks, new_marks))
}

/// Splits into identifiers, runs of white space, and single other characters.
fn split_words(text: &str) -> Vec<&str> {
    let in_identifier = |character: char| character.is_alphanumeric() || character == '_';
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let end = if in_identifier(first) {
            rest.find(|character| !in_identifier(character))
        } else if first.is_whitespace() {
            rest.find(|character: char| !character.is_whitespace())
        } else {
            Some(first.len_utf8())
        };
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        words.push(word);
        rest = after;
    }
    words
}

/// Length without white space, so that shared indentation does not make two lines alike.
fn visible_length(words: &[&str]) -> usize {
    words.iter().map(|word| word.trim().len()).sum()
}

fn byte_range(words: &[&str], range: Range<usize>) -> Range<usize> {
    let offset = |index: usize| words[..index].iter().map(|word| word.len()).sum();
    offset(range.start)..offset(range.end)
}

/// Changed words with only spaces between them read better as one mark.
fn add_mark(marks: &mut Marks, text: &str, range: Range<usize>) {
    if range.is_empty() {
        return;
    }
    match marks.last_mut() {
        Some(last) if text[last.end..range.start].trim().is_empty() => last.end = range.end,
        _ => marks.push(range),
    }
}
