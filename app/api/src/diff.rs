//! A change as a reviewer reads it: the list of files, and one file's rows a page at a time.

use serde::{Deserialize, Serialize};

use crate::{CommitId, RunId};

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
        pub binary: bool,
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

    pub enum RowKind { Context = "context", Added = "added", Removed = "removed", Gap = "gap" }
}
