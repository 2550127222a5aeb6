//! Parses `git ls-files` for a worktree: its untracked files, folders, links and submodules.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use api::CommitId;

use crate::command::Git;

#[derive(Default)]
pub(crate) struct Listing {
    pub untracked: Vec<PathBuf>,
    /// The folders that hold tracked files.
    pub dirs: HashSet<PathBuf>,
    pub symlinks: Vec<PathBuf>,
    pub submodules: Vec<(PathBuf, CommitId)>,
    /// The index's entries for `.gitattributes` files.
    pub attributes: String,
    /// A sentence for each part of the commit that could not be checked out.
    pub missing_parts: Vec<String>,
}

fn path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}

/// Splits the output of a command that ran with `-z` into paths.
pub(crate) fn paths(listing: &[u8]) -> Vec<PathBuf> {
    listing
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty())
        .map(|name| path(name).to_owned())
        .collect()
}

impl Listing {
    /// `options` are the `ls-files` options that filter untracked files.
    pub async fn read(git: Git, options: &[&str]) -> Result<Self> {
        let entries = git.args(["ls-files", "-z", "-t", "--stage", "--others"]).args(options).bytes().await?;
        let (mut listing, mut dirs) = (Self::default(), Vec::new());
        for entry in entries.split(|&byte| byte == 0) {
            if let Some(name) = entry.strip_prefix(b"? ") {
                listing.untracked.push(path(name).to_owned());
            } else if let Some(name) = entry.splitn(2, |&byte| byte == b'\t').nth(1) {
                if name.ends_with(b".gitattributes") {
                    listing.attributes += &String::from_utf8_lossy(entry);
                }
                if entry.starts_with(b"H 120000 ") {
                    listing.symlinks.push(path(name).to_owned());
                } else if let Some(rest) = entry.strip_prefix(b"H 160000 ") {
                    let id = rest.iter().take_while(|&&byte| byte != b' ').map(|&byte| char::from(byte));
                    listing.submodules.push((path(name).to_owned(), CommitId(id.collect())));
                }
                // The files of a folder are mostly next to each other.
                let dir = &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)];
                dirs.extend((dirs.last() != Some(&dir)).then_some(dir));
            }
        }
        let dirs = dirs.into_iter().map(path).flat_map(Path::ancestors).filter(|dir| *dir != Path::new(""));
        listing.dirs = dirs.map(Path::to_owned).collect();
        Ok(listing)
    }
}
