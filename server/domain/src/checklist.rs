//! A run's checklist. The agent ticks it, but the diff decides whether an edit was made, and only the gates complete `verify`.

use std::collections::BTreeMap;

use api::checklist::{Checklist, Item, ItemStatus};
use api::{Error, Result, text};

const VERIFY: &str = "verify";
const HAND_IN: &str = "hand-in";
/// Starts the id of an item that came from the agent's own to-do list.
const OWN_ITEM_PREFIX: &str = "plan";
const MAX_PER_KIND: usize = 50;
const MAX_NOTE_LENGTH: usize = 2000;

fn is_open(item: &Item) -> bool {
    matches!(item.status, ItemStatus::Pending | ItemStatus::InProgress)
}

fn agent_may_complete(item: &Item) -> bool {
    item.id != VERIFY && item.id != HAND_IN
}

/// For a run whose change goes to the gates.
pub fn for_change(files: &[String], criteria: &[String]) -> Checklist {
    let mut list = opening();
    for file in files.iter().take(MAX_PER_KIND) {
        add(&mut list, &format!("edit-{}", slug(file)), &format!("Edit {file}")).path = Some(file.clone());
    }
    add_criteria(&mut list, criteria);
    add(&mut list, VERIFY, "Pass the gates");
    add(&mut list, "document", "Update the docs that the change outdates");
    list
}

/// For a run that ends in a plan, a report or a helper's result.
pub fn for_answer(criteria: &[String]) -> Checklist {
    let mut list = opening();
    add_criteria(&mut list, criteria);
    add(&mut list, HAND_IN, "Hand in the result");
    list
}

fn opening() -> Checklist {
    let mut list = Checklist::default();
    add(&mut list, "understand-request", "Understand the request");
    add(&mut list, "inspect-context", "Read the code that it concerns");
    list
}

fn add_criteria(list: &mut Checklist, criteria: &[String]) {
    for (number, criterion) in (1..).zip(criteria) {
        add(list, &format!("accept-{number}"), criterion);
    }
}

/// New items go before the closing ones.
fn add<'a>(list: &'a mut Checklist, stem: &str, description: &str) -> &'a mut Item {
    let mut ids = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
    let id = ids.find(|id| list.items.iter().all(|item| item.id != *id)).unwrap_or_default();
    let closing = list.items.iter().position(|item| !agent_may_complete(item));
    let at = closing.filter(|_| stem.starts_with(OWN_ITEM_PREFIX)).unwrap_or(list.items.len());
    let description = description.to_owned();
    list.items.insert(at, Item { id, description, status: ItemStatus::Pending, note: None, path: None });
    &mut list.items[at]
}

/// Sets one item's status as the agent asks.
pub fn update(list: &mut Checklist, id: &str, status: ItemStatus, note: Option<&str>) -> Result<()> {
    let Some(item) = list.items.iter_mut().find(|item| item.id == id) else {
        return Err(Error::not_found(format!("The checklist has no `{id}`. `list_tasks` gives the ids.")));
    };
    if status == ItemStatus::Completed && !agent_may_complete(item) {
        return Err(Error::refused(format!(
            "Only the engine completes `{id}`, after you stop or when `run_gates` passes. Leave it open."
        )));
    }
    item.status = status;
    if let Some(note) = note.map(str::trim) {
        item.note = (!note.is_empty()).then(|| note[..note.floor_char_boundary(MAX_NOTE_LENGTH)].to_owned());
    }
    list.is_used = true;
    Ok(())
}

/// The agent sends its whole to-do list each time, so an entry that is gone from it was dropped.
pub fn merge_plan(list: &mut Checklist, entries: &[(String, ItemStatus)]) {
    let entries = entries.iter().take(MAX_PER_KIND);
    let entries: Vec<_> = entries.map(|(words, status)| (text::title(words), *status)).collect();
    let names = |item: &Item, words: &str| [&item.id, &item.description].contains(&&words.to_owned());
    list.items.retain(|item| {
        !item.id.starts_with(OWN_ITEM_PREFIX)
            || !is_open(item)
            || entries.iter().any(|entry| names(item, &entry.0))
    });
    for (words, status) in &entries {
        let is_full = list.items.len() > 4 * MAX_PER_KIND;
        match list.items.iter_mut().find(|item| names(item, words)) {
            Some(item) if agent_may_complete(item) => item.status = *status,
            Some(_) => {}
            None if is_full => {}
            None => add(list, &format!("{OWN_ITEM_PREFIX}-{}", slug(words)), words).status = *status,
        }
    }
    list.is_used |= !entries.is_empty();
}

/// The items that the agent has yet to tick. Empty if it does not use the list at all.
pub fn forgotten(list: &Checklist) -> Vec<&Item> {
    let is_forgotten = |item: &&Item| list.is_used && is_open(item) && agent_may_complete(item);
    list.items.iter().filter(is_forgotten).collect()
}

pub fn record_changed_files(list: &mut Checklist, changed: &[&str]) {
    for item in &mut list.items {
        let Some(path) = item.path.as_deref().map(std::path::Path::new) else { continue };
        if changed.iter().any(|file| std::path::Path::new(file).starts_with(path)) {
            item.status = ItemStatus::Completed;
        } else if item.status == ItemStatus::Completed {
            item.status = ItemStatus::Failed;
            item.note = Some("The agent ticked this, but the diff does not touch it.".to_owned());
        }
    }
}

/// Records the result of the gates, or of the engine's check of a plan or report.
pub fn record_check(list: &mut Checklist, outcome: std::result::Result<(), &str>) {
    for item in list.items.iter_mut().filter(|item| !agent_may_complete(item)) {
        item.status = if outcome.is_ok() { ItemStatus::Completed } else { ItemStatus::Failed };
        item.note = outcome.err().map(str::to_owned);
    }
}

pub fn counts(list: &Checklist) -> BTreeMap<ItemStatus, usize> {
    let count = |status| list.items.iter().filter(|item| item.status == status).count();
    ItemStatus::ALL.iter().map(|&status| (status, count(status))).collect()
}

fn slug(words: &str) -> String {
    let words = words.to_lowercase();
    let parts: Vec<_> = words.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    parts.join("-").chars().take(80).collect()
}

#[cfg(test)]
mod tests {
    use api::checklist::ItemStatus::*;

    use super::*;

    fn list() -> Checklist {
        for_change(&["a/b.rs".into(), "a-b.rs".into()], &["It is fast".into()])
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
        assert!(update(&mut list, "verify", Completed, None).is_err());
        merge_plan(&mut list, &[("Pass the gates".into(), Completed)]);
        update(&mut list, "edit-a-b-rs", Completed, None).unwrap();
        record_changed_files(&mut list, &["a-b.rs"]);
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
        assert!(forgotten(&list).is_empty());
        merge_plan(&mut list, &[("Try A".into(), InProgress), ("Try B".into(), Pending)]);
        merge_plan(&mut list, &[("Try A".into(), Completed), ("It is fast".into(), Completed)]);
        assert_eq!(
            states(&list)[4..],
            [("accept-1", Completed), ("plan-try-a", Completed), ("verify", Pending), ("document", Pending)]
        );
        assert_eq!(forgotten(&list).len(), 5);
    }
}
