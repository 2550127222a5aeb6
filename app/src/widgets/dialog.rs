//! Modal dialogs, and the one that asks before an action that is hard to undo.

use leptos::html;
use leptos::prelude::*;

use super::button::{Button, CommandError};
use super::click_guard::ClickGuard;
use super::command::Command;
use crate::boxed::view;
use crate::browser;
use crate::control_flow::when;

/// Builds its content each time that it opens.
#[component]
pub(crate) fn Dialog(is_open: RwSignal<bool>, label: &'static str, children: ChildrenFn) -> impl IntoView {
    let open = move || {
        let (dialog, guard) = (NodeRef::<html::Dialog>::new(), ClickGuard::new());
        Effect::new(move || {
            if let Some(dialog) = dialog.get() {
                browser::restore_focus_on_cleanup();
                guard.hold();
                dialog.show_modal().ok();
            }
        });
        let children = children.clone();
        guard.over(move || view! {
            <dialog node_ref=dialog class="card stack" aria-label=label on:close=move |_| is_open.set(false)>
                {children()}
            </dialog>
        })
    };
    when(move || is_open.get(), move |is_open| is_open.then(&open))
}

/// The children say what will happen. The focus starts on the button that does nothing, so Enter is safe.
#[component]
pub(crate) fn Confirmation(
    is_open: RwSignal<bool>,
    label: &'static str,
    command: Command,
    #[prop(into)] on_confirm: Callback<()>,
    children: ChildrenFn,
) -> impl IntoView {
    let children = StoredValue::new(children);
    view! {
        <Dialog is_open label>
            {children.get_value()()}
            <div class="actions">
                <button type="button" class="button" autofocus on:click=move |_| is_open.set(false)>"Go back"</button>
                <Button command primary=true on_press=on_confirm>{label}</Button>
                <CommandError command />
            </div>
        </Dialog>
    }
}
