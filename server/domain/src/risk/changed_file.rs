//! One file of a change, as git reports it.

use api::FileChange;

#[derive(Clone, Debug)]
pub struct ChangedFile {
    pub change: FileChange,
    /// The whole file, with the removed lines among the others. Empty if its text was not read.
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub mark: Mark,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Kept,
    Added,
    Removed,
}

impl ChangedFile {
    /// A rename touches both of its names.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path()).chain(self.change.old_path.as_deref())
    }

    pub(crate) fn path(&self) -> &str {
        &self.change.path
    }

    pub(crate) fn added(&self) -> impl Iterator<Item = &str> {
        self.lines_where(|mark| mark == Mark::Added)
    }

    pub(super) fn removed(&self) -> impl Iterator<Item = &str> {
        self.lines_where(|mark| mark == Mark::Removed)
    }

    pub(super) fn changed(&self) -> impl Iterator<Item = &str> {
        self.lines_where(|mark| mark != Mark::Kept)
    }

    pub fn before(&self) -> String {
        self.text_without(Mark::Added)
    }

    pub fn after(&self) -> String {
        self.text_without(Mark::Removed)
    }

    /// Whether `lines` holds every line that changed.
    pub(crate) fn is_read(&self) -> bool {
        !self.change.binary && self.changed().count() as u64 == self.change.added + self.change.removed
    }

    fn lines_where(&self, wanted: impl Fn(Mark) -> bool) -> impl Iterator<Item = &str> {
        let lines = self.lines.iter().filter(move |line| wanted(line.mark));
        lines.map(|line| line.text.trim_start_matches('\u{feff}'))
    }

    fn text_without(&self, left_out: Mark) -> String {
        self.lines_where(|mark| mark != left_out).flat_map(|line| [line, "\n"]).collect()
    }
}
