//! The task panel, and the order of its sections.

use api::{Escalation, Failure, SpecField, State, TaskDetail, TaskId, TaskSpec};
use leptos::prelude::*;

use super::actions::Actions;
use super::decision::DecisionForm;
use super::forge::{pull_request, pull_request_details, thread_link};
use super::links::links;
use super::load::load_task;
use super::plan::Plan;
use super::report::Report;
use super::runs::Runs;
use super::status_line::StatusLine;
use super::stepper::{Progress, Stepper};
use super::take_over::TakenOverCard;
use crate::boxed::view;
use crate::browser;
use crate::control_flow::{each, when};
use crate::navigation::Navigation;
use crate::widgets::{ClickGuard, Glyph, History, Icon, Output, attached_files, bullets, inline_code};

#[component]
pub(crate) fn TaskPanel(id: TaskId) -> impl IntoView {
    let nav = Navigation::current();
    // Focus moves in on opening, and back to what opened it on closing.
    Effect::new(move || {
        browser::restore_focus_on_cleanup();
        browser::focus("task-detail");
    });
    view! {
        <aside id="task-detail" class="detail stack" aria-label=format!("Task {id}") tabindex="-1">
            <div class="section-head">
                <span class="id">{id.to_string()}</span>
                <a class="quiet" href=move || nav.with([("task", None)])
                    aria-label="Close the task" data-noscroll>
                    <Icon glyph=Glyph::Cross />
                </a>
            </div>
            {load_task(id).view(|detail| view! { <Detail detail /> })}
        </aside>
    }
}

#[component]
fn Detail(detail: Memo<TaskDetail>) -> impl IntoView {
    let task = Memo::new(move |_| detail.read().task.clone());
    let open = move || -> Vec<Escalation> {
        detail
            .read()
            .escalations
            .iter()
            .filter(|escalation| escalation.resolution.is_none())
            .cloned()
            .collect()
    };
    let guard = ClickGuard::new();
    guard.hold_on_change(move || (detail.read().actions.clone(), open()));

    let feedback = move || {
        let mut told = task.read().feedback.clone();
        let untold = told.split_off(told.len().saturating_sub(task.read().feedback_undelivered));
        (told, untold, task.read().state.is_final())
    };
    let feedback_lists = |(told, untold, is_final)| {
        let heading = if is_final { "Never reached an agent" } else { "Waits for the agent's next turn" };
        (bullets("Told to the agent", told), bullets(heading, untold))
    };
    let question = |escalation: Memo<Escalation>| {
        let escalation = escalation.get();
        let (title, text) = (escalation.title.clone(), inline_code(&escalation.detail));
        view! {
            <section class="callout is-escalated stack">
                <h3>{title}</h3><p>{text}</p><DecisionForm escalation />
            </section>
        }
    };
    let forge_links = |(issue, pull): (Option<_>, Option<_>)| {
        (issue.is_some() || pull.is_some()).then(|| {
            let issue = issue.map(|issue| thread_link("Issue", issue));
            view! { <p class="standing">{issue}{pull.map(pull_request)}</p> }
        })
    };
    // An escalation shows the failure itself.
    let failure = move || task.with(|task| task.failure.clone().filter(|_| task.state != State::Escalated));
    let objective =
        move || task.with(|task| (task.spec.objective != task.title).then(|| task.spec.objective.clone()));
    guard.over(move || view! {
        <h2 class="headline">{move || task.read().title.clone()}</h2>
        <StatusLine task />
        {when(move || task.with(|task| (task.issue.clone(), task.pull_request.clone())), forge_links)}
        {when(move || task.read().pull_request.clone(), |pull| pull.and_then(pull_request_details))}
        {when(move || detail.with(Progress::of), |progress| progress.map(|progress| view! {
            <Stepper progress />
        }))}
        {each(open, |escalation| escalation.id, question)}
        <TakenOverCard task />
        {when(failure, |failure| failure.map(last_failure))}
        <Actions detail />
        {when(objective, |text| text.map(|text| view! {
            <section><h3>"Objective"</h3><p class="prose">{text}</p></section>
        }))}
        {when(move || task.read().attachments.clone(), |files| attached_files(&files))}
        <Report detail />
        {when(move || task.read().spec.clone(), spec)}
        {when(move || task.read().paths.clone(), move |paths| {
            let are_guessed = task.read().paths_are_guessed;
            bullets(if are_guessed { "Expected to change" } else { "May change only" }, paths)
        })}
        {when(move || task.read().risk_reasons.clone(), |reasons| bullets("Why this risk", reasons))}
        {when(feedback, feedback_lists)}
        {when(move || detail.read().prerequisites.clone(), |tasks| links("Prerequisites", tasks))}
        {when(move || detail.read().dependents.clone(), |tasks| links("Needed by", tasks))}
        <Plan detail />
        <Runs detail />
        <section>
            <h3>"History"</h3><History events=Signal::derive(move || detail.read().events.clone()) limit=50 />
        </section>
    })
}

fn spec(spec: TaskSpec) -> impl IntoView {
    let languages_and_output = [SpecField::Languages, SpecField::Frameworks, SpecField::OutputType]
        .map(|field| (field.label(), spec.entries(field).join(", ")));
    let languages_and_output = languages_and_output
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(label, names)| format!("{label}: {names}"))
        .collect();
    let lists = [SpecField::AcceptanceCriteria, SpecField::Constraints, SpecField::RelatedFiles];
    (
        lists.map(|field| bullets(field.label(), spec.entries(field))).collect_view(),
        bullets("Spec", languages_and_output),
    )
}

fn last_failure(failure: Failure) -> impl IntoView {
    view! {
        <section class="callout is-failed stack">
            <h3>"Last failure"</h3>
            <p>{inline_code(&failure.detail)}</p>
            {failure.evidence.map(|text| view! { <Output text /> })}
        </section>
    }
}
