//! The PIN that makes this browser a reviewer for a while.

use api::{Error, NewPin, PinState};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::load::{Loaded, load};
use crate::parts::parts;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, Glyph, Icon};

parts! {
    settings: unlock(state: Loaded<PinState>) => view! { <PinForm state is_new=false /> };
}

#[derive(Clone, Copy)]
struct PinContext {
    state: Loaded<PinState>,
    subscribers: RwSignal<u32>,
}

/// Shares the PIN state. While a view uses it, each poll fetches it again, as unlocks and lockouts expire.
pub(crate) fn provide() {
    let (snapshot, subscribers) = (Snapshot::current(), RwSignal::new(0));
    let state = load(None, move || {
        if subscribers.get() > 0 {
            snapshot.track_polls();
        }
        server_fns::pin_state()
    });
    provide_context(PinContext { state, subscribers });
}

/// The page's one PIN state, so that unlocking in one form updates the others.
pub(crate) fn use_pin_state() -> Loaded<PinState> {
    let PinContext { state, subscribers } = expect_context();
    Effect::new(move || {
        subscribers.update(|count| *count += 1);
        on_cleanup(move || _ = subscribers.try_update(|count| *count -= 1));
    });
    state
}

/// Asks for the PIN under the workspace selector.
#[component]
pub(crate) fn LockedBar() -> impl IntoView {
    let state = use_pin_state();
    view! {
        <Show when=move || state.value.get().is_some_and(|pin| pin.unlocked_until.is_none())>
            <section class="locked-bar" aria-label="Protected workspace">
                <p class="standing">
                    <Icon glyph=Glyph::Lock />"This workspace is protected. Changes need the PIN."
                </p>
                {unlock(state)}
            </section>
        </Show>
    }
}

/// Asks for the PIN on a page that adds a workspace, if there is one and this browser is locked.
#[component]
pub(crate) fn UnlockToAdd() -> impl IntoView {
    let state = load(None, server_fns::pin_state);
    view! {
        <Show when=move || state.value.get().is_some_and(|pin| pin.is_set && pin.unlocked_until.is_none())>
            <section class="card stack" aria-label="Unlock">
                <p class="standing"><Icon glyph=Glyph::Lock />"Adding a workspace needs the PIN."</p>
                <PinForm state is_new=false />
            </section>
        </Show>
    }
}

/// Offers whichever applies: setting a first PIN, unlocking, or locking again.
#[component]
pub(crate) fn PinBox(state: Loaded<PinState>) -> impl IntoView {
    state.view(move |pin| {
        when(
            move || pin.with(|pin| (pin.is_set, pin.unlocked_until.is_some())),
            move |(is_set, is_unlocked)| match is_unlocked {
                true => view! { <Unlocked state pin /> },
                false => view! { <PinForm state is_new=!is_set /> },
            },
        )
    })
}

#[component]
fn Unlocked(state: Loaded<PinState>, pin: Memo<PinState>) -> impl IntoView {
    let (snapshot, command) = (Snapshot::current(), Command::new());
    let lock = move || command.send(server_fns::lock(), move |pin| state.value.set(Some(pin)));
    let minutes =
        move || ((pin.read().unlocked_until.unwrap_or(0) - snapshot.now.get()) / 60_000).clamp(1, 15);
    view! {
        <div class="actions">
            <p class="muted origin">{move || format!("Unlocked for about {} more min.", minutes())}</p>
            <Button command on_press=lock>
                <Icon glyph=Glyph::Lock /> "Lock"
            </Button>
            <CommandError command />
        </div>
    }
}

#[component]
pub(crate) fn PinForm(state: Loaded<PinState>, is_new: bool) -> impl IntoView {
    let (snapshot, command) = (use_context::<Snapshot>(), Command::new());
    let [pin, repeated] = [String::new(), String::new()].map(RwSignal::new);
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let (typed, again) = (std::mem::take(&mut *pin.write()), std::mem::take(&mut *repeated.write()));
        let done = move |new_state| state.value.set(Some(new_state));
        if !is_new {
            command.send(server_fns::unlock(typed), done);
        } else if typed == again {
            command.send(server_fns::set_pin(NewPin { new_pin: typed }), move |new_state| {
                snapshot.into_iter().for_each(|snapshot| snapshot.show_toast("The PIN is set.".to_owned()));
                done(new_state);
            });
        } else {
            command.error.set(Some(Error::bad_request("The two PINs differ. Type them again.")));
        }
    };
    let lockout = move || {
        let until =
            state.value.read().as_ref()?.locked_out_until.filter(|_| command.error.read().is_none())?;
        let seconds = ((until - snapshot?.now.get()) / 1000).max(1);
        Some(view! {
            <p class="caution">
                <Icon glyph=Glyph::Lock />{format!("Locked out for {seconds} more seconds.")}
            </p>
        })
    };
    let completion = if is_new { "new-password" } else { "current-password" };
    view! {
        <form class="actions pin" method="post" on:submit=send>
            <label class="field">
                {if is_new { "New PIN" } else { "PIN" }}
                <input type="password" autocomplete=completion required bind:value=pin />
            </label>
            {is_new.then(|| view! {
                <label class="field">
                    "Once more" <input type="password" autocomplete=completion required bind:value=repeated />
                </label>
            })}
            <Button command primary=true>{if is_new { "Set the PIN" } else { "Unlock" }}</Button>
            <CommandError command />
        </form>
        {lockout}
    }
}
