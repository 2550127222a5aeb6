//! The card for one next step, with its evidence and its buttons.

use api::{ActionKind, NextKind, NextStep, Report, SetupNeed, State, TakeOver, TaskId, TaskKind, TaskView};
use leptos::prelude::*;

use super::land::LandBody;
use super::setup::SetupBody;
use crate::boxed::view;
use crate::control_flow::when;
use crate::detail::{BreakdownForm, DecisionForm, QUEUE_AND_RUN, TakenOver, action_label, cancel_button};
use crate::load::Loaded;
use crate::navigation::Navigation;
use crate::parts::parts;
use crate::snapshot::Snapshot;
use crate::widgets::{ActionButton, Glyph, Icon, Output, inline_code};

parts! {
    settings: setup(need: SetupNeed) => view! { <SetupBody need /> };
    tasks: taken_over(id: TaskId, taken: TakeOver) => view! { <TakenOver id taken /> };
    tasks: breakdown(candidates: Signal<Vec<TaskView>>, is_open: RwSignal<bool>) =>
        view! { <BreakdownForm candidates on_done=move || is_open.set(false) /> };
}

#[component]
pub(super) fn StepCard(step: Memo<NextStep>, report: Loaded<Report>) -> impl IntoView {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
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
        view! { <a class="muted" href=move || nav.task_href(id) data-noscroll>"Open " {id.to_string()}</a> }
    });
    let stuck = task_id.filter(|_| matches!(kind, NextKind::Decide | NextKind::Retry));
    let subject = move || {
        let id = stuck?;
        let reported =
            report.value.read().as_ref().and_then(|it| it.stuck.iter().find(|task| task.id == id).cloned());
        let title = snapshot.flow.read().task(id).map(|task| task.title.clone());
        let (title, held) = reported.map_or((title, None), |task| (Some(task.title.clone()), task.held_up()));
        Some((id, title?, held))
    };
    let name = |(id, title, held): (TaskId, String, Option<String>)| {
        view! { <p class="subject"><span class="id">{id.to_string()}</span> " " {title} " " <span class="muted">{held}</span></p> }
    };
    // These details quote task titles or file names, in which a backtick does not mark code.
    let is_verbatim = matches!(kind, NextKind::Review | NextKind::Queue | NextKind::Dispatch);
    let explain = move |detail: String| if is_verbatim { detail.into_any() } else { inline_code(&detail) };
    view! {
        <section class=format!("card step {tone}") data-kind=kind.as_str()>
            <Icon glyph />
            <div class="stack">
                <div class="section-head"><h2>{move || step.read().title.clone()}</h2>{details}</div>
                {when(subject, move |subject| subject.map(name))}
                <p class="muted">{when(move || step.read().detail.clone(), explain)}</p>
                <StepBody step />
            </div>
        </section>
    }
}

#[component]
fn StepBody(step: Memo<NextStep>) -> impl IntoView {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
    let first = step.get_untracked();
    if first.setup.is_some() {
        return when(move || step.read().setup.clone(), |need| need.map(setup));
    }
    if let Some(id) = first.escalation_id {
        let escalation = move || snapshot.flow.read().escalations.iter().find(|open| open.id == id).cloned();
        return when(escalation, |open| open.map(|escalation| view! { <DecisionForm escalation /> }));
    }
    if first.kind == NextKind::Land {
        return view! { <LandBody base_branch=first.action.and_then(|action| action.base_branch) /> };
    }
    if first.kind == NextKind::Setup && first.action.is_none() {
        // A problem that no button can fix, such as a scheduler that cannot go on.
        return ().into_any();
    }
    let starts_a_plan = first.starts_a_plan();
    let Some(action) = first.action else {
        let href = first.task_id.map(|id| nav.review_href(id));
        return view! {
            <div class="actions"><a class="button primary" href=href>"Open the review"</a></div>
        };
    };

    if let Some(id) = first.task_id.filter(|_| action.action == ActionKind::HandBack) {
        let taken = move || snapshot.flow.read().task(id)?.take_over.clone();
        return when(taken, move |taken| taken.map(|taken| taken_over(id, taken)));
    }
    if let Some(id) = first.task_id.filter(|_| starts_a_plan) {
        return view! {
            <div class="actions">
                <ActionButton action label=QUEUE_AND_RUN primary=true />
                <a class="button" href=nav.plan_href(id)>"See the plan"</a>
            </div>
        };
    }

    let task = first.task_id.filter(|_| first.kind.needs_person());
    let evidence = move || snapshot.flow.read().task(task?)?.failure.clone()?.evidence;
    let cancel = task.map(cancel_button);
    let splittable = match action.action {
        ActionKind::Queue => Some(State::Backlog),
        ActionKind::Dispatch => Some(State::Ready),
        ActionKind::Retry => Some(State::Failed),
        _ => None,
    };
    let is_splitting = RwSignal::new(false);
    let candidates = Signal::derive(move || {
        let fits = |task: &TaskView| {
            Some(task.state) == splittable && !task.is_parent() && task.kind == TaskKind::Work
        };
        snapshot.tasks(|candidate| fits(candidate) && task.is_none_or(|id| id == candidate.id))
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
        {when(move || is_splitting.get(), move |is_open| is_open.then(|| breakdown(candidates, is_splitting)))}
    }
}
