//! Resolves the names by which task files refer to each other.

use std::collections::HashMap;

/// Maps a task's id, its file's name and its number to its id. A name that fits two tasks maps to `None`.
pub(super) struct Names(HashMap<String, Option<String>>);

impl Names {
    /// Each task is given as its file's name without `.md`, and its id.
    pub fn new<'a>(tasks: impl Iterator<Item = (&'a str, &'a String)> + Clone) -> Self {
        let mut names = HashMap::<_, Option<String>>::new();
        for (stem, id) in tasks.clone() {
            let number = task_number(stem).map(|parts| dotted(&parts));
            for name in [bare(id), bare(stem)].into_iter().chain(number) {
                let known = names.entry(name).or_insert_with(|| Some(id.clone()));
                known.take_if(|known| known != id);
            }
        }
        names.extend(tasks.map(|(_, id)| (id.clone(), Some(id.clone()))));
        Self(names)
    }

    pub fn resolve(&self, reference: String) -> String {
        let bare = bare(&reference);
        let parts: Result<Vec<usize>, _> = bare.split('.').map(str::parse).collect();
        let number = dotted(&parts.unwrap_or_default());
        let spellings = [&reference, &bare, &number].into_iter().filter(|name| !name.is_empty());
        let id = spellings.filter_map(|name| self.0.get(name)).flatten().next().cloned();
        id.unwrap_or(reference)
    }
}

pub(super) fn leading_number(text: &str) -> Option<usize> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// A name without its optional prefix and extension: `task-01-api.md` and `01-api` are the same.
fn bare(name: &str) -> String {
    let name = name.to_lowercase();
    name.trim_start_matches("./")
        .trim_start_matches("task")
        .trim_start_matches(['-', ' '])
        .trim_end_matches(".md")
        .to_owned()
}

/// The parts of the number in `task-01-api`, `task-1.2 - Loans` or `back-1.2 - Loans`.
pub(super) fn task_number(name: &str) -> Option<Vec<usize>> {
    let bare = bare(name);
    let with_own_prefix = bare.split_once(" - ").and_then(|(id, _)| id.rsplit_once('-'));
    let number =
        with_own_prefix.filter(|_| leading_number(&bare).is_none()).map_or(&*bare, |(_, number)| number);
    let number = number.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let parts: Vec<_> = number.split('.').map_while(|part| part.parse().ok()).collect();
    (!parts.is_empty()).then_some(parts)
}

fn dotted(parts: &[usize]) -> String {
    parts.iter().map(usize::to_string).collect::<Vec<_>>().join(".")
}
