//! The numbers of added and removed lines.

use leptos::prelude::*;

use crate::boxed::view;

#[component]
pub(super) fn Counts(added: u64, removed: u64) -> impl IntoView {
    view! {
        <span class="counts">
            <span class="added">{format!("+{added}")}</span>
            <span class="removed">{format!("−{removed}")}</span>
        </span>
    }
}
