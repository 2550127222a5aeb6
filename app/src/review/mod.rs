//! Review: a waiting change with its evidence, and any two runs of a task side by side.

mod candidates;
mod change;
mod compare;
mod diff;
mod verdict;

use domain::api::TaskDetail;
use domain::{RunId, Task, TaskId};
use leptos::prelude::*;

use self::candidates::{Candidates, shown_work};
use self::change::Change;
use self::compare::Compare;
use crate::detail::{self, Standing};
use crate::live::Live;
use crate::load::when;
use crate::place::Place;
use crate::widgets::{Choice, Empty, Glyph};

#[component]
pub(crate) fn ReviewPanel() -> impl IntoView {
    let (live, place) = (Live::here(), Place::here());
    let first_waiting =
        move || live.flow.read().tasks.iter().find(|task| task.waits_for_review()).map(|task| task.id);
    // Once a task is shown, only the person moves on from it.
    let unasked =
        Memo::new(move |shown: Option<&Option<TaskId>>| shown.copied().flatten().or_else(first_waiting));
    let shown = Memo::new(move |_| place.task().or_else(|| unasked.get()));
    let options = Signal::derive(move || {
        let mut tasks = live.tasks(|task| task.work.is_some());
        tasks.sort_unstable_by_key(|task| (!task.waits_for_review(), std::cmp::Reverse(task.id)));
        let label = |task: &Task| format!("{} · {} · {}", task.id, task.standing(), task.title);
        let mut options: Vec<_> = tasks.iter().map(|task| (task.id.to_string(), label(task))).collect();
        let current = shown.get().map(|id| id.to_string()).unwrap_or_default();
        if options.iter().all(|(id, _)| *id != current) {
            options.insert(
                0,
                (current.clone(), if current.is_empty() { "Choose a task".to_owned() } else { current }),
            );
        }
        options
    });
    let value = Signal::derive(move || shown.get().map(|id| id.to_string()).unwrap_or_default());
    let pick = move |id: String| id.parse().into_iter().for_each(|id| place.go(place.review_href(id)));
    let next = move || {
        live.flow
            .read()
            .tasks
            .iter()
            .find(|t| t.waits_for_review() && Some(t.id) != shown.get())
            .map(|t| t.id)
    };
    let next_link = move |id: TaskId| {
        view! {
            <a class="button" href=place.review_href(id)>"Next to review: " {id.to_string()}</a>
        }
    };
    let body = |id: Option<TaskId>| {
        match id {
        Some(id) => detail::follow(id).view(|detail| view! { <TaskReview detail /> }),
        None => view! {
            <Empty glyph=Glyph::Eye title="Nothing waits for review">
                "A change that is too risky to merge by itself appears here. Choose any task above to read its runs."
            </Empty>
        }
        .into_any(),
    }
    };
    view! {
        <div class="review stack">
            <h1 class="unseen">"Review"</h1>
            <div class="toolbar">
                <Choice options value on_pick=pick attr:aria-label="Task" />
                {when(next, move |id| id.map(next_link))}
            </div>
            {when(move || shown.get(), body)}
        </div>
    }
}

#[component]
fn TaskReview(detail: Memo<TaskDetail>) -> impl IntoView {
    let place = Place::here();
    let task = Memo::new(move |_| detail.read().task.clone());
    let id = task.read_untracked().id;
    let last_two = Memo::new(move |_| detail.read().runs.last_chunk().map(|[a, b]| (a.id, b.id)));
    let opened_on_a_review = task.read_untracked().waits_for_review();
    let pair = Memo::new(move |_| {
        let is_default = !opened_on_a_review && place.param::<String>("view").is_none();
        place.param::<RunId>("a").zip(place.param("b")).or(last_two.get().filter(|_| is_default))
    });
    let views = move |(a, b): (RunId, RunId)| {
        let current = move |wanted| move || (pair.get().is_some() == wanted).then_some("true");
        view! {
            <nav class="segments" aria-label="View">
                <a href=format!("{}&view=change", place.review_href(id)) aria-current=current(false)>
                    "Latest change"
                </a>
                <a href=format!("{}&a={a}&b={b}", place.review_href(id)) aria-current=current(true)>
                    "Compare runs"
                </a>
            </nav>
        }
    };
    let change = move |work| match work {
        Some(work) => view! { <Change detail work /> }.into_any(),
        None => view! {
            <Empty glyph=Glyph::Eye title="No change yet">
                "It appears once an agent has ended its run."
            </Empty>
        }
        .into_any(),
    };
    let body = move |is_comparing| match is_comparing {
        true => view! { <Compare detail pair /> }.into_any(),
        false => when(move || shown_work(&detail.read(), place), change),
    };
    view! {
        <div class="section-head wraps">
            <div class="stack tight">
                <h2 class="headline">
                    <a class="id" href=move || place.task_href(id)>{id.to_string()}</a>
                    {move || task.read().title.clone()}
                </h2>
                <Standing task />
            </div>
            {when(move || last_two.get(), move |pair| pair.map(views))}
        </div>
        <Candidates detail />
        {when(move || pair.get().is_some(), body)}
    }
}
