//! The message with which a waiting change will merge, which its reviewer can edit.

use api::TaskId;
use leptos::prelude::*;

use crate::boxed::view;
use crate::drafts::{Drafts, TextDraft};
use crate::widgets::DraftBox;

/// `subject` is as for the other drafts of a review.
pub(super) fn key(subject: &str) -> String {
    format!("commit message {subject}")
}

pub(super) fn edited(drafts: Drafts, task: TaskId) -> Option<String> {
    drafts.get(&key(&task.to_string()))
}

#[component]
pub(super) fn CommitMessage(draft: TextDraft) -> impl IntoView {
    view! {
        <section class="card stack" aria-label="Commit">
            <label class="field">"Commit message" <DraftBox draft rows=2 attr:class="mono" /></label>
            <p class="muted" hidden=move || draft.typed().is_none()>
                "Your version goes with your approval. "
                <button type="button" class="button" on:click=move |_| draft.discard()>"Undo my edit"</button>
            </p>
        </section>
    }
}
