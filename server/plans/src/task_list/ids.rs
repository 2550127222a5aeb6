//! The ids that tasks are given: `T001`, `US-12`, `2.1`, `Task 3`, `Phase 1`.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum IdKind {
    /// `T001`, `T1.10` or `T028a`.
    SpecKit,
    /// `US-12` or `CHK001`.
    Key,
    /// `2` or `2.1`.
    Number,
    Task,
    Step,
    /// A part of a plan that may have steps of its own.
    Phase,
}

const WORDS: [(&str, IdKind); 8] = [
    ("task", IdKind::Task),
    ("subtask", IdKind::Task),
    ("story", IdKind::Task),
    ("step", IdKind::Step),
    ("phase", IdKind::Phase),
    ("stage", IdKind::Phase),
    ("milestone", IdKind::Phase),
    ("epic", IdKind::Phase),
];

#[derive(Clone, Copy)]
pub(super) struct Id<'a> {
    pub written: &'a str,
    pub kind: IdKind,
}

impl<'a> Id<'a> {
    /// The id that `text` starts with, and the rest.
    pub(super) fn split(text: &'a str) -> Option<(Self, &'a str)> {
        let (kind, rest) = after_spec_kit_id(text)
            .map(|rest| (IdKind::SpecKit, rest))
            .or_else(|| after_word_and_number(text))
            .or_else(|| after_key(text).map(|rest| (IdKind::Key, rest)))
            .or_else(|| after_number(text).map(|rest| (IdKind::Number, rest)))?;
        Some((Self { written: &text[..text.len() - rest.len()], kind }, rest))
    }

    /// The step's id in the plan: `Task 3` is `3`, and `Phase 1` is `phase-1`.
    pub(super) fn name(self) -> String {
        match self.kind {
            IdKind::Task | IdKind::Step => split_word(self.written).1.to_owned(),
            IdKind::Phase => {
                let (word, number) = split_word(self.written);
                format!("{word}-{number}").to_lowercase()
            }
            IdKind::SpecKit | IdKind::Key | IdKind::Number => self.written.to_owned(),
        }
    }

    /// The `2` of `2.1`. Spec Kit's dots only count, and do not nest.
    pub(super) fn outer_number(self) -> Option<&'a str> {
        let nests = matches!(self.kind, IdKind::Number | IdKind::Task | IdKind::Step);
        split_word(self.written).1.rsplit_once('.').map(|(outer, _)| outer).filter(|_| nests)
    }
}

/// Orders ids by their numbers, so that `T1.9` comes before `T1.10`, `T7` is `T007`, and `Task 2` is `2`.
pub(super) type Rank = (String, Vec<(u64, String)>);

pub(super) fn rank(id: &str) -> Rank {
    let part = |part: &str| {
        let suffix = part.trim_start_matches(|c: char| c.is_ascii_digit());
        (part[..part.len() - suffix.len()].parse().unwrap_or(0), suffix.to_lowercase())
    };
    let (word, number) = split_word(id);
    let names_a_task = word == "T" || matches!(kind_of_word(word), Some(IdKind::Task | IdKind::Step));
    let series = if names_a_task { String::new() } else { word.to_lowercase() };
    (series, number.split(['.', '-']).map(part).collect())
}

fn split_word(id: &str) -> (&str, &str) {
    let rest = id.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    (&id[..id.len() - rest.len()], rest.trim_start_matches([' ', '-', '#']))
}

fn kind_of_word(word: &str) -> Option<IdKind> {
    WORDS.iter().find(|(known, _)| word.eq_ignore_ascii_case(known)).map(|&(_, kind)| kind)
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn after_spec_kit_id(text: &str) -> Option<&str> {
    let mut rest =
        text.strip_prefix("T-").or(text.strip_prefix('T')).filter(|rest| starts_with_digit(rest))?;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        let dotted = rest.strip_prefix('.').filter(|next| starts_with_digit(next));
        // A hyphen before another id is a range.
        let is_suffix = |next: &&str| next.starts_with(|c: char| c.is_ascii_alphanumeric() && c != 'T');
        match dotted.or(rest.strip_prefix('-').filter(is_suffix)) {
            Some(next) => rest = next,
            None => return Some(rest),
        }
    }
}

fn after_word_and_number(text: &str) -> Option<(IdKind, &str)> {
    let (word, number) = split_word(text);
    let kind = kind_of_word(word).filter(|_| text[word.len()..].starts_with(' '))?;
    let after_letter = number.strip_prefix(|c: char| c.is_ascii_uppercase());
    let after_letter = after_letter.and_then(|rest| after_number(rest).or(ends_word(rest)));
    Some((kind, after_number(number).or(after_letter)?))
}

fn after_key(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
    after_number(rest.strip_prefix('-').unwrap_or(rest)).filter(|_| rest.len() < text.len())
}

/// What follows `2`, `2.10` or `2b`.
fn after_number(text: &str) -> Option<&str> {
    let mut rest = Some(text).filter(|text| starts_with_digit(text))?;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        match rest.strip_prefix('.').filter(|next| starts_with_digit(next)) {
            Some(next) => rest = next,
            None => return ends_word(rest.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(rest)),
        }
    }
}

fn ends_word(rest: &str) -> Option<&str> {
    Some(rest).filter(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
}
