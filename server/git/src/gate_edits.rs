//! What a gate or a setup command did to a worktree's tracked files, and undoing it.

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use crate::differences::{self, Difference};
use crate::worktree::{Worktree, remove};

/// The tracked files that differ from an earlier tree.
pub struct Edits {
    /// The tracked files as they are now.
    pub tree: String,
    /// Each edited file as it was.
    earlier: Vec<Difference>,
}

impl Edits {
    pub fn paths(&self) -> Vec<String> {
        self.earlier.iter().map(|file| file.path.to_string_lossy().into_owned()).collect()
    }

    pub fn deletes(&self, path: &str) -> bool {
        self.earlier.iter().any(|file| file.is_new && file.path == Path::new(path))
    }
}

impl Worktree {
    /// `tree` is `start`, or the tree of an earlier answer. With nothing edited, this starts one git command.
    pub async fn edits_since(&self, tree: &str) -> Result<Edits> {
        let now = self.tracked_tree().await?;
        if now == tree {
            return Ok(Edits { tree: now, earlier: Vec::new() });
        }
        let unchanged = self.only_renormalised(&differences::between(self.git(), tree, &now).await?).await?;
        let mut earlier = differences::between(self.git(), &now, tree).await?;
        earlier.retain(|file| !unchanged.contains(&file.path));
        Ok(Edits { tree: now, earlier })
    }

    async fn tracked_tree(&self) -> Result<String> {
        let compare =
            ["diff", "-z", "--name-status", "--no-renames", "--no-ext-diff", "--ignore-submodules=all"];
        let listing = self.indexed().args(compare).bytes().await?;
        if listing.is_empty() {
            return Ok(self.start.to_string());
        }
        let scratch = self.scratch_dir()?;
        let index = scratch.path().join("index");
        self.copy_index_to(&index)?;
        let fields = Vec::from_iter(listing.split(|&byte| byte == 0));
        // A path that now lies behind a link counts as deleted, and can only be removed by force.
        for (option, are_deleted) in [("--force-remove", true), ("--replace", false)] {
            let files = fields.as_chunks().0.iter().filter(|[status, _]| (*status == b"D") == are_deleted);
            let names = Vec::from_iter(files.flat_map(|[_, path]| [path, &b"\0"[..]].concat()));
            self.with_index(&index)
                .args(["update-index", option, "-z", "--stdin"])
                .input(names)
                .run()
                .await?;
        }
        self.with_index(&index).args(["write-tree"]).text().await
    }

    /// Puts those of the edited files that `is_wanted` back as they were.
    pub async fn undo(&self, edits: &Edits, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        let wanted = edits.earlier.iter().filter(|file| is_wanted(&file.path.to_string_lossy()));
        let (gone, written): (Vec<_>, Vec<_>) = wanted.partition(|file| file.is_gone());
        for file in
            gone.iter().filter(|file| !self.is_behind_link(file.path.parent().unwrap_or(Path::new(""))))
        {
            remove(&self.dir.join(&file.path)).await?;
        }
        if written.is_empty() {
            return Ok(());
        }
        let scratch = self.scratch_dir()?;
        let git = || self.with_index(&scratch.path().join("index"));
        differences::add_to_index(git(), written).await?;
        git().args(["checkout-index", "--force", "--all"]).run().await
    }

    /// The edits to `paths`, as a patch on `start`.
    pub async fn patch(&self, edits: &Edits, paths: &[String]) -> Result<Vec<u8>> {
        let compare = ["diff-tree", "-r", "-p", "--binary", "--no-renames", &self.start, &edits.tree, "--"];
        self.git().args(compare).args(paths).bytes().await
    }

    /// Removes the untracked files and folders that were made after `time`, apart from caches.
    pub async fn remove_made_since(&self, time: SystemTime) -> Result<()> {
        for path in self.leftovers().await?.others {
            let path = self.dir.join(path.components().as_path());
            if path.symlink_metadata().and_then(|found| found.created()).is_ok_and(|made| made > time) {
                remove(&path).await?;
            }
        }
        Ok(())
    }
}
