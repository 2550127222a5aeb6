//! The PIN that makes this browser a reviewer for a while.

use domain::Error;
use domain::api::{NewPin, PinState};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::api;
use crate::live::Live;
use crate::load::{Loaded, load, when};
use crate::widgets::{Button, Command, Glyph, Icon, Refusal};

#[derive(Clone, Copy)]
struct Shared {
    state: Loaded<PinState>,
    followers: RwSignal<u32>,
}

/// While any view follows it, it is asked for again with each poll, since an unlock and a lockout both run out.
pub(crate) fn provide() {
    let (live, followers) = (Live::here(), RwSignal::new(0));
    let state = load(None, move || {
        if followers.get() > 0 {
            live.follow_polls();
        }
        api::pin_state()
    });
    provide_context(Shared { state, followers });
}

/// One state for the page, so that unlocking in one place shows in all.
pub(crate) fn follow() -> Loaded<PinState> {
    let Shared { state, followers } = expect_context();
    Effect::new(move || {
        followers.update(|count| *count += 1);
        on_cleanup(move || _ = followers.try_update(|count| *count -= 1));
    });
    state
}

/// Asks for the PIN under the workspace selector.
#[component]
pub(crate) fn LockedBar() -> impl IntoView {
    let state = follow();
    view! {
        <Show when=move || state.value.get().is_some_and(|pin| pin.unlocked_until.is_none())>
            <section class="locked-bar" aria-label="Protected workspace">
                <p class="standing">
                    <Icon glyph=Glyph::Lock />"This workspace is protected. Changes need the PIN."
                </p>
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
                true => view! { <Unlocked state pin /> }.into_any(),
                false => view! { <PinForm state is_new=!is_set /> }.into_any(),
            },
        )
    })
}

#[component]
fn Unlocked(state: Loaded<PinState>, pin: Memo<PinState>) -> impl IntoView {
    let (live, command) = (Live::here(), Command::new());
    let minutes = move || ((pin.read().unlocked_until.unwrap_or(0) - live.now.get()) / 60_000).clamp(1, 15);
    view! {
        <div class="actions">
            <p class="muted origin">{move || format!("Unlocked for about {} more min.", minutes())}</p>
            <Button command on_press=move || command.send(api::lock(), move |pin| state.value.set(Some(pin)))>
                <Icon glyph=Glyph::Lock /> "Lock"
            </Button>
            <Refusal command />
        </div>
    }
}

#[component]
pub(crate) fn PinForm(state: Loaded<PinState>, is_new: bool) -> impl IntoView {
    let (live, command) = (use_context::<Live>(), Command::new());
    let [pin, repeated] = [String::new(), String::new()].map(RwSignal::new);
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let (typed, again) = (std::mem::take(&mut *pin.write()), std::mem::take(&mut *repeated.write()));
        let done = move |now| state.value.set(Some(now));
        if !is_new {
            command.send(api::unlock(typed), done);
        } else if typed == again {
            command.send(api::set_pin(NewPin { new_pin: typed }), move |now| {
                live.into_iter().for_each(|live| live.announce("The PIN is set.".to_owned()));
                done(now);
            });
        } else {
            command.error.set(Some(Error::bad_request("The two PINs differ. Type them again.")));
        }
    };
    let lockout = move || {
        let until =
            state.value.read().as_ref()?.locked_out_until.filter(|_| command.error.read().is_none())?;
        let seconds = ((until - live?.now.get()) / 1000).max(1);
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
            <Refusal command />
        </form>
        {lockout}
    }
}
