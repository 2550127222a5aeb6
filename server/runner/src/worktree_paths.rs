//! The names in a workspace's folder of worktrees.
//!
//! A worktree is named `KIND-NUMBER`, such as `agent-2`. The files that belong to it have that name with an
//! extension: `.tmp`, `.lease`, `.warm` or `.taken`. Any symbolic link there leads to a folder beside the repository.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, strum::AsRefStr, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum WorktreeKind {
    Agent,
    Gates,
    Preview,
    /// An empty folder, which is never kept.
    Question,
}

/// Whether the name has the form of a worktree's, or of a file that belongs to one.
pub(crate) fn is_reserved_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    stem.split_once('-')
        .is_some_and(|(kind, number)| kind.parse::<WorktreeKind>().is_ok() && number.parse::<u32>().is_ok())
}

/// The path of each worktree in `worktrees`, including those of which only a `.lease` or other such file is left.
pub fn worktrees_in(worktrees: &Path) -> BTreeSet<PathBuf> {
    let entries = fs::read_dir(worktrees).into_iter().flatten().flatten();
    let own = entries.filter(|entry| is_reserved_name(&entry.file_name().to_string_lossy()));
    own.map(|entry| entry.path().with_extension("")).collect()
}

/// The symbolic links directly in a folder.
pub(crate) fn links_in(dir: &Path) -> Vec<PathBuf> {
    let entries = dir.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
        .map(|it| it.path())
        .collect()
}

/// Holds the caches that new worktrees start from.
pub(crate) fn seeds_dir(worktrees: &Path) -> PathBuf {
    worktrees.join(".seeds")
}

/// The temporary folder of the job in a worktree.
pub(crate) fn temp_dir(worktree: &Path) -> PathBuf {
    worktree.with_extension("tmp")
}

/// Exists while an agent's work in the worktree is not yet saved.
pub(crate) fn lease_file(worktree: &Path) -> PathBuf {
    worktree.with_extension("lease")
}

/// Exists while the worktree is idle, and can be reused.
pub(crate) fn warm_file(worktree: &Path) -> PathBuf {
    worktree.with_extension("warm")
}

/// Exists once a person has taken the worktree over.
pub(crate) fn taken_file(worktree: &Path) -> PathBuf {
    worktree.with_extension("taken")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_kind_and_a_number_make_a_reserved_name() {
        assert!(["agent-1", "gates-12.warm", "question-3.tmp"].into_iter().all(is_reserved_name));
        assert!(!["agent", "agent-x", "Agent-1", "lib-1"].into_iter().any(is_reserved_name));
    }
}
