//! Files whose change a diff of lines does not show, or shows falsely.

use api::{FileMode, FileStatus, MAX_READABLE_BYTES};

use super::changed_file::ChangedFile;
use super::file_kinds::{is_asset, is_manifest, is_named_as_test, is_test};

const MAX_LINE_BYTES: usize = 2_000;

pub(super) fn is_very_large(file: &ChangedFile) -> bool {
    let size = file.change.size.unwrap_or_else(|| file.added().map(|line| line.len() as u64 + 1).sum());
    file.change.status != FileStatus::Deleted && size > MAX_READABLE_BYTES
}

/// Git stores only a pointer to a file in LFS.
pub(super) fn is_binary(file: &ChangedFile) -> bool {
    file.change.binary || file.changed().any(|line| line.starts_with("oid sha256:"))
}

/// One NUL byte makes git treat a source file as binary, and so hides all its lines.
pub(super) fn is_binary_and_no_asset(file: &ChangedFile) -> bool {
    let path = file.path();
    let is_test_data = is_test(path) && !is_named_as_test(path) && file.change.status == FileStatus::Added;
    let is_expected =
        is_asset(path) || is_manifest(path) || is_test_data || file.change.status == FileStatus::Deleted;
    (file.change.binary || file.added().any(|line| line.contains('\0')))
        && !is_expected
        && !is_very_large(file)
}

/// The change as a whole was too long for this file's lines to be read.
pub(super) fn was_not_read(file: &ChangedFile) -> bool {
    !file.change.binary && !file.is_read()
}

pub(super) fn is_link(file: &ChangedFile) -> bool {
    file.change.has_mode(FileMode::Link)
}

/// Whether it becomes a link whose target is outside the repository, or is git's own folder.
pub(super) fn links_outside(file: &ChangedFile) -> bool {
    let target = file.added().next().unwrap_or_default();
    let steps_up = target.split('/').filter(|&part| part == "..").count();
    let is_outside = target.starts_with('/') || steps_up > file.path().matches('/').count();
    file.change.mode == Some(FileMode::Link) && (is_outside || target.split('/').any(|part| part == ".git"))
}

pub(super) fn is_submodule(file: &ChangedFile) -> bool {
    file.change.has_mode(FileMode::Submodule) || file.path() == ".gitmodules"
}

pub(super) fn changes_mode(file: &ChangedFile) -> bool {
    file.change.has_mode(FileMode::File) && file.change.has_mode(FileMode::Executable)
}

pub(super) fn has_very_long_lines(file: &ChangedFile) -> bool {
    file.added().any(|line| line.len() > MAX_LINE_BYTES)
}

/// These make an editor show code in another order than the one in which it runs.
pub(super) fn adds_direction_marks(file: &ChangedFile) -> bool {
    file.added().any(|line| line.contains(|c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')))
}

/// An unfinished merge or rebase leaves these. A fixture or a guide may hold them on purpose, so a person decides.
pub(super) fn adds_conflict_markers(file: &ChangedFile) -> bool {
    ["<<<<<<< ", ">>>>>>> "].iter().all(|marker| file.added().any(|line| line.starts_with(marker)))
}
