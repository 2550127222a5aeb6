//! A run's checklist. The agent ticks it, but the diff settles the edits and only the gates complete `verify`.

use std::collections::BTreeMap;

use crate::{Error, Result, text};

const VERIFY: &str = "verify";
const HAND_IN: &str = "hand-in";
/// Starts the id of an item that came from the agent's own to-do list.
const OWN: &str = "plan";
const MOST_PER_KIND: usize = 50;
const LONGEST_NOTE: usize = 2000;

words! {
    pub enum ItemStatus {
        Pending = "pending",
        InProgress = "in_progress",
        Completed = "completed",
        Failed = "failed",
    }
}

record! {
    pub struct Item {
        pub id: String,
        pub description: String,
        pub status: ItemStatus,
        pub note: Option<String>,
        /// For an edit: the file that the diff must touch.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub path: Option<String>,
    }

    #[derive(Default)]
    pub struct Checklist {
        pub items: Vec<Item>,
        /// The agent ticked something, or sent a list of its own.
        pub is_used: bool,
    }
}

impl Item {
    fn is_open(&self) -> bool {
        matches!(self.status, ItemStatus::Pending | ItemStatus::InProgress)
    }

    fn is_the_agents_to_complete(&self) -> bool {
        self.id != VERIFY && self.id != HAND_IN
    }
}

impl std::fmt::Display for Item {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` ({}): {}", self.id, self.status, self.description)?;
        self.note.iter().try_for_each(|note| write!(f, " Note: {note}"))
    }
}

impl Checklist {
    /// For a run whose change goes to the gates.
    pub fn for_change(files: &[String], criteria: &[String]) -> Self {
        let mut list = Self::opening();
        for file in files.iter().take(MOST_PER_KIND) {
            list.add(&format!("edit-{}", slug(file)), &format!("Edit {file}")).path = Some(file.clone());
        }
        list.add_criteria(criteria);
        list.add(VERIFY, "Pass the gates");
        list.add("document", "Update the docs that the change outdates");
        list
    }

    /// For a run that ends in a plan, a report or a helper's result.
    pub fn for_answer(criteria: &[String]) -> Self {
        let mut list = Self::opening();
        list.add_criteria(criteria);
        list.add(HAND_IN, "Hand in the result");
        list
    }

    fn opening() -> Self {
        let mut list = Self::default();
        list.add("understand-request", "Understand the request");
        list.add("inspect-context", "Read the code that it concerns");
        list
    }

    fn add_criteria(&mut self, criteria: &[String]) {
        for (number, criterion) in (1..).zip(criteria) {
            self.add(&format!("accept-{number}"), criterion);
        }
    }

    /// New items go before the closing ones.
    fn add(&mut self, stem: &str, description: &str) -> &mut Item {
        let mut ids = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
        let id = ids.find(|id| self.items.iter().all(|item| item.id != *id)).unwrap_or_default();
        let closing = self.items.iter().position(|item| !item.is_the_agents_to_complete());
        let at = closing.filter(|_| stem.starts_with(OWN)).unwrap_or(self.items.len());
        let description = description.to_owned();
        self.items.insert(at, Item { id, description, status: ItemStatus::Pending, note: None, path: None });
        &mut self.items[at]
    }

    /// The agent's own word on one item.
    pub fn update(&mut self, id: &str, status: ItemStatus, note: Option<&str>) -> Result<()> {
        let Some(item) = self.items.iter_mut().find(|item| item.id == id) else {
            return Err(Error::not_found(format!(
                "The checklist has no `{id}`. `list_tasks` gives the ids."
            )));
        };
        if status == ItemStatus::Completed && !item.is_the_agents_to_complete() {
            return Err(Error::refused(format!(
                "Only the engine completes `{id}`, after you stop or when `run_gates` passes. Leave it open."
            )));
        }
        item.status = status;
        if let Some(note) = note.map(str::trim) {
            item.note = (!note.is_empty()).then(|| note[..note.floor_char_boundary(LONGEST_NOTE)].to_owned());
        }
        self.is_used = true;
        Ok(())
    }

    /// The agent sends its whole to-do list each time, so an entry that is gone from it was dropped.
    pub fn merge_plan(&mut self, entries: &[(String, ItemStatus)]) {
        let entries = entries.iter().take(MOST_PER_KIND);
        let entries: Vec<_> = entries.map(|(words, status)| (text::title(words), *status)).collect();
        let names = |item: &Item, words: &str| [&item.id, &item.description].contains(&&words.to_owned());
        self.items.retain(|item| {
            !item.id.starts_with(OWN) || !item.is_open() || entries.iter().any(|entry| names(item, &entry.0))
        });
        for (words, status) in &entries {
            let is_full = self.items.len() > 4 * MOST_PER_KIND;
            match self.items.iter_mut().find(|item| names(item, words)) {
                Some(item) if item.is_the_agents_to_complete() => item.status = *status,
                Some(_) => {}
                None if is_full => {}
                None => self.add(&format!("{OWN}-{}", slug(words)), words).status = *status,
            }
        }
        self.is_used |= !entries.is_empty();
    }

    /// What an agent that keeps the list has yet to tick.
    pub fn forgotten(&self) -> Vec<&Item> {
        let is_forgotten = |item: &&Item| self.is_used && item.is_open() && item.is_the_agents_to_complete();
        self.items.iter().filter(is_forgotten).collect()
    }

    pub fn unfinished(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.status != ItemStatus::Completed)
    }

    pub fn settle_edits(&mut self, changed: &[&str]) {
        for item in &mut self.items {
            let Some(path) = item.path.as_deref().map(std::path::Path::new) else { continue };
            if changed.iter().any(|file| std::path::Path::new(file).starts_with(path)) {
                item.status = ItemStatus::Completed;
            } else if item.status == ItemStatus::Completed {
                item.status = ItemStatus::Failed;
                item.note = Some("The agent ticked this, but the diff does not touch it.".to_owned());
            }
        }
    }

    /// What the gates, or the engine's check of a plan or report, made of the run.
    pub fn settle_check(&mut self, outcome: std::result::Result<(), &str>) {
        for item in self.items.iter_mut().filter(|item| !item.is_the_agents_to_complete()) {
            item.status = if outcome.is_ok() { ItemStatus::Completed } else { ItemStatus::Failed };
            item.note = outcome.err().map(str::to_owned);
        }
    }

    pub fn counts(&self) -> BTreeMap<ItemStatus, usize> {
        let count = |status| self.items.iter().filter(|item| item.status == status).count();
        ItemStatus::ALL.iter().map(|&status| (status, count(status))).collect()
    }
}

fn slug(words: &str) -> String {
    let words = words.to_lowercase();
    let parts: Vec<_> = words.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    parts.join("-").chars().take(80).collect()
}

#[cfg(test)]
mod tests {
    use super::ItemStatus::*;
    use super::*;

    fn list() -> Checklist {
        Checklist::for_change(&["a/b.rs".into(), "a-b.rs".into()], &["It is fast".into()])
    }

    fn states(list: &Checklist) -> Vec<(&str, ItemStatus)> {
        list.items.iter().map(|item| (&*item.id, item.status)).collect()
    }

    #[test]
    fn files_with_the_same_slug_get_ids_of_their_own() {
        let ids: Vec<_> = list().items.into_iter().map(|item| item.id).collect();
        assert_eq!(
            ids.join(" "),
            "understand-request inspect-context edit-a-b-rs edit-a-b-rs-2 accept-1 verify document"
        );
    }

    #[test]
    fn the_diff_and_the_gates_outrank_the_agent() {
        let mut list = list();
        assert!(list.update("verify", Completed, None).is_err());
        list.merge_plan(&[("Pass the gates".into(), Completed)]);
        list.update("edit-a-b-rs", Completed, None).unwrap();
        list.settle_edits(&["a-b.rs"]);
        assert_eq!(
            states(&list)[2..6],
            [
                ("edit-a-b-rs", Failed),
                ("edit-a-b-rs-2", Completed),
                ("accept-1", Pending),
                ("verify", Pending)
            ]
        );
    }

    #[test]
    fn the_agents_own_list_merges_in_and_what_it_drops_goes() {
        let mut list = list();
        assert!(list.forgotten().is_empty());
        list.merge_plan(&[("Try A".into(), InProgress), ("Try B".into(), Pending)]);
        list.merge_plan(&[("Try A".into(), Completed), ("It is fast".into(), Completed)]);
        assert_eq!(
            states(&list)[4..],
            [("accept-1", Completed), ("plan-try-a", Completed), ("verify", Pending), ("document", Pending)]
        );
        assert_eq!(list.forgotten().len(), 5);
    }
}
