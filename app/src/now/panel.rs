//! The Now panel: its headline, its cards and its lists of tasks.

use api::{Action, ActionKind, NextKind, NextStep, State, TaskView};
use leptos::prelude::*;

use super::base_check::BaseCheckCard;
use super::goal::GoalBox;
use super::step::StepCard;
use super::summary::{Summary, load_report, open_rows};
use super::usage_limits::UsageLimits;
use super::welcome::Welcome;
use crate::boxed::view;
use crate::control_flow::{each, when};
use crate::snapshot::Snapshot;
use crate::widgets::{ActionButton, ClickGuard, TaskRow};

/// The Review panel walks through the rest.
const MAX_REVIEW_CARDS: usize = 3;

#[component]
pub(crate) fn NowPanel() -> impl IntoView {
    let (snapshot, report) = (Snapshot::current(), load_report());
    let steps = move || -> Vec<NextStep> {
        let flow = snapshot.flow.read();
        let mut reviews = 0;
        let is_shown = |step: &&NextStep| {
            reviews += usize::from(step.kind == NextKind::Review);
            step.kind < NextKind::Watch && (step.kind != NextKind::Review || reviews <= MAX_REVIEW_CARDS)
        };
        flow.status.next_action.steps().filter(is_shown).cloned().collect()
    };
    // The key leaves out the text, so that a card keeps a half-typed note when only its wording changes.
    let identity = |step: &NextStep| {
        let need = step.setup.as_ref().map(std::mem::discriminant);
        let task = step.task_id.filter(|_| step.kind.needs_person() || step.starts_a_plan());
        (
            step.kind,
            task,
            step.escalation_id,
            need,
            step.action.as_ref().map(|action| (action.action, action.base_branch.clone())),
        )
    };
    let guard = ClickGuard::new();
    guard.hold_on_change(move || {
        let above =
            (report.value.read().as_ref().and_then(open_rows), snapshot.project.read().usage_limits.len());
        (above, Vec::from_iter(steps().iter().map(identity)))
    });
    let headline = move || match snapshot.totals.with(|totals| (totals.needs_you, totals.in_flight)) {
        (0, _) if snapshot.project.read().paused => "No new work starts until you resume".to_owned(),
        (0, _) if snapshot.totals.read().tasks == 0 => "Start with a goal".to_owned(),
        (0, 0) if snapshot.flow.read().status.next_action.first.kind < NextKind::Watch => {
            "Ready for the next step".to_owned()
        }
        (0, 0) => "Nothing needs you".to_owned(),
        (0, _) => "Work is under way, and nothing needs you".to_owned(),
        (1, _) => "One thing needs you".to_owned(),
        (count, _) => format!("{count} things need you"),
    };
    let in_flight = move || snapshot.tasks(|task| task.progress().is_in_flight());
    let asks_auto_accept = move || snapshot.project.read().asks_auto_accept;
    let finished = move || {
        let mut done = snapshot.tasks(|task| task.state == State::Done);
        done.sort_unstable_by_key(|task| std::cmp::Reverse((task.updated_at, task.id)));
        done.into_iter().take(5).collect()
    };
    let pause = |can_pause: bool| {
        can_pause
            .then(|| view! { <ActionButton action=Action::new(ActionKind::Pause, None) label="Pause" /> })
    };
    guard.over(move || view! {
        <div class="now stack">
            <h1>{headline}</h1>
            <Summary report />
            <UsageLimits />
            <div class="steps">{each(steps, identity, move |step| view! { <StepCard step report /> })}</div>
            <BaseCheckCard />
            <TaskList title="In flight" tasks=Signal::derive(in_flight)>
                {when(move || !snapshot.project.read().paused, pause)}
            </TaskList>
            <GoalBox />
            {when(asks_auto_accept, |asks| asks.then(|| view! { <Welcome /> }))}
            <TaskList title="Recently done" tasks=Signal::derive(finished) />
        </div>
    })
}

#[component]
fn TaskList(
    title: &'static str,
    tasks: Signal<Vec<TaskView>>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <section hidden=move || tasks.read().is_empty() aria-label=title>
            <div class="section-head"><h2>{title}</h2>{children.map(|children| children())}</div>
            <ul class="rows">
                {each(move || tasks.get(), |task| task.id, |task| view! { <TaskRow task /> })}
            </ul>
        </section>
    }
}
