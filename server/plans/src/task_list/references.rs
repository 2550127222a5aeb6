//! The notes that name a task's prerequisites: `(depends on T002–T004, T009)`, `_Depends: 1.2, 2.3_`.

use std::collections::{BTreeMap, HashSet};

use api::Result;
use domain::plan::{MAX_EDGES, too_many_edges};

use super::ids::{Id, IdKind, Rank, rank};

const OPENINGS: [&str; 9] = [
    "depends on",
    "depends:",
    "depends-on:",
    "dependency:",
    "dependencies:",
    "prerequisite:",
    "prerequisites:",
    "blocked by",
    "(after ",
];
/// Words that end the list of prerequisites, as in `depends on T1, not T2`.
const STOP_WORDS: [&str; 10] =
    ["not", "no", "none", "nothing", "but", "independent", "parallel", "before", "blocks", "unblocks"];
const RANGE_MARKS: [&str; 8] = ["-", "–", "—", "..", "...", "~", "to", "through"];
/// The only words in a list of numbers. Any other shows that it is prose, as in `depends on 2 services`.
const JOINING_WORDS: [&str; 7] = ["and", "to", "through", "task", "tasks", "step", "steps"];

pub(super) struct KnownIds<'a> {
    written: HashSet<&'a str>,
    ranked: BTreeMap<Rank, &'a str>,
    /// Its ids are unmistakable, so they are found anywhere in a note.
    is_spec_kit: bool,
}

impl<'a> KnownIds<'a> {
    pub(super) fn new(ids: impl Iterator<Item = &'a str> + Clone, is_spec_kit: bool) -> Self {
        let is_numbered = |id: &&str| id.starts_with("phase-") || id.contains(|c: char| c.is_ascii_digit());
        let ranked = ids.clone().filter(is_numbered).map(|id| (rank(id), id)).collect();
        Self { written: ids.collect(), ranked, is_spec_kit }
    }

    /// The reference that `text` starts with, and the rest.
    fn split<'t>(&self, text: &'t str) -> Option<(&'t str, &'t str)> {
        let (id, rest) = Id::split(text)?;
        let next_word = rest.trim_start_matches(' ').split(|c: char| !c.is_alphabetic()).next()?;
        let is_reference = match id.kind {
            IdKind::SpecKit => true,
            _ if self.is_spec_kit => false,
            IdKind::Number => next_word.is_empty() || is_joining(next_word),
            _ => true,
        };
        is_reference.then_some((id.written, rest))
    }

    /// What the text of the task `own` says that it waits for. An unknown id is passed on as written.
    pub(super) fn prerequisites(&self, own: &str, text: &str) -> Result<Vec<String>> {
        let text = text.replace(['*', '`'], "");
        let lower = text.to_ascii_lowercase();
        let mut starts: Vec<_> = OPENINGS.iter().flat_map(|opening| lower.match_indices(opening)).collect();
        starts.sort_unstable();
        let mut found = Vec::new();
        for (index, &(at, opening)) in starts.iter().enumerate() {
            if ["not ", "no longer ", "never ", "no "].iter().any(|denial| lower[..at].ends_with(denial)) {
                continue;
            }
            let end = starts.get(index + 1).map_or(text.len(), |&(next, _)| next);
            let note = text.get(at + opening.len()..end).unwrap_or_default();
            // `(after ...)` is ordinary prose unless an id follows at once.
            if !opening.starts_with('(') || self.split(note).is_some() {
                self.read_note(own, note, &mut found)?;
            }
        }
        Ok(found)
    }

    fn read_note(&self, own: &str, note: &str, found: &mut Vec<String>) -> Result<()> {
        let (mut rest, mut brackets) = (note, 0);
        // The last id, and the text after it.
        let (mut last, mut gap) = (None, "");
        while let Some(next) = rest.chars().next() {
            if let Some((id, after)) = self.split(rest).filter(|_| brackets == 0) {
                let between = gap[..gap.len().saturating_sub(rest.len())].trim();
                if let Some(first) = last.filter(|_| RANGE_MARKS.contains(&between)) {
                    found.extend(self.between(first, id, own));
                }
                self.add(id, own, found);
                if found.len() > MAX_EDGES {
                    return Err(too_many_edges());
                }
                (last, gap, rest) = (Some(id), after, after);
                continue;
            }
            let length = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
            let (word, after) = rest.split_at(length.max(next.len_utf8()));
            match next {
                '(' => brackets += 1,
                ')' if brackets > 0 => brackets -= 1,
                ')' | ';' | '|' if brackets == 0 => break,
                // A note may wrap, but then the next line starts with an id.
                '\n' if self.split(after.trim_start_matches(' ')).is_none() => break,
                '.' if after.starts_with(char::is_whitespace) && !gap.starts_with(" ..") => break,
                _ if brackets == 0 && STOP_WORDS.iter().any(|stop| word.eq_ignore_ascii_case(stop)) => {
                    break;
                }
                _ if brackets == 0 && !self.is_spec_kit && next.is_alphanumeric() && !is_joining(word) => {
                    break;
                }
                _ => {}
            }
            rest = after;
        }
        Ok(())
    }

    fn add(&self, id: &str, own: &str, found: &mut Vec<String>) {
        let known =
            |id: &str| self.written.get(id).or_else(|| self.ranked.get(&rank(id))).map(|id| id.to_string());
        match (known(id), id.rsplit_once('-')) {
            (Some(id), _) => found.push(id),
            // `T001-003` is a range with a shortened end.
            (None, Some((first, last))) if known(first).is_some() && known(last).is_some() => {
                found.extend(
                    known(first).into_iter().chain(self.between(first, last, own)).chain(known(last)),
                );
            }
            (None, _) => found.push(id.to_owned()),
        }
    }

    /// The ids strictly between two, since a range may have gaps.
    fn between(&self, first: &str, last: &str, own: &str) -> Vec<String> {
        let (first, last) = (rank(first), rank(last));
        let inside = self.ranked.range(first.clone()..).take_while(|(rank, _)| **rank < last);
        inside.filter(|(rank, id)| **rank != first && **id != own).map(|(_, id)| id.to_string()).collect()
    }
}

fn is_joining(word: &str) -> bool {
    JOINING_WORDS.iter().any(|joining| word.eq_ignore_ascii_case(joining))
}
