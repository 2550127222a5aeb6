//! The small parts that every panel is made of.

mod button;
mod icon;
mod state;

use domain::{Event, EventKind, Timestamp, text};
use leptos::prelude::*;

pub(crate) use button::{ActionButton, Button, Command, Refusal};
pub(crate) use icon::{Glyph, Icon};
pub(crate) use state::{GateMark, RiskBadge, StateBadge, TaskRow, state_class};

use crate::browser::{self, Hydrated};
use crate::live::Live;
use crate::load::each;
use crate::place::Place;

/// Shows the parts of a server's sentence that stand between backticks as code.
pub(crate) fn sentence(text: &str) -> AnyView {
    if text.matches('`').count() % 2 == 1 {
        return text.to_owned().into_any();
    }
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(part).collect_view().into_any()
}

/// Something went wrong, with what can be done about it.
#[component]
pub(crate) fn Notice(text: String, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    view! {
        <div class="notice" role="alert">
            <Icon glyph=Glyph::Warning />
            <p>{sentence(&text)}</p>
            {children.map(|children| children())}
        </div>
    }
}

#[component]
pub(crate) fn Empty(glyph: Glyph, title: &'static str, children: Children) -> impl IntoView {
    view! {
        <div class="empty">
            <Icon glyph />
            <h2>{title}</h2>
            <p>{children()}</p>
        </div>
    }
}

/// Output or a command, as text. It can scroll, so it takes focus.
#[component]
pub(crate) fn Output(text: String) -> impl IntoView {
    view! { <div class="output from-end" tabindex="0"><pre>{text}</pre></div> }
}

pub(crate) fn cautions(warnings: Vec<String>) -> impl IntoView {
    let caution = |text: String| {
        view! { <p class="caution"><Icon glyph=Glyph::Warning /><span>{sentence(&text)}</span></p> }
    };
    warnings.into_iter().map(caution).collect_view()
}

#[component]
pub(crate) fn Ago(#[prop(into)] at: Signal<Timestamp>) -> impl IntoView {
    let (now, is_hydrated) = (Live::here().now, Hydrated::signal());
    let relative = move || match (now.get() - at.get()).max(0) as usize / 1000 {
        0..10 => "just now".to_owned(),
        seconds @ 10..60 => format!("{seconds} s ago"),
        seconds @ 60..3600 => format!("{} min ago", seconds / 60),
        seconds @ 3600..86_400 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} ago", text::count(seconds / 86_400, "day")),
    };
    view! { <time title=move || is_hydrated.get().then(|| browser::exact_time(at.get()))>{relative}</time> }
}

/// The newest `most` events that are worth reading, newest first.
#[component]
pub(crate) fn History(
    events: Signal<Vec<Event>>,
    most: usize,
    #[prop(optional)] with_tasks: bool,
) -> impl IntoView {
    let place = Place::here();
    let shown = move || {
        events
            .get()
            .into_iter()
            .rev()
            .filter(|event| !matches!(event.kind, EventKind::Updated | EventKind::PlannerMessage))
            .take(most)
            .collect()
    };
    let line = move |event: Memo<Event>| {
        let Event { task_id, message, at, .. } = event.get();
        let link = |id: domain::TaskId| {
            view! {
                <a class="id" href=move || place.task_href(id) data-noscroll>{id.to_string()}</a>
            }
        };
        view! {
            <li><span>{task_id.filter(|_| with_tasks).map(link)} {sentence(&message)}</span><Ago at /></li>
        }
    };
    view! { <ol class="history" data-empty="Nothing yet.">{each(shown, |event: &Event| event.id, line)}</ol> }
}

/// A headed list, or nothing when there are no items.
pub(crate) fn bullets(heading: &str, items: Vec<String>) -> impl IntoView + use<> {
    let heading = heading.to_owned();
    (!items.is_empty()).then(|| {
        let items = items.into_iter().map(|item| view! { <li>{item}</li> }).collect_view();
        view! { <section><h3>{heading}</h3><ul class="bullets">{items}</ul></section> }
    })
}

/// A `select`, from pairs of value and label.
#[component]
pub(crate) fn Choice(
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_pick: Callback<String>,
) -> impl IntoView {
    let option = move |option: Memo<(String, String)>| {
        let is_picked = move || option.read().0 == *value.read();
        view! {
            <option value=option.get().0 selected=is_picked prop:selected=is_picked>
                {move || option.get().1}
            </option>
        }
    };
    view! {
        <select on:change=move |event| on_pick.run(event_target_value(&event))>
            {each(move || options.get(), |option: &(String, String)| option.0.clone(), option)}
        </select>
    }
}
