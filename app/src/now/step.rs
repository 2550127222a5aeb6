//! One next step, with its evidence and its buttons.

use domain::api::{Action, ActionKind, NextKind, NextStep, SetupAnswer, SetupNeed};
use domain::{Disposition, Escalation, EscalationKind, State, Task, TaskKind};
use leptos::prelude::*;

use super::land::LandBody;
use super::welcome::gate_list;
use crate::api;
use crate::detail::{BreakdownForm, QUEUE_AND_RUN, action_label};
use crate::live::Live;
use crate::load::when;
use crate::place::{Panel, Place};
use crate::widgets::{ActionButton, Button, Command, Glyph, Icon, Output, Refusal, sentence};

#[component]
pub(super) fn StepCard(step: Memo<NextStep>) -> impl IntoView {
    let place = Place::here();
    let NextStep { kind, task_id, .. } = step.get_untracked();
    let (tone, glyph) = match kind {
        NextKind::Setup => ("is-escalated", Glyph::Gear),
        NextKind::Decide => ("is-escalated", Glyph::Warning),
        NextKind::Review => ("is-verifying", Glyph::Eye),
        NextKind::Retry => ("is-failed", Glyph::CircleCross),
        NextKind::Land => ("is-done", Glyph::Merge),
        _ => ("is-in_progress", Glyph::Play),
    };
    let details = task_id.filter(|_| kind.needs_person()).map(|id| {
        view! { <a class="muted" href=move || place.task_href(id) data-noscroll>"Open " {id.to_string()}</a> }
    });
    // These name titles or files, whose backticks are their own.
    let is_verbatim = matches!(kind, NextKind::Review | NextKind::Queue | NextKind::Dispatch);
    let explain = move |detail: String| if is_verbatim { detail.into_any() } else { sentence(&detail) };
    view! {
        <section class=format!("card step {tone}") data-kind=kind.as_str()>
            <Icon glyph />
            <div class="stack">
                <div class="section-head"><h2>{move || step.read().title.clone()}</h2>{details}</div>
                <p class="muted">{when(move || step.read().detail.clone(), explain)}</p>
                <StepBody step />
            </div>
        </section>
    }
}

#[component]
fn StepBody(step: Memo<NextStep>) -> impl IntoView {
    let (live, place) = (Live::here(), Place::here());
    let first = step.get_untracked();
    if first.setup.is_some() {
        return when(move || step.read().setup.clone(), |need| need.map(|need| view! { <SetupBody need /> }));
    }
    if let Some(id) = first.escalation_id {
        let escalation = move || live.flow.read().escalations.iter().find(|open| open.id == id).cloned();
        return when(escalation, |open| open.map(|escalation| view! { <DecisionForm escalation /> }));
    }
    if first.kind == NextKind::Land {
        return view! { <LandBody /> }.into_any();
    }
    let starts_a_plan = first.starts_a_plan();
    let Some(action) = first.action else {
        let href = first.task_id.map(|id| place.review_href(id));
        return view! {
            <div class="actions"><a class="button primary" href=href>"Open the review"</a></div>
        }
        .into_any();
    };

    if let Some(id) = first.task_id.filter(|_| starts_a_plan) {
        return view! {
            <div class="actions">
                <ActionButton action label=QUEUE_AND_RUN primary=true />
                <a class="button" href=place.plan_href(id)>"See the plan"</a>
            </div>
        }
        .into_any();
    }

    let task = first.task_id.filter(|_| first.kind.needs_person());
    let evidence = move || live.flow.read().task(task?)?.failure.clone()?.evidence;
    let cancel = task.map(|id| {
        view! {
            <ActionButton action=Action::new(ActionKind::Cancel, Some(id)) label="Cancel the task" />
        }
    });
    let splittable = match action.action {
        ActionKind::Queue => Some(State::Backlog),
        ActionKind::Dispatch => Some(State::Ready),
        ActionKind::Retry => Some(State::Failed),
        _ => None,
    };
    let is_splitting = RwSignal::new(false);
    let candidates = Signal::derive(move || {
        let fits = |t: &Task| Some(t.state) == splittable && !t.is_parent() && t.kind == TaskKind::Work;
        live.tasks(|candidate| fits(candidate) && task.is_none_or(|id| id == candidate.id))
    });
    let split = splittable.map(|_| {
        view! {
            <button type="button" class="button" aria-expanded=move || is_splitting.get().to_string()
                on:click=move |_| is_splitting.update(|open| *open = !*open)>
                {action_label(ActionKind::Breakdown)}
            </button>
        }
    });
    let label = action_label(action.action);
    let action = Signal::derive(move || step.read().action.clone().unwrap_or_else(|| action.clone()));
    view! {
        {when(evidence, |text| text.map(|text| view! { <Output text /> }))}
        <div class="actions"><ActionButton action label primary=true /> {split} {cancel}</div>
        <Show when=move || is_splitting.get()>
            <BreakdownForm candidates on_done=move || is_splitting.set(false) />
        </Show>
    }
    .into_any()
}

#[component]
fn SetupBody(need: SetupNeed) -> impl IntoView {
    let (place, command) = (Place::here(), Command::new());
    let answer = move |answer: SetupAnswer| {
        move || command.send(api::answer_setup(place.workspace(), answer.clone()), drop)
    };
    match need {
        SetupNeed::Config => view! {
            <p class="muted">"This card goes away once the file is right."</p>
        }
        .into_any(),
        SetupNeed::Checkout { command } | SetupNeed::Worker { command, .. } => view! {
            <Output text=command />
        }
        .into_any(),
        SetupNeed::Agent { commands } => view! {
            <Output text=commands.join("\n") />
            <p class="muted">
                "It is picked up as soon as it is on the server's PATH. Any other program can be "
                <a href=place.href(Panel::Settings)>"added as an agent in Settings"</a> "."
            </p>
        }
        .into_any(),
        SetupNeed::Gates { gates, setup } => view! {
            {gate_list(gates)}
            {(!setup.is_empty()).then(|| view! {
                <p class="muted">"After " <code>{setup.join(" && ")}</code></p>
            })}
            <div class="actions">
                <Button command primary=true on_press=answer(SetupAnswer::AddProposedGates)>
                    "Add these gates"
                </Button>
                <Button command on_press=answer(SetupAnswer::DismissProposedGates)>"No, thanks"</Button>
                <Refusal command />
            </div>
        }
        .into_any(),
    }
}

/// An escalation's evidence, and a button for each answer that it offers.
#[component]
pub(crate) fn DecisionForm(escalation: Escalation) -> impl IntoView {
    let (place, command, note) = (Place::here(), Command::new(), RwSignal::new(String::new()));
    let Escalation { id, kind, evidence, dispositions, .. } = escalation;
    let button = move |(index, disposition): (usize, Disposition)| {
        let decide = move || command.act(place, Action::decide(id, disposition, Some(note.get())), || ());
        view! { <Button command primary=index == 0 on_press=decide>{disposition.label()}</Button> }
    };
    let note_label = match kind {
        EscalationKind::RepeatedFailure | EscalationKind::RedBase | EscalationKind::StepsCancelled => {
            Some("A note for the agent (optional)")
        }
        EscalationKind::Question | EscalationKind::AgentQuestion => Some("Your answer"),
        _ => None,
    };
    let has_setting = matches!(kind, EscalationKind::RedBase | EscalationKind::Budget);
    let edit = if kind == EscalationKind::RedBase { "Edit the gate" } else { "Edit the budget" };
    view! {
        // A request is read from its start; a failure, from its end.
        {evidence.map(|text| match kind {
            EscalationKind::Permission => view! { <pre class="output" tabindex="0">{text}</pre> }.into_any(),
            _ => view! { <Output text /> }.into_any(),
        })}
        {note_label.map(|label| view! { <label class="field">{label} <input bind:value=note /></label> })}
        <div class="actions">
            {dispositions.into_iter().enumerate().map(button).collect_view()}
            {has_setting.then(|| view! { <a class="button" href=place.href(Panel::Settings)>{edit}</a> })}
            <Refusal command />
        </div>
    }
}
