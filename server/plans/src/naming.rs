//! Ids for tasks that have none. They come from the title, so a task keeps its id when others are added.

use std::collections::{HashMap, HashSet};

const MAX_ID_LENGTH: usize = 60;

#[derive(Default)]
pub(crate) struct StepIds {
    taken: HashSet<String>,
    /// How often each title has been seen.
    counts: HashMap<String, usize>,
}

impl StepIds {
    /// False if another task has this id.
    pub(crate) fn claim(&mut self, id: &str) -> bool {
        self.taken.insert(id.to_owned())
    }

    /// `Write tests` gives `write-tests`, and the next time `write-tests-2`.
    pub(crate) fn make_from(&mut self, title: &str) -> String {
        let title = title.to_lowercase();
        let words: Vec<_> =
            title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let stem: String = words.join("-").chars().take(MAX_ID_LENGTH).collect();
        let stem = if stem.is_empty() { "task" } else { stem.trim_end_matches('-') };
        let count = self.counts.entry(stem.to_owned()).or_default();
        loop {
            *count += 1;
            let id = if *count == 1 { stem.to_owned() } else { format!("{stem}-{count}") };
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}
