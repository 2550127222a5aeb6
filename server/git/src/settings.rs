//! The user's git settings. Each checkout and each commit needs some, so one reading serves for a few seconds.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// An edit to a file that held settings is seen at once. Any other change, such as a new file, takes this long.
const MAX_AGE: Duration = Duration::from_secs(5);

pub(crate) struct Setting {
    pub file: Option<PathBuf>,
    /// Its section and its name are in lower case.
    pub key: String,
    pub value: String,
}

pub(crate) struct Settings {
    /// In the order in which git reads them, so the last for a key holds.
    pub all: Vec<Setting>,
    files: Vec<(PathBuf, Option<FileVersion>)>,
    read_at: Instant,
}

/// A file's inode, size and change time.
pub(crate) type FileVersion = (u64, u64, i64, i64);

pub(crate) fn version_of(file: &Path) -> Option<FileVersion> {
    file.metadata().ok().map(|found| (found.ino(), found.len(), found.ctime(), found.ctime_nsec()))
}

impl Settings {
    /// `listing` is from `git config --list --show-origin -z`, run in `root`.
    pub fn parse(listing: &str, root: &Path) -> Self {
        let setting = |[origin, setting]: &[&str; 2]| {
            // A key with no value means true.
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            let file = origin.strip_prefix("file:").map(|file| root.join(file));
            Setting { file, key: key.to_owned(), value: value.to_owned() }
        };
        let all = Vec::from_iter(Vec::from_iter(listing.split('\0')).as_chunks().0.iter().map(setting));
        let mut files = Vec::from_iter(all.iter().filter_map(|setting| setting.file.as_ref()));
        files.dedup();
        let files = files.into_iter().map(|file| (file.clone(), version_of(file))).collect();
        Self { all, files, read_at: Instant::now() }
    }

    /// Only files count, since the command line holds the engine's own settings.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.all.iter().rfind(|it| it.file.is_some() && it.key == key).map(|it| it.value.as_str())
    }

    pub fn is_of_partial_clone(&self) -> bool {
        self.all.iter().any(|it| it.key == "extensions.partialclone" || it.key.ends_with(".promisor"))
    }

    pub fn is_current(&self) -> bool {
        self.read_at.elapsed() < MAX_AGE && self.files.iter().all(|(file, known)| version_of(file) == *known)
    }
}
