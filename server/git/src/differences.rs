//! The files in which two trees differ, and writing those into an index.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Result;

use crate::command::Git;

/// The mode of a file that a tree does not have.
const ABSENT: &str = "000000";

/// One file that differs.
pub(crate) struct Difference {
    pub path: PathBuf,
    pub mode: String,
    pub id: String,
    pub is_new: bool,
    /// The old blob, if this is a regular file of which only the content changed.
    pub old_id: Option<String>,
}

impl Difference {
    pub fn plain_file(path: &str, blob: String) -> Self {
        Self { path: path.into(), mode: "100644".to_owned(), id: blob, is_new: false, old_id: None }
    }

    pub fn is_gone(&self) -> bool {
        self.mode == ABSENT
    }
}

pub(crate) async fn between(git: Git, from: &str, to: &str) -> Result<Vec<Difference>> {
    let compare = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to];
    let listing = git.args(compare).bytes().await?;
    let fields: Vec<_> = listing.split(|&byte| byte == 0).collect();
    let difference = |[record, path]: &[&[u8]; 2]| {
        let record = String::from_utf8_lossy(record);
        let [old_mode, mode, old_id, id, _] = Vec::from_iter(record[1..].split(' '))[..] else {
            return None;
        };
        Some(Difference {
            path: OsStr::from_bytes(path).into(),
            old_id: (old_mode == mode && mode.starts_with("100")).then(|| old_id.to_owned()),
            is_new: old_mode == ABSENT,
            mode: mode.to_owned(),
            id: id.to_owned(),
        })
    };
    Ok(fields.as_chunks().0.iter().filter_map(difference).collect())
}

pub(crate) async fn add_to_index(git: Git, changes: impl IntoIterator<Item = &Difference>) -> Result<()> {
    let mut entries = Vec::new();
    for Difference { path, mode, id, .. } in changes {
        entries.extend(
            [mode.as_bytes(), b" ", id.as_bytes(), b"\t", path.as_os_str().as_bytes(), b"\0"].concat(),
        );
    }
    git.args(["update-index", "-z", "--index-info"]).input(entries).run().await
}

/// Returns `tree` with the changes. `git` must give commands that share a scratch index.
pub(crate) async fn apply(git: impl Fn() -> Git, tree: &str, changes: &[Difference]) -> Result<String> {
    git().args(["read-tree", tree]).run().await?;
    add_to_index(git(), changes).await?;
    git().args(["write-tree"]).text().await
}
