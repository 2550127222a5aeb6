//! One task under review: its latest change, or two of its runs compared.

use api::{ActionKind, PreviewQuery, Role, RunId, TaskDetail};
use leptos::prelude::*;

use super::candidates::{Candidates, shown_work};
use super::change::Change;
use super::compare::Compare;
use super::preview::PreviewButton;
use crate::boxed::view;
use crate::control_flow::when;
use crate::detail::{StatusLine, TakeButton, TakenOverCard};
use crate::navigation::Navigation;
use crate::widgets::{ClickGuard, EmptyState, Glyph};

/// Keeps `shown_run` at the run whose change is on the screen.
#[component]
pub(super) fn TaskReview(detail: Memo<TaskDetail>, shown_run: RwSignal<Option<RunId>>) -> impl IntoView {
    let nav = Navigation::current();
    let task = Memo::new(move |_| detail.read().task.clone());
    let id = task.read_untracked().id;
    let work = shown_work(detail);
    Effect::new(move || shown_run.set(work.get().map(|work| work.run)));
    ClickGuard::current()
        .into_iter()
        .for_each(|guard| guard.hold_on_change(move || (work.get(), task.read().state)));
    let candidate =
        Memo::new(move |_| work.get().map(|work| work.run).filter(|_| !task.read().candidates.is_empty()));
    let of_candidate = move || candidate.get().map(|run| format!("&run={run}")).unwrap_or_default();
    let can_be_previewed = move || work.read().is_some() && !task.read().spec.is_report();
    let preview = move || {
        view! { <PreviewButton query=Signal::derive(move || PreviewQuery { task: Some(id), run: candidate.get() }) label="Preview" /> }
    };
    let take = move || view! { <TakeButton detail candidate /> };
    let last_two = Memo::new(move |_| {
        let changes = Vec::from_iter(
            detail.read().runs.iter().filter(|run| run.role != Role::Reviewer).map(|run| run.id),
        );
        changes.last_chunk().map(|&[a, b]| (a, b))
    });
    let opened_on_a_review = task.read_untracked().progress().is_waiting_change();
    let pair = Memo::new(move |_| {
        let is_default = !opened_on_a_review && nav.param::<String>("view").is_none();
        nav.param::<RunId>("a").zip(nav.param("b")).or(last_two.get().filter(|_| is_default))
    });
    let views = move |(a, b): (RunId, RunId)| {
        let current = move |wanted| move || (pair.get().is_some() == wanted).then_some("true");
        view! {
            <nav class="segments" aria-label="View">
                <a href=move || format!("{}&view=change{}", nav.review_href(id), of_candidate()) aria-current=current(false)>
                    "Latest change"
                </a>
                <a href=move || format!("{}&a={a}&b={b}{}", nav.review_href(id), of_candidate()) aria-current=current(true)>
                    "Compare runs"
                </a>
            </nav>
        }
    };
    let change = move |work| match work {
        Some(work) => view! { <Change detail work /> },
        None => view! {
            <EmptyState glyph=Glyph::Eye title="No change yet">
                "It appears once an agent has ended its run."
            </EmptyState>
        },
    };
    let body = move |is_comparing| match is_comparing {
        true => view! { <Compare detail pair /> },
        false => when(move || work.get(), change),
    };
    view! {
        <div class="section-head wraps">
            <div class="stack tight">
                <h2 class="headline">
                    <a class="id" href=move || nav.task_href(id)>{id.to_string()}</a>
                    {move || task.read().title.clone()}
                </h2>
                <StatusLine task />
            </div>
            <div class="actions">
                {when(can_be_previewed, move |can| can.then(preview))}
                {when(move || detail.read().actions.contains(&ActionKind::Take), move |can| can.then(take))}
                {when(move || last_two.get(), move |pair| pair.map(views))}
            </div>
        </div>
        <TakenOverCard task />
        <Candidates detail work />
        {when(move || pair.get().is_some(), body)}
    }
}
