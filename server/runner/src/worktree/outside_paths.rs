//! Links the folders beside the repository that a project refers to, so that `../lib` also works from a worktree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use api::CommitId;
use domain::outside_paths::OutsidePath;

use crate::job::JobContext;
use crate::worktree_paths::is_reserved_name;

/// The places that may refer outside the repository, as pairs of a file's name and a path in it. For a symbolic
/// link, the path is its target.
pub(super) async fn mentions(
    context: JobContext<'_>,
    commit: &CommitId,
    dir: &Path,
    links: &[PathBuf],
) -> Vec<(String, String)> {
    let target = |link: &PathBuf| {
        Some((link.to_str()?.to_owned(), dir.join(link).read_link().ok()?.to_str()?.to_owned()))
    };
    let mut found = context.repo.relative_paths(commit).await.unwrap_or_default();
    found.extend(links.iter().filter_map(target));
    found
}

/// Makes the links. Returns a sentence for each path that exists from the user's checkout but cannot be linked.
pub(super) fn link(
    context: JobContext<'_>,
    mentions: impl IntoIterator<Item = (String, String)>,
) -> Vec<String> {
    let mut named = BTreeMap::new();
    for (file, text) in mentions {
        named.extend(OutsidePath::named_in(&file, &text).into_iter().map(|outside| (outside, file.clone())));
    }
    let mut missing_parts = Vec::new();
    for (outside, file) in named {
        let Ok(target) = context.repo.root.join(outside.path()).canonicalize() else { continue };
        let link = context.worktrees.join(&outside.name);
        // Through a link to the checkout itself, tests would run the user's files in place of the change.
        if outside.up == 1 && !target.starts_with(&context.repo.root) && !is_reserved_name(&outside.name) {
            if link.read_link().ok().as_ref() != Some(&target) {
                std::fs::remove_file(&link).ok();
                std::os::unix::fs::symlink(&target, &link).ok();
            }
        } else {
            let file = if file.is_empty() { "A command" } else { &file };
            missing_parts.push(format!(
                "{file} names {}, which a worktree does not have. Only other folders directly beside the \
                 repository are linked. If it is needed, move it there or name it by its full path.",
                outside.path()
            ));
        }
    }
    missing_parts
}
