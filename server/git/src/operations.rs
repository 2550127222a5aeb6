//! A rebase, merge or the like that the user has begun and not finished.

use std::fs;
use std::path::{Path, PathBuf};

use crate::refs;
use crate::repo::Repo;

/// What git keeps in a checkout's git directory during each operation, the operation's command, and its end.
const MARKERS: [(&str, &str, &str); 7] = [
    ("rebase-merge", "rebase", "--abort"),
    ("rebase-apply/applying", "am", "--abort"),
    ("rebase-apply", "rebase", "--abort"),
    ("MERGE_HEAD", "merge", "--abort"),
    ("CHERRY_PICK_HEAD", "cherry-pick", "--abort"),
    ("REVERT_HEAD", "revert", "--abort"),
    ("BISECT_START", "bisect", "reset"),
];
/// Between two commits of a longer cherry-pick or revert, only this is left.
const SEQUENCE: &str = "sequencer/todo";
/// The files that name the branches which an operation started on, or will move.
const BRANCH_FILES: [&str; 5] =
    ["HEAD", "rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START"];

pub struct Operation {
    /// Such as `rebase`.
    pub command: &'static str,
    /// The argument of that command which gives it up.
    pub give_up: &'static str,
    pub checkout: PathBuf,
}

impl Repo {
    /// An operation in the user's checkout, or one on `branch` in another of their worktrees.
    pub fn unfinished_operation(&self, branch: &str) -> Option<Operation> {
        self.git_dirs().find_map(|git_dir| {
            let (command, give_up) = operation_in(&git_dir)?;
            let checkout = self.checkout_of(&git_dir);
            (checkout == self.root || names_branch(&git_dir, branch)).then_some(Operation {
                command,
                give_up,
                checkout,
            })
        })
    }

    /// Whether an operation in any checkout will move `branch` when it ends. HEAD is detached meanwhile.
    pub(crate) fn is_in_operation(&self, branch: &str) -> bool {
        self.git_dirs().any(|git_dir| operation_in(&git_dir).is_some() && names_branch(&git_dir, branch))
    }

    pub(crate) fn has_any_operation(&self) -> bool {
        self.git_dirs().any(|git_dir| operation_in(&git_dir).is_some())
    }

    /// The git directory of each of the user's checkouts.
    pub(crate) fn git_dirs(&self) -> impl Iterator<Item = PathBuf> {
        let linked = fs::read_dir(self.git_dir.join("worktrees")).into_iter().flatten().flatten();
        linked.map(|entry| entry.path()).chain([self.git_dir.clone()])
    }

    fn checkout_of(&self, git_dir: &Path) -> PathBuf {
        let dot_git = match fs::read_to_string(git_dir.join("gitdir")) {
            Ok(linked) => git_dir.join(linked.trim_end()),
            Err(_) if git_dir.ends_with(".git") => git_dir.to_owned(),
            // A submodule's git directory, or one made with `--separate-git-dir`.
            Err(_) => return self.root.clone(),
        };
        let checkout = dot_git.parent().unwrap_or(&dot_git);
        checkout.canonicalize().unwrap_or_else(|_| checkout.to_owned())
    }
}

fn operation_in(git_dir: &Path) -> Option<(&'static str, &'static str)> {
    let marked = MARKERS.iter().find(|(marker, ..)| git_dir.join(marker).exists());
    marked.map(|&(_, command, give_up)| (command, give_up)).or_else(|| {
        let steps = fs::read_to_string(git_dir.join(SEQUENCE)).ok()?;
        Some((if steps.starts_with("revert") { "revert" } else { "cherry-pick" }, "--abort"))
    })
}

fn names_branch(git_dir: &Path, branch: &str) -> bool {
    let texts = BRANCH_FILES.iter().filter_map(|name| fs::read_to_string(git_dir.join(name)).ok());
    let full_name = refs::branch(branch);
    texts.into_iter().any(|text| text.split_whitespace().any(|word| word == branch || word == full_name))
}
