//! A change as a reviewer reads it: the list of files, and one file's rows a page at a time.

use serde::{Deserialize, Serialize};

use crate::{CommitId, RunId, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct DiffQuery {
    pub run: RunId,
    /// Diff from this run's commit instead of the run's own base.
    pub against: Option<RunId>,
    /// The file whose rows are wanted. Without it the answer lists the files.
    pub file: Option<String>,
    /// The first row, or the first file of the list.
    pub offset: Option<usize>,
    /// Gaps to open, as comma-separated `new` line numbers of their gap rows.
    pub expand: Option<String>,
    /// Add highlighted `html` to each row.
    pub html: Option<bool>,
}

camel_case_types! {
    pub struct DiffPage {
        pub base: CommitId,
        pub commit: CommitId,
        pub files: Vec<FileChange>,
        pub total_files: usize,
        pub added: u64,
        pub removed: u64,
        pub file: Option<FileDiff>,
    }

    pub struct FileChange {
        pub path: String,
        /// The earlier path of a renamed file.
        pub old_path: Option<String>,
        pub status: FileStatus,
        pub added: u64,
        pub removed: u64,
        /// Git shows no lines of it, because it is not text or is very large.
        pub binary: bool,
        /// What it was and what it is. Null on the side where it does not exist.
        #[serde(default)]
        pub old_mode: Option<FileMode>,
        #[serde(default)]
        pub mode: Option<FileMode>,
        /// In bytes. Given only for a file that is binary or gains very many lines.
        #[serde(default)]
        pub size: Option<u64>,
    }

    pub struct FileDiff {
        pub rows: Vec<DiffRow>,
        pub offset: usize,
        pub total_rows: usize,
        /// The file is too large to show whole, and the rows end early.
        pub truncated: bool,
    }

    pub struct DiffRow {
        pub kind: RowKind,
        /// Line numbers. For a gap, those of its first hidden line.
        pub old: Option<u32>,
        pub new: Option<u32>,
        pub text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub html: Option<String>,
        /// How many unchanged lines a gap hides.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub hidden: Option<u32>,
    }
}

string_enums! {
    pub enum FileStatus { Added = "added", Modified = "modified", Deleted = "deleted", Renamed = "renamed" }

    pub enum FileMode { File = "file", Executable = "executable", Link = "link", Submodule = "submodule" }

    pub enum RowKind { Context = "context", Added = "added", Removed = "removed", Gap = "gap" }
}

/// A larger file is more than a reviewer can read.
pub const MAX_READABLE_BYTES: u64 = 5_000_000;

impl FileChange {
    /// Whether it has this mode before or after the change.
    pub fn has_mode(&self, mode: FileMode) -> bool {
        [self.old_mode, self.mode].contains(&Some(mode))
    }

    /// What a diff of its lines would not tell. `None` for an ordinary text file.
    pub fn nature(&self) -> Option<String> {
        let with_size = |what: &str| match self.size {
            Some(size) => format!("{what}, {}", text::size(size)),
            None => what.to_owned(),
        };
        let mode = match (self.old_mode, self.mode) {
            (Some(old), Some(new)) if old != new => Some(format!("{} → {}", old.label(), new.label())),
            (old, new) => {
                new.or(old).filter(|&mode| mode != FileMode::File).map(|mode| mode.label().to_owned())
            }
        };
        let content = match self.size {
            Some(size) if size > MAX_READABLE_BYTES => Some(with_size("very large")),
            _ => self.binary.then(|| with_size("binary")),
        };
        mode.into_iter().chain(content).reduce(|mode, content| format!("{mode}, {content}"))
    }
}

impl FileMode {
    fn label(self) -> &'static str {
        match self {
            Self::File => "plain file",
            Self::Executable => "executable",
            Self::Link => "symbolic link",
            Self::Submodule => "submodule",
        }
    }
}
