//! Buttons that show that they are busy, cannot be sent twice, and show a refusal beside themselves.

use domain::Error;
use domain::api::Action;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Notice;
use crate::api::{self, Answer, Pending};
use crate::browser::Hydrated;
use crate::live::Live;
use crate::place::Place;

/// One request at a time, for a button or a group of them.
#[derive(Clone, Copy)]
pub(crate) struct Command {
    is_busy: RwSignal<bool>,
    pub error: RwSignal<Option<Error>>,
    live: Option<Live>,
}

impl Command {
    pub fn new() -> Self {
        Self { is_busy: RwSignal::new(false), error: RwSignal::new(None), live: use_context() }
    }

    pub fn is_busy(self) -> bool {
        self.is_busy.try_get_untracked() == Some(true)
    }

    /// Stays busy until the snapshot shows the result. `then` runs only if the button is still on the page.
    pub fn send<T: 'static>(
        self,
        request: impl Future<Output = Answer<T>> + 'static,
        then: impl FnOnce(T) + 'static,
    ) {
        self.follow(api::pending(request, then));
    }

    fn follow(self, request: Pending) {
        if self.is_busy.get_untracked() {
            return;
        }
        self.is_busy.set(true);
        self.error.set(None);
        spawn_local(async move {
            let answer = request.await;
            if !self.is_busy.is_disposed() {
                self.error.set(answer.map(|then| then()).err().map(|refused| refused.0));
            }
            if let Some(live) = self.live {
                live.refresh().await;
            }
            self.is_busy.try_set(false);
        });
    }

    pub fn act(self, place: Place, action: Action, then: impl FnOnce() + 'static) {
        self.send(api::act(place.workspace(), action), move |outcome| {
            self.live.into_iter().for_each(|live| live.announce(outcome.message.clone()));
            then();
        });
    }
}

/// Without `on_press`, it submits its form. It is never `disabled`, since that would drop the keyboard's focus.
#[component]
pub(crate) fn Button(
    command: Command,
    #[prop(optional)] primary: bool,
    #[prop(optional, into)] off: Signal<bool>,
    #[prop(optional, into)] on_press: Option<Callback<()>>,
    children: Children,
) -> impl IntoView {
    let is_hydrated = Hydrated::signal();
    let is_off = move || off.get() || command.is_busy.get() || !is_hydrated.get();
    let press = move |event: leptos::ev::MouseEvent| match on_press {
        _ if is_off() => event.prevent_default(),
        Some(on_press) => on_press.run(()),
        None => {}
    };
    view! {
        <button
            type=if on_press.is_some() { "button" } else { "submit" }
            class=if primary { "button primary" } else { "button" }
            // Before the wasm arrives, a form must not be sent the browser's own way.
            disabled=move || !is_hydrated.get()
            aria-disabled=move || is_off().to_string()
            aria-busy=move || command.is_busy.get().to_string()
            on:click=press
        >
            {children()}
        </button>
    }
}

#[component]
pub(crate) fn Refusal(command: Command) -> impl IntoView {
    move || command.error.get().map(|error| view! { <Notice text=error.detail /> })
}

#[component]
pub(crate) fn ActionButton(
    #[prop(into)] action: Signal<Action>,
    label: &'static str,
    #[prop(optional)] primary: bool,
) -> impl IntoView {
    let (command, place) = (Command::new(), Place::here());
    view! {
        <Button command primary on_press=move || command.act(place, action.get_untracked(), || ())>
            {label}
        </Button>
        <Refusal command />
    }
}
