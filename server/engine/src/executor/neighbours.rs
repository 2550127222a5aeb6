//! Links what a project names beside its repository, so that `../lib` leads to the same place from a worktree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use domain::CommitId;
use domain::neighbours::Neighbour;

use super::Site;

pub(super) fn links_in(worktrees: &Path) -> Vec<PathBuf> {
    let entries = worktrees.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
        .map(|it| it.path())
        .collect()
}

/// Each file with a piece of its text. That of a symbolic link is its target.
pub(super) async fn mentions(
    site: Site<'_>,
    commit: &CommitId,
    dir: &Path,
    links: &[PathBuf],
) -> Vec<(String, String)> {
    let target = |link: &PathBuf| {
        Some((link.to_str()?.to_owned(), dir.join(link).read_link().ok()?.to_str()?.to_owned()))
    };
    let mut found = site.repo.relative_paths(commit).await.unwrap_or_default();
    found.extend(links.iter().filter_map(target));
    found
}

/// Returns a sentence for each that exists for the user's checkout and that a worktree cannot have.
pub(super) fn link(site: Site<'_>, mentions: impl IntoIterator<Item = (String, String)>) -> Vec<String> {
    let mut named = BTreeMap::new();
    for (file, text) in mentions {
        named
            .extend(Neighbour::named_in(&file, &text).into_iter().map(|neighbour| (neighbour, file.clone())));
    }
    let mut gaps = Vec::new();
    for (neighbour, file) in named {
        let Ok(target) = site.repo.root.join(neighbour.path()).canonicalize() else { continue };
        let link = site.worktrees.join(&neighbour.name);
        // Through a link to the checkout itself, tests would run the user's files in place of the change.
        if neighbour.up == 1
            && !target.starts_with(&site.repo.root)
            && !super::pool::is_own_name(&neighbour.name)
        {
            if link.read_link().ok().as_ref() != Some(&target) {
                std::fs::remove_file(&link).ok();
                std::os::unix::fs::symlink(&target, &link).ok();
            }
        } else {
            let file = if file.is_empty() { "A command" } else { &file };
            gaps.push(format!(
                "{file} names {}, which a worktree does not have. Only other folders directly beside the \
                 repository are linked. If it is needed, move it there or name it by its full path.",
                neighbour.path()
            ));
        }
    }
    gaps
}
