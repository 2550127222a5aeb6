//! Keeps a click that was meant for one thing from acting on the thing that has just taken its place.

use gloo_timers::callback::Timeout;
use leptos::context::Provider;
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::Data;

/// Longer than a slow double click, and shorter than it takes to read what has appeared.
const HOLD_MS: u32 = 1_000;

/// While it holds, the buttons in its part of the page ignore the pointer. Keys act on what has the focus, which
/// cannot be swapped, so they still work.
#[derive(Clone, Copy)]
pub(crate) struct ClickGuard {
    holds: RwSignal<u32>,
}

impl ClickGuard {
    pub fn new() -> Self {
        Self { holds: RwSignal::new(0) }
    }

    /// Guards the buttons of `content`. A plain `provide_context` would also reach the view that later replaces it.
    pub fn over(self, content: impl FnOnce() -> AnyView + Send + 'static) -> AnyView {
        view! { <Provider value=self>{content()}</Provider> }
    }

    pub fn current() -> Option<Self> {
        use_context()
    }

    pub fn is_holding(self) -> bool {
        self.holds.get() > 0
    }

    pub fn hold(self) {
        *self.holds.write() += 1;
        Timeout::new(HOLD_MS, move || _ = self.holds.try_update(|holds| *holds -= 1)).forget();
    }

    /// `shown` gives whatever decides what the buttons act on, and where they are.
    pub fn hold_on_change<T: Data>(self, shown: impl Fn() -> T + Send + Sync + 'static) {
        let shown = Memo::new(move |_| shown());
        Effect::watch(move || shown.with(|_| ()), move |(), _, _| self.hold(), false);
    }
}
