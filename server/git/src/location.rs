//! Records a repository's path inside its git directory, so that it is recognised after a move.

use std::fs;
use std::path::Path;

use crate::Repo;
use crate::repo::OWN_FOLDER;

const LOCATION_FILE: &str = "location";

fn recorded_location(git_dir: &Path) -> Option<String> {
    fs::read_to_string(git_dir.join(OWN_FOLDER).join(LOCATION_FILE)).ok()
}

impl Repo {
    pub fn note_location(&self) {
        let here = self.git_dir.display().to_string();
        if recorded_location(&self.git_dir).as_ref() != Some(&here) {
            let folder = self.git_dir.join(OWN_FOLDER);
            fs::create_dir(&folder).ok();
            fs::write(folder.join(LOCATION_FILE), here).ok();
        }
    }

    /// The git directory's path before a move. `None` for a copy, whose original is still at that path.
    pub fn moved_from(&self) -> Option<String> {
        recorded_location(&self.git_dir)
            .filter(|earlier| recorded_location(Path::new(earlier)).as_ref() != Some(earlier))
    }
}
