//! The map of one plan, which may be far larger than the snapshot. It is fetched a part at a time.

use api::{MapGraph, PlanPage, PlanPageQuery, TaskId};
use leptos::prelude::*;

use super::task_map::TaskMap;
use crate::boxed::view;
use crate::control_flow::when;
use crate::load::load;
use crate::map::PagePicker;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::snapshot::Snapshot;

#[component]
pub(super) fn PlanMap(plan: TaskId) -> impl IntoView {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
    // The part on the screen stays, wherever the work moves to, until another part or a step is picked.
    let (part, step) = (StoredValue::new(None), RwSignal::new(untrack(|| nav.task())));
    Effect::watch(
        move || nav.task(),
        move |new, old, _| {
            if Some(new) != old {
                step.set(*new)
            }
        },
        false,
    );
    let loaded = load(None, move || {
        snapshot.track_events();
        server_fns::plan_page(
            nav.workspace(),
            PlanPageQuery { plan, step: step.get(), page: part.get_value() },
        )
    });
    let pick = move |page| {
        part.set_value(Some(page));
        step.set(None);
    };
    loaded.view(move |shown: Memo<PlanPage>| {
        let page = Memo::new(move |_| shown.read().page);
        Effect::new(move || part.set_value(Some(page.get())));
        let map = move |_| {
            let tasks = Signal::derive(move || shown.read().tasks.clone());
            view! { <TaskMap tasks drawn=Memo::new(move |_| MapGraph::of(&shown.read().tasks, true)) /> }
        };
        view! {
            {when(move || page.get(), map)}
            <div class="actions map-note">
                {when(move || shown.read().total_steps, move |steps| view! { <PagePicker steps page on_pick=pick /> })}
                <span>{format!("Only the plan of {plan} is drawn.")}</span>
                <a href=move || nav.with([("plan", None)]) data-noscroll>"Show all tasks"</a>
            </div>
        }
    })
}
