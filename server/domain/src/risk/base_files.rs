//! The few files of the base that the rules read beside a change, because they give other files a meaning.

use api::config::Config;

use super::changed_file::ChangedFile;
use super::gate_scripts;

const INSTRUCTIONS: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];

/// The caller reads each file that [`Self::next_to_read`] names, and passes it to [`Self::add`].
#[derive(Default)]
pub struct BaseFiles {
    /// The Makefile and the like, and the names of the scripts that their scripts call.
    pub(super) task_files: String,
    pub(super) instructions: String,
    wanted: Vec<String>,
    read: usize,
}

impl BaseFiles {
    /// Most changes need none.
    pub fn for_change(files: &[ChangedFile], config: &Config) -> Self {
        let paths = || files.iter().flat_map(ChangedFile::paths);
        let mut base = Self::default();
        if files.iter().any(|file| file.path().ends_with(".md") && file.change.old_mode.is_some()) {
            base.wanted.extend(INSTRUCTIONS.map(str::to_owned));
        }
        if paths().any(gate_scripts::may_be_script) {
            base.wanted.extend(gate_scripts::task_files(config).into_iter().map(str::to_owned));
            config.commands().for_each(|command| base.want_scripts_in(&command.to_string()));
        }
        base
    }

    pub fn next_to_read(&self) -> Option<&str> {
        self.wanted.get(self.read).map(String::as_str)
    }

    /// `text` is empty if the base has no such file.
    pub fn add(&mut self, text: &str) {
        let path = self.wanted[self.read].clone();
        self.read += 1;
        if INSTRUCTIONS.contains(&&*path) {
            return self.instructions += &format!("{text}\n");
        }
        // A script also names the source and the tests that it loads, so only its calls of other scripts count.
        if !gate_scripts::is_in_scripts(&path) {
            self.task_files += &format!("{text}\n");
        }
        self.want_scripts_in(text);
    }

    fn want_scripts_in(&mut self, text: &str) {
        for script in gate_scripts::paths_in(text).filter(|word| gate_scripts::is_in_scripts(word)) {
            if !self.wanted.iter().any(|known| known == script) {
                self.task_files += &format!("{script}\n");
                self.wanted.push(script.to_owned());
            }
        }
    }
}
