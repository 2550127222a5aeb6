//! Who gives verdicts in this browser: their name, and whether it is unlocked for them.

use api::{Error, PinState};
use leptos::prelude::*;

use crate::boxed::view;
use crate::browser;
use crate::control_flow::when;
use crate::drafts::TextDraft;
use crate::load::Loaded;
use crate::pin::{self, PinBox};
use crate::snapshot::Snapshot;
use crate::widgets::{Command, DraftBox};

#[derive(Clone, Copy)]
pub(super) struct Reviewer {
    name: TextDraft,
    pin: Loaded<PinState>,
    in_browser: Memo<bool>,
    pub is_unlocked: Memo<bool>,
}

impl Reviewer {
    pub fn new() -> Self {
        let (snapshot, pin, stored) =
            (Snapshot::current(), pin::use_pin_state(), RwSignal::new(String::new()));
        Effect::new(move || stored.set(browser::read_stored(browser::PERSON_NAME).unwrap_or_default()));
        let name = TextDraft::over("name", stored);
        let in_browser = Memo::new(move |_| snapshot.project.read().review_in_browser);
        let is_unlocked = Memo::new(move |_| {
            in_browser.get() && pin.value.get().is_some_and(|it| it.unlocked_until.is_some())
        });
        Self { name, pin, in_browser, is_unlocked }
    }

    pub fn name_field(self) -> AnyView {
        view! { <label class="field">"Your name" <DraftBox draft=self.name attr:autocomplete="name" /></label> }
    }

    /// The name to send. Without one, `command` shows why nothing is sent.
    pub fn name_for(self, command: Command) -> Option<String> {
        let name = self.name.get();
        if name.trim().is_empty() {
            command
                .error
                .set(Some(Error::bad_request("A verdict is recorded under a name. Type yours first.")));
            return None;
        }
        browser::store(browser::PERSON_NAME, &name);
        Some(name)
    }

    /// What it takes to give a verdict here, with the form for the PIN.
    pub fn unlock(self) -> AnyView {
        let Self { pin: state, in_browser, is_unlocked, .. } = self;
        let explanation = move || match (in_browser.get(), state.value.get().is_none_or(|pin| pin.is_set)) {
            (false, _) => "This workspace takes verdicts only from the command line.",
            (true, true) => "Unlock with the PIN to give a verdict here, or use the command line.",
            (true, false) => "Set a PIN to give verdicts here, or use the command line.",
        };
        view! {
            <p class="muted" hidden=is_unlocked>{explanation}</p>
            {when(move || in_browser.get(), move |in_browser| in_browser.then(|| view! { <PinBox state /> }))}
        }
    }
}
