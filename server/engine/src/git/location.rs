//! A note in the git directory of where it was last seen, by which a repository is known after a move.

use std::fs;
use std::path::Path;

use super::{OWN_FOLDER, Repo};

const NOTE: &str = "location";

fn noted_in(git_dir: &Path) -> Option<String> {
    fs::read_to_string(git_dir.join(OWN_FOLDER).join(NOTE)).ok()
}

impl Repo {
    pub fn note_location(&self) {
        let here = self.git_dir.display().to_string();
        if noted_in(&self.git_dir).as_ref() != Some(&here) {
            let folder = self.git_dir.join(OWN_FOLDER);
            fs::create_dir(&folder).ok();
            fs::write(folder.join(NOTE), here).ok();
        }
    }

    /// Its earlier git directory. A copy has none, since the original is still in that place.
    pub fn moved_from(&self) -> Option<String> {
        noted_in(&self.git_dir).filter(|earlier| noted_in(Path::new(earlier)).as_ref() != Some(earlier))
    }
}
