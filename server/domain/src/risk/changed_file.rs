//! One file of a change, as the rules read it.

use api::FileChange;

use crate::paths::file_name;

/// One file of a change, with the lines that it adds and removes.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    pub change: FileChange,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// For a file that [`needs_whole_text`]: all of it, before and after.
    pub whole_text: Option<(String, String)>,
}

impl ChangedFile {
    /// A rename touches both of its names.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.change.path.as_str()).chain(self.change.old_path.as_deref())
    }

    /// An unfinished merge or rebase leaves these. A fixture or a guide may hold them on purpose, so a person
    /// decides.
    pub(super) fn adds_conflict_markers(&self) -> bool {
        ["<<<<<<< ", ">>>>>>> "].iter().all(|marker| self.added.iter().any(|line| line.starts_with(marker)))
    }
}

/// Manifests hold the scripts that gates run, and Rust files hold their own tests.
pub fn needs_whole_text(path: &str) -> bool {
    matches!(file_name(path), "package.json" | "composer.json") || path.ends_with(".rs")
}
