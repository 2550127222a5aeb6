//! What surrounds every panel of a workspace, and the data that its first render needs.

mod header;
mod keys;

use domain::api::{BoardQuery, Columns, Flow, FlowQuery, SetupAnswer, TaskDetail, WorkspaceEntry};
use domain::{Error, ErrorCode, TaskId};
use leptos::prelude::*;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};

use self::header::{Header, Tabs};
use self::keys::Keys;
use crate::api::{self, Answer};
use crate::browser;
use crate::detail::TaskPanel;
use crate::flow::FlowPanel;
use crate::home::NoSuchPage;
use crate::import::ImportPanel;
use crate::live::Live;
use crate::load::when;
use crate::now::NowPanel;
use crate::pin::{self, LockedBar};
use crate::place::{Panel, Place};
use crate::planner::PlannerPanel;
use crate::review::ReviewPanel;
use crate::settings::SettingsPanel;
use crate::tasks::{self, TasksPanel};
use crate::widgets::{Button, Command, Notice, Refusal, sentence};

#[derive(Clone, Serialize, Deserialize)]
struct FirstPage {
    workspaces: Vec<WorkspaceEntry>,
    flow: Answer<Flow>,
    preloaded: Preloaded,
}

/// What the URL asked for beyond the snapshot, so that the page is readable before the wasm arrives.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Preloaded {
    task: Option<TaskDetail>,
    board: Option<(BoardQuery, Columns)>,
}

impl Preloaded {
    pub fn task(id: TaskId) -> Option<TaskDetail> {
        Self::while_fresh()?.task.filter(|detail| detail.task.id == id)
    }

    pub fn board(query: &BoardQuery) -> Option<Columns> {
        Self::while_fresh()?.board.filter(|(asked, _)| asked == query).map(|(_, columns)| columns)
    }

    fn while_fresh() -> Option<Self> {
        use_context().filter(|_| !browser::Hydrated::signal().get_untracked())
    }
}

async fn first_page(
    workspace: String,
    panel: Option<Panel>,
    task: Option<TaskId>,
    search: BoardQuery,
) -> FirstPage {
    let flow = api::flow(workspace.clone(), FlowQuery::default()).await;
    let waiting =
        flow.iter().flat_map(|flow| &flow.tasks).find(|task| task.waits_for_review()).map(|task| task.id);
    let mut preloaded = Preloaded { task: None, board: None };
    if let Some(id) = task.or(waiting.filter(|_| panel == Some(Panel::Review))) {
        preloaded.task = api::task(workspace.clone(), id).await.ok();
    }
    if panel == Some(Panel::Tasks) {
        preloaded.board = api::board(workspace, search.clone()).await.ok().map(|columns| (search, columns));
    }
    let workspaces = api::workspaces().await.map(|list| list.workspaces).unwrap_or_default();
    FirstPage { workspaces, flow, preloaded }
}

impl std::fmt::Display for FirstPage {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}

/// From bytes, as server functions read, so that the wasm holds each type's reader once.
impl std::str::FromStr for FirstPage {
    type Err = serde_json::Error;

    fn from_str(json: &str) -> Result<Self, Self::Err> {
        serde_json::from_slice(json.as_bytes())
    }
}

#[component]
pub(crate) fn Frame() -> impl IntoView {
    let place = Place::provide();
    let first = Resource::new_str_blocking(
        || (),
        move |()| {
            untrack(|| first_page(place.workspace(), place.panel.get(), place.task(), tasks::query(place)))
        },
    );
    let page = move || {
        Suspend::new(async move {
            let FirstPage { workspaces, flow, preloaded } = first.await;
            match flow {
                Ok(flow) => view! { <Dashboard workspaces flow preloaded /> }.into_any(),
                Err(refused) => view! { <Header workspaces /> <CannotOpen error=refused.0 /> }.into_any(),
            }
        })
    };
    view! { <Suspense>{page}</Suspense> }
}

#[component]
fn Dashboard(workspaces: Vec<WorkspaceEntry>, flow: Flow, preloaded: Preloaded) -> impl IntoView {
    provide_context(preloaded);
    let (live, place, is_hydrated) = (Live::provide(flow), Place::here(), browser::Hydrated::signal());
    pin::provide();
    notify_of_new_needs(live);
    let title = move || {
        let count =
            Some(live.totals.read().needs_you).filter(|&count| count > 0).map(|count| format!("({count}) "));
        let panel = place.panel.get().map_or("Not found", Panel::label);
        format!("{}{panel} · {} · SDLC Flow", count.unwrap_or_default(), live.project.read().name)
    };
    let panel = |panel| match panel {
        Some(Panel::Now) => view! { <NowPanel /> }.into_any(),
        Some(Panel::Flow) => view! { <FlowPanel /> }.into_any(),
        Some(Panel::Tasks) => view! { <TasksPanel /> }.into_any(),
        Some(Panel::Review) => view! { <ReviewPanel /> }.into_any(),
        Some(Panel::Plan) => view! { <PlannerPanel /> }.into_any(),
        Some(Panel::Import) => view! { <ImportPanel /> }.into_any(),
        Some(Panel::Settings) => view! { <SettingsPanel /> }.into_any(),
        None => view! { <NoSuchPage /> }.into_any(),
    };
    let open_task =
        Memo::new(move |_| place.task().filter(|_| place.panel.get().is_some_and(Panel::has_detail)));
    let stale = |error: Option<Error>| {
        error.map(|error| view! { <Notice text=format!("This is the last known state. {}", error.detail) /> })
    };
    view! {
        <Title text=title />
        <Header workspaces><Tabs /></Header>
        {when(move || live.project.read().protected, |protected| protected.then(|| view! { <LockedBar /> }))}
        <div class="body" class:with-detail=move || open_task.get().is_some()
            data-ready=move || is_hydrated.get()>
            <main>
                {when(move || live.stale.get(), stale)}
                {when(move || place.panel.get(), panel)}
            </main>
            {when(move || open_task.get(), |id| id.map(|id| view! { <TaskPanel id /> }))}
        </div>
        <div class="toast" role="status">{move || live.notice.get().map(|text| view! { <p>{text}</p> })}</div>
        <Keys />
    }
}

fn notify_of_new_needs(live: Live) {
    Effect::new(move |known: Option<Vec<String>>| {
        let flow = live.flow.read();
        let needs = flow.status.next_action.steps().filter(|step| step.kind.needs_person());
        let titles: Vec<_> = needs.map(|step| step.title.clone()).collect();
        if let Some(new) =
            titles.iter().find(|title| known.as_ref().is_some_and(|known| !known.contains(title)))
        {
            browser::notify(new, &flow.status.project.name, &flow.status.project.id);
        }
        titles
    });
}

#[component]
fn CannotOpen(error: Error) -> impl IntoView {
    let (command, place) = (Command::new(), Place::here());
    let has_no_marker = error.code == ErrorCode::NoProject;
    let go_on = move || {
        command
            .send(api::answer_setup(place.workspace(), SetupAnswer::GoOnWithoutGates), |()| browser::reload())
    };
    let pin_state = crate::load::load(None, api::pin_state);
    let needs_pin = move || {
        let is_locked = pin_state.value.get().is_some_and(|pin| pin.unlocked_until.is_none());
        is_locked && command.error.get().is_some_and(|error| error.code == ErrorCode::PinRequired)
    };
    let offer = has_no_marker.then(|| {
        view! { <Button command primary=true on_press=go_on>"Go on without gates"</Button> }
    });
    view! {
        <main class="narrow">
            <section class="card stack">
                <h1>
                    {if has_no_marker { "No tests were found" } else { "This workspace cannot be opened" }}
                </h1>
                <p>{sentence(&error.detail)}</p>
                {has_no_marker.then(|| view! {
                    <p class="muted">
                        "Without gates, every change waits for your review. Gates are proposed once a merge brings a marker."
                    </p>
                })}
                <div class="actions">
                    {offer}
                    <Button command on_press=browser::reload>"Check again"</Button>
                    <Refusal command />
                </div>
                <Show when=needs_pin><pin::PinForm state=pin_state is_new=false /></Show>
            </section>
        </main>
    }
}
