//! Now: the one useful next step, with the button that does it, and whatever else waits behind it.

mod base_check;
mod goal;
mod land;
mod step;
mod welcome;

use domain::api::{Action, ActionKind, NextKind, NextStep};
use domain::{State, Task};
use leptos::prelude::*;

pub(crate) use goal::GOAL_BOX;
pub(crate) use step::DecisionForm;

use self::base_check::BaseCheckCard;
use self::goal::GoalBox;
use self::step::StepCard;
use self::welcome::Welcome;
use crate::live::Live;
use crate::load::{each, when};
use crate::widgets::{ActionButton, TaskRow};

#[component]
pub(crate) fn NowPanel() -> impl IntoView {
    let live = Live::here();
    let steps = move || {
        let flow = live.flow.read();
        flow.status.next_action.steps().filter(|step| step.kind < NextKind::Watch).cloned().collect()
    };
    // A card keeps its half-typed note for as long as it is about the same thing.
    let identity = |step: &NextStep| {
        let need = step.setup.as_ref().map(std::mem::discriminant);
        let task = step.task_id.filter(|_| step.kind.needs_person() || step.starts_a_plan());
        (step.kind, task, step.escalation_id, need, step.action.as_ref().map(|action| action.action))
    };
    let headline = move || match live.totals.with(|totals| (totals.needs_you, totals.in_flight)) {
        (0, _) if live.totals.read().tasks == 0 => "Start with a goal".to_owned(),
        (0, 0) if live.flow.read().status.next_action.first.kind < NextKind::Watch => {
            "Ready for the next step".to_owned()
        }
        (0, 0) => "Nothing needs you".to_owned(),
        (0, _) => "Work is under way, and nothing needs you".to_owned(),
        (1, _) => "One thing needs you".to_owned(),
        (count, _) => format!("{count} things need you"),
    };
    let finished = move || {
        let mut done = live.tasks(|task| task.state == State::Done);
        done.sort_unstable_by_key(|task| std::cmp::Reverse((task.updated_at, task.id)));
        done.into_iter().take(5).collect()
    };
    let pause = |can_pause: bool| {
        can_pause
            .then(|| view! { <ActionButton action=Action::new(ActionKind::Pause, None) label="Pause" /> })
    };
    view! {
        <div class="now stack">
            <h1>{headline}</h1>
            <div class="steps">{each(steps, identity, |step| view! { <StepCard step /> })}</div>
            <BaseCheckCard />
            <TaskList title="In flight" tasks=Signal::derive(move || live.tasks(Task::is_in_flight))>
                {when(move || !live.project.read().paused, pause)}
            </TaskList>
            <GoalBox />
            {when(move || live.project.read().asks_auto_accept, |asks| asks.then(|| view! { <Welcome /> }))}
            <TaskList title="Recently done" tasks=Signal::derive(finished) />
        </div>
    }
}

#[component]
fn TaskList(
    title: &'static str,
    tasks: Signal<Vec<Task>>,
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
