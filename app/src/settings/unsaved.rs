//! The form's unsaved edits, which are kept as a draft and follow the file as it changes.

use leptos::prelude::*;

use super::form::Form;
use super::rebase::Edits;
use crate::drafts::TextDraft;
use crate::server_fns::{ApiResult, Settings};
use crate::widgets::Command;

#[derive(Clone, Copy)]
pub(super) struct Unsaved {
    pub form: RwSignal<Form>,
    base: RwSignal<Form>,
    /// The edits that gave way to the file's, as a JSON list.
    lost: TextDraft,
    draft: TextDraft,
}

impl Unsaved {
    pub fn over(saved: Memo<Form>) -> Self {
        let draft = TextDraft::new("settings");
        let Edits { base, form } = untrack(|| {
            serde_json::from_slice(draft.get().as_bytes())
                .unwrap_or_else(|_| Edits { base: saved.get(), form: saved.get() })
        });
        let unsaved = Self {
            form: RwSignal::new(form),
            base: RwSignal::new(base),
            lost: TextDraft::new("settings that gave way"),
            draft,
        };
        unsaved.rebase(saved.get_untracked());
        Effect::watch(move || saved.get(), move |new, _, _| unsaved.rebase(new.clone()), false);
        Effect::new(move || match unsaved.edits() {
            edits if edits.form == edits.base => draft.discard(),
            edits => draft.set(serde_json::to_string(&edits).unwrap_or_default()),
        });
        unsaved
    }

    pub fn lost(self) -> Vec<String> {
        serde_json::from_slice(self.lost.get().as_bytes()).unwrap_or_default()
    }

    fn edits(self) -> Edits {
        Edits { base: self.base.get(), form: self.form.get() }
    }

    fn rebase(self, new: Form) {
        let mut edits = untrack(|| self.edits());
        let lost = edits.rebase(new);
        if !lost.is_empty() {
            self.lost.set(serde_json::json!([untrack(|| self.lost()), lost].concat()).to_string());
        }
        self.base.set(edits.base);
        self.form.set(edits.form);
    }

    /// Sends the edits with `request`. What is typed while that is under way stays unsaved.
    pub fn save(
        self,
        command: Command,
        request: impl Future<Output = ApiResult<Settings>> + 'static,
        then: impl FnOnce(Settings) + 'static,
    ) {
        let sent = self.form.get_untracked();
        command.send(self.draft.drop_after(request), move |file| {
            self.base.set(sent);
            self.lost.discard();
            self.rebase(Form::of(&file.config));
            then(file);
        });
    }

    pub fn discard(self) {
        self.form.set(self.base.get_untracked());
        self.lost.discard();
    }
}
