//! A changed picture, before and after.

use api::{CommitId, FileChange, FileMode, MAX_FILE_BYTES, picture_type};
use leptos::prelude::*;

use crate::boxed::view;
use crate::navigation::Navigation;
use crate::widgets::picture;

/// `commits` are those that the diff goes from and to.
pub(super) fn before_and_after(change: &FileChange, commits: &[CommitId; 2]) -> Option<AnyView> {
    let nav = Navigation::current();
    let sides = [
        ("Before", &commits[0], change.old_path.as_ref().unwrap_or(&change.path), change.old_mode),
        ("After", &commits[1], &change.path, change.mode),
    ];
    let side = |(caption, commit, path, mode): (&str, &CommitId, &String, _)| {
        let is_picture =
            picture_type(path).is_some() && matches!(mode, Some(FileMode::File | FileMode::Executable));
        is_picture.then(|| {
            picture(nav.file_href("image", &[("commit", commit), ("path", path)]), caption.to_owned())
        })
    };
    let sides = Vec::from_iter(sides.into_iter().filter_map(side));
    let can_be_shown = !sides.is_empty() && change.size <= Some(MAX_FILE_BYTES as u64);
    can_be_shown.then(|| view! { <div class="pictures file-note">{sides}</div> })
}
