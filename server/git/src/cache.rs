//! What a repository's handle keeps between calls, to start fewer processes.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use api::{CommitId, FileChange};
use parking_lot::Mutex;

use crate::settings::{FileVersion, Settings};
use crate::standing::Standing;
use crate::tip::Tip;

#[derive(Default)]
pub(crate) struct Cache {
    pub settings: Mutex<Option<Arc<Settings>>>,
    pub standing: Standing,
    /// For the commit that was last asked about.
    pub recent_subjects: Mutex<Option<(CommitId, Vec<String>)>>,
    /// The signer did not answer by itself, so it is left alone until a person is there.
    pub signer_needs_person: AtomicBool,
    /// Whether this git can read attributes from a commit.
    pub has_attribute_source: tokio::sync::OnceCell<bool>,
    /// For each ref that every request reads, its tip and the state of its files when git was asked.
    pub tips: Mutex<BTreeMap<String, (RefFiles, Option<Tip>)>>,
    /// The trees of commits that were made or looked up lately.
    pub trees: Mutex<HashMap<CommitId, String>>,
    /// The last diff, by its two commits. A change is listed when its run ends, and at once again for its risk.
    pub last_changes: Mutex<Option<([CommitId; 2], Vec<FileChange>)>>,
}

/// The state of the files that define a ref. While it stays equal, git would give the same answer.
#[derive(Clone, PartialEq)]
pub(crate) struct RefFiles {
    /// The content of the ref's own file.
    pub loose: Option<Vec<u8>>,
    pub packed: Option<FileVersion>,
    /// The `HEAD` of each worktree that is on a branch.
    pub heads: Vec<(PathBuf, String)>,
}
