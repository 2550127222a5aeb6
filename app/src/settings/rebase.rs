//! Carries the unsaved edits of a form over to a newer version of the file.

use serde::{Deserialize, Serialize};

use super::form::{Form, Row, Texts};

/// A form, and the version of the file that it was edited from. A row has the same id in both.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Edits {
    pub base: Form,
    pub form: Form,
}

impl Edits {
    /// Where the file has changed a field that was edited too, the file wins. Returns a sentence for each such edit.
    pub fn rebase(&mut self, mut new: Form) -> Vec<String> {
        let Self { base, form } = self;
        let mut lost = merge("", &base.texts, &mut form.texts, &new.texts);
        lost.extend(merge_rows(&base.gates, &mut form.gates, &mut new.gates));
        lost.extend(merge_rows(&base.agents, &mut form.agents, &mut new.agents));
        *base = new;
        lost
    }
}

fn merge(prefix: &str, base: &Texts, ours: &mut Texts, new: &Texts) -> Vec<String> {
    let mut lost = Vec::new();
    for (key, text) in new {
        let before = base.get(key).cloned().unwrap_or_default();
        // A row that was added in the form has only the fields that were typed in.
        ours.entry(key.clone()).or_default();
        if *text != before {
            let typed = ours.insert(key.clone(), text.clone()).unwrap_or_default();
            if typed != before && typed.trim() != text.trim() {
                lost.push(format!(
                    "The file has changed {prefix}{key} too, and that is shown now. You had typed: {typed}"
                ));
            }
        }
    }
    lost
}

/// Rows are matched by name, and `new` gets the ids of its matches. An edited row stays even if the file lost it.
fn merge_rows(base: &[Row], ours: &mut Vec<Row>, new: &mut [Row]) -> Vec<String> {
    let mut next_id = base.iter().chain(&*ours).map(|row| row.id + 1).max().unwrap_or(0);
    let (mut merged, mut lost) = (Vec::new(), Vec::new());
    for row in new {
        let Some(before) = base.iter().find(|known| known.text("name") == row.text("name")) else {
            (row.id, next_id) = (next_id, next_id + 1);
            merged.push(row.clone());
            continue;
        };
        row.id = before.id;
        for mut edited in ours.extract_if(.., |edited| edited.id == before.id) {
            lost.extend(merge(
                &format!("{}'s ", row.text("name")),
                &before.texts,
                &mut edited.texts,
                &row.texts,
            ));
            merged.push(edited);
        }
    }
    merged.extend(ours.drain(..).filter(|row| !base.contains(row)));
    *ours = merged;
    lost
}
