//! One task in full, beside the list or the map.

mod actions;
mod forms;
mod log;
mod runs;
mod stepper;

use domain::api::{TaskDetail, TaskLink};
use domain::{Escalation, Failure, State, Task, TaskId};
use leptos::prelude::*;
use serde_json::Value;

pub(crate) use actions::action_label;
pub(crate) use forms::BreakdownForm;
pub(crate) use runs::Gates;

use self::actions::Actions;
use self::runs::Runs;
use self::stepper::Stepper;
use crate::frame::Preloaded;
use crate::live::Live;
use crate::load::{Loaded, each, load, when};
use crate::now::DecisionForm;
use crate::place::Place;
use crate::widgets::{Glyph, History, Icon, Output, RiskBadge, StateBadge, bullets, sentence};
use crate::{api, browser};

/// Follows the task for as long as the calling view lives.
pub(crate) fn follow(id: TaskId) -> Loaded<TaskDetail> {
    let (live, place) = (Live::here(), Place::here());
    load(Preloaded::task(id), move || {
        live.follow_events();
        api::task(place.workspace(), id)
    })
}

#[component]
pub(crate) fn TaskPanel(id: TaskId) -> impl IntoView {
    let place = Place::here();
    // Focus moves in on opening, and back to what opened it on closing.
    Effect::new(move || {
        let opener = StoredValue::new_local(document().active_element());
        browser::focus("task-detail");
        on_cleanup(move || opener.try_get_value().flatten().into_iter().for_each(browser::give_back_focus));
    });
    view! {
        <aside id="task-detail" class="detail stack" aria-label=format!("Task {id}") tabindex="-1">
            <div class="section-head">
                <span class="id">{id.to_string()}</span>
                <a class="quiet" href=move || place.with([("task", None)]) aria-label="Close the task" data-noscroll>
                    <Icon glyph=Glyph::Cross />
                </a>
            </div>
            {follow(id).view(|detail| view! { <Detail detail /> })}
        </aside>
    }
}

#[component]
fn Detail(detail: Memo<TaskDetail>) -> impl IntoView {
    let task = Memo::new(move |_| detail.read().task.clone());
    let open = move || {
        detail.read().escalations.iter().filter(|asked| asked.resolution.is_none()).cloned().collect()
    };
    let question = |escalation: Memo<Escalation>| {
        let escalation = escalation.get();
        let (title, text) = (escalation.title.clone(), sentence(&escalation.detail));
        view! { <section class="callout is-escalated stack"><h3>{title}</h3><p>{text}</p><DecisionForm escalation /></section> }
    };
    // An escalation shows the failure itself.
    let failure = move || task.with(|task| task.failure.clone().filter(|_| task.state != State::Escalated));
    let objective =
        move || task.with(|task| (task.spec.objective != task.title).then(|| task.spec.objective.clone()));
    view! {
        <h2 class="headline">{move || task.read().title.clone()}</h2>
        <Standing task />
        {when(move || detail.with(stepper::Progress::of), |progress| progress.map(|progress| view! { <Stepper progress /> }))}
        {each(open, |escalation| escalation.id, question)}
        {when(failure, |failure| failure.map(last_failure))}
        <Actions detail />
        {when(objective, |text| text.map(|text| view! { <section><h3>"Objective"</h3><p class="prose">{text}</p></section> }))}
        {when(move || task.read().spec.acceptance_criteria.clone(), |criteria| bullets("Acceptance criteria", criteria))}
        {when(move || task.read().paths.clone(), |paths| bullets("May change only", paths))}
        {when(move || task.read().risk_reasons.clone(), |reasons| bullets("Why this risk", reasons))}
        {when(move || task.read().feedback.clone(), |said| bullets("Told to the agent", said))}
        {when(move || detail.read().prerequisites.clone(), |tasks| links("Prerequisites", tasks))}
        {when(move || detail.read().steps.clone(), |tasks| links("Steps", tasks))}
        {when(move || detail.read().plan.clone(), |notes| notes.into_iter().flatten().map(plan_note).collect_view())}
        <Runs detail />
        <section><h3>"History"</h3><History events=Signal::derive(move || detail.read().events.clone()) most=50 /></section>
    }
}

#[component]
pub(crate) fn Standing(task: Memo<Task>) -> impl IntoView {
    let place = Place::here();
    let parent = move |id: TaskId| view! { <a class="muted" href=move || place.task_href(id)>"Step of " {id.to_string()}</a> };
    when(
        move || {
            task.with(|task| {
                (task.state, task.waiting_on.map(|_| task.standing()), task.risk, task.parent_id)
            })
        },
        move |(state, waiting, risk, parent_id)| {
            view! {
                <p class="standing">
                    <StateBadge state />
                    {waiting.map(|waiting| view! { <span class="muted">{waiting}</span> })}
                    {risk.map(|risk| view! { <RiskBadge risk /> })}
                    {parent_id.map(parent)}
                </p>
            }
        },
    )
}

fn last_failure(failure: Failure) -> impl IntoView {
    view! {
        <section class="callout is-failed stack">
            <h3>"Last failure"</h3>
            <p>{sentence(&failure.detail)}</p>
            {failure.evidence.map(|text| view! { <Output text /> })}
        </section>
    }
}

fn links(heading: &'static str, tasks: Vec<TaskLink>) -> impl IntoView {
    let place = Place::here();
    let row = move |TaskLink { id, title, state }| {
        view! {
            <li>
                <a class="task-row" href=move || place.task_href(id) data-noscroll>
                    <span class="id">{id.to_string()}</span><span class="title">{title}</span><StateBadge state />
                </a>
            </li>
        }
    };
    (!tasks.is_empty()).then(|| {
        view! { <section><h3>{heading}</h3><ul class="rows">{tasks.into_iter().map(row).collect_view()}</ul></section> }
    })
}

/// One of the free-form parts of a plan file, such as its risks.
fn plan_note((name, note): (String, Value)) -> impl IntoView {
    fn words(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
            Value::Object(fields) => fields.values().map(words).collect::<Vec<_>>().join(" · "),
            other => other.to_string(),
        }
    }
    let items = match &note {
        Value::Array(items) => items.iter().map(words).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| format!("{key}: {}", words(value))).collect()
        }
        Value::Null => Vec::new(),
        other => vec![words(other)],
    };
    bullets(
        &format!("The plan's {}", if name == "meta" { "details".to_owned() } else { name.replace('_', " ") }),
        items,
    )
}
