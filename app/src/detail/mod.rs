//! One task in full, beside the list or the map.

mod actions;
mod checklist;
mod forms;
mod github;
mod log;
mod plan;
mod runs;
mod steer;
mod stepper;

use domain::api::{SpecField, TaskDetail, TaskLink};
use domain::{Escalation, Failure, State, Task, TaskId, TaskSpec};
use leptos::prelude::*;

pub(crate) use actions::{QUEUE_AND_RUN, action_label};
pub(crate) use checklist::Checklist;
pub(crate) use forms::BreakdownForm;
pub(crate) use github::pull_request;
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
                <a class="quiet" href=move || place.with([("task", None)])
                    aria-label="Close the task" data-noscroll>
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
        view! {
            <section class="callout is-escalated stack">
                <h3>{title}</h3><p>{text}</p><DecisionForm escalation />
            </section>
        }
    };
    let on_github = |(issue, pull): (Option<_>, Option<_>)| {
        (issue.is_some() || pull.is_some()).then(|| {
            let issue = issue.map(|issue| github::link("Issue", issue));
            view! { <p class="standing">{issue}{pull.map(pull_request)}</p> }
        })
    };
    // An escalation shows the failure itself.
    let failure = move || task.with(|task| task.failure.clone().filter(|_| task.state != State::Escalated));
    let objective =
        move || task.with(|task| (task.spec.objective != task.title).then(|| task.spec.objective.clone()));
    view! {
        <h2 class="headline">{move || task.read().title.clone()}</h2>
        <Standing task />
        {when(move || task.with(|task| (task.issue.clone(), task.pull_request.clone())), on_github)}
        {when(move || detail.with(stepper::Progress::of), |progress| progress.map(|progress| view! {
            <Stepper progress />
        }))}
        {each(open, |escalation| escalation.id, question)}
        {when(failure, |failure| failure.map(last_failure))}
        <Actions detail />
        {when(objective, |text| text.map(|text| view! {
            <section><h3>"Objective"</h3><p class="prose">{text}</p></section>
        }))}
        <Report detail />
        {when(move || task.read().spec.clone(), spec)}
        {when(move || task.read().paths.clone(), move |paths| {
            bullets(if task.read().paths_are_guessed { "Expected to change" } else { "May change only" }, paths)
        })}
        {when(move || task.read().risk_reasons.clone(), |reasons| bullets("Why this risk", reasons))}
        {when(move || task.read().feedback.clone(), |said| bullets("Told to the agent", said))}
        {when(move || detail.read().prerequisites.clone(), |tasks| links("Prerequisites", tasks))}
        {when(move || detail.read().dependents.clone(), |tasks| links("Needed by", tasks))}
        <plan::Plan detail />
        <Runs detail />
        <section>
            <h3>"History"</h3><History events=Signal::derive(move || detail.read().events.clone()) most=50 />
        </section>
    }
}

#[component]
pub(crate) fn Standing(task: Memo<Task>) -> impl IntoView {
    let place = Place::here();
    let link = move |(words, id): (&'static str, Option<TaskId>)| {
        id.map(|id| view! { <a class="muted" href=move || place.task_href(id)>{words} {id.to_string()}</a> })
    };
    when(
        move || {
            task.with(|task| {
                let links = [
                    ("Step of ", task.parent_id),
                    ("Reverted by ", task.reverted_by),
                    ("Proposed by ", task.created_by.map(|run| run.task)),
                ];
                (task.state, task.waiting_on.map(|_| task.standing()), task.risk, links, task.imported)
            })
        },
        move |(state, waiting, risk, links, is_imported)| {
            view! {
                <p class="standing">
                    <StateBadge state />
                    {waiting.map(|waiting| view! { <span class="muted">{waiting}</span> })}
                    {risk.map(|risk| view! { <RiskBadge risk /> })}
                    {is_imported.then(|| view! { <span class="muted">"Imported as finished"</span> })}
                    {links.map(link).collect_view()}
                </p>
            }
        },
    )
}

fn spec(spec: TaskSpec) -> impl IntoView {
    let stack = [SpecField::Languages, SpecField::Frameworks, SpecField::OutputType]
        .map(|field| (field.label(), spec.entries(field).join(", ")));
    let stack = stack
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(label, names)| format!("{label}: {names}"))
        .collect();
    let lists = [SpecField::AcceptanceCriteria, SpecField::Constraints, SpecField::RelatedFiles];
    (lists.map(|field| bullets(field.label(), spec.entries(field))).collect_view(), bullets("Spec", stack))
}

/// The agent's final message, for a task whose output is a report. It was sanitised on the server.
#[component]
pub(crate) fn Report(detail: Memo<TaskDetail>) -> impl IntoView {
    let report = |html| {
        view! {
            <section class="card" aria-label="Report">
                <div class="markdown report" inner_html=html></div>
            </section>
        }
    };
    when(move || detail.read().report_html.clone(), move |html| html.map(report))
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
                    <span class="id">{id.to_string()}</span>
                    <span class="title">{title}</span>
                    <StateBadge state />
                </a>
            </li>
        }
    };
    (!tasks.is_empty()).then(|| {
        view! {
            <section>
                <h3>{heading}</h3><ul class="rows">{tasks.into_iter().map(row).collect_view()}</ul>
            </section>
        }
    })
}
