//! The runs of changed lines in a file, in a form that patterns can match whatever the code's layout.

use std::collections::HashMap;

use super::changed_file::{ChangedFile, Line, Mark};
use crate::word_list::starts_with_any;

/// Changed lines with no unchanged line between them. Blank lines do not count, and are left out.
pub(super) struct Hunk {
    pub removed: Vec<Code>,
    pub added: Vec<Code>,
    /// The unchanged line below it. `None` at the end of the file.
    pub next: Option<Code>,
}

#[derive(Clone)]
pub(super) struct Code {
    pub text: String,
    /// The line without white space, and with `"` for every kind of quote.
    pub tight: String,
    /// The change removes this line in one place and adds it in another.
    pub is_moved: bool,
}

impl Code {
    pub fn of(line: &Line) -> Self {
        let text = line.text.trim_start_matches('\u{feff}').trim();
        let tight =
            text.chars().filter(|c| !c.is_whitespace()).map(|c| if "'`".contains(c) { '"' } else { c });
        Self { text: text.to_owned(), tight: tight.collect(), is_moved: false }
    }

    pub fn is_comment(&self) -> bool {
        starts_with_any("// # /* *", &self.tight) && !starts_with_any("#[ #![", &self.tight)
    }
}

impl Hunk {
    fn all_in(file: &ChangedFile) -> Vec<Self> {
        let lines = Vec::from_iter(file.lines.iter().filter(|line| !line.text.trim().is_empty()));
        let runs = Vec::from_iter(lines.chunk_by(|a, b| (a.mark == Mark::Kept) == (b.mark == Mark::Kept)));
        let hunk = |(index, run): (usize, &&[&Line])| {
            let marked =
                |mark| run.iter().filter(|line| line.mark == mark).map(|line| Code::of(line)).collect();
            let next = runs.get(index + 1).map(|below| Code::of(below[0]));
            Self { removed: marked(Mark::Removed), added: marked(Mark::Added), next }
        };
        runs.iter().enumerate().filter(|(_, run)| run[0].mark != Mark::Kept).map(hunk).collect()
    }

    /// The added lines that are neither moved nor comments.
    pub fn new_code(&self) -> impl Iterator<Item = &str> + Clone {
        unmoved_code(&self.added)
    }

    /// The removed lines that are neither moved nor comments.
    pub fn lost_code(&self) -> impl Iterator<Item = &str> + Clone {
        unmoved_code(&self.removed)
    }

    /// Whether it leaves more lines of this kind than there were.
    pub fn gains(&self, is_of_kind: impl Fn(&str) -> bool) -> bool {
        self.new_code().filter(|line| is_of_kind(line)).count()
            > self.lost_code().filter(|line| is_of_kind(line)).count()
    }

    pub fn loses(&self, is_of_kind: impl Fn(&str) -> bool) -> bool {
        self.new_code().filter(|line| is_of_kind(line)).count()
            < self.lost_code().filter(|line| is_of_kind(line)).count()
    }
}

fn unmoved_code(lines: &[Code]) -> impl Iterator<Item = &str> + Clone {
    lines.iter().filter(|line| !line.is_moved && !line.is_comment()).map(|line| line.tight.as_str())
}

/// Pairs each removed line with an equal added one, if there is any.
pub(super) fn mark_moved_lines(mut hunks: Vec<&mut Hunk>) {
    let mut counts = HashMap::<String, [usize; 2]>::new();
    for hunk in &hunks {
        for (side, lines) in [&hunk.removed, &hunk.added].into_iter().enumerate() {
            lines.iter().for_each(|line| counts.entry(line.tight.clone()).or_default()[side] += 1);
        }
    }
    counts.values_mut().for_each(|sides| *sides = [sides[0].min(sides[1]); 2]);
    for hunk in &mut hunks {
        for (side, lines) in [&mut hunk.removed, &mut hunk.added].into_iter().enumerate() {
            for line in lines {
                if let Some(pairs) = counts.get_mut(&line.tight).filter(|pairs| pairs[side] > 0) {
                    pairs[side] -= 1;
                    line.is_moved = true;
                }
            }
        }
    }
}

/// A changed file with its hunks.
pub(super) struct FileEdit {
    pub file: ChangedFile,
    pub hunks: Vec<Hunk>,
}

impl FileEdit {
    pub fn of(file: ChangedFile) -> Self {
        Self { hunks: Hunk::all_in(&file), file }
    }

    pub fn path(&self) -> &str {
        self.file.path()
    }

    pub fn is_new(&self) -> bool {
        self.file.change.status == api::FileStatus::Added
    }

    pub fn has_hunk(&self, matches: impl Fn(&Hunk) -> bool) -> bool {
        self.hunks.iter().any(matches)
    }
}
