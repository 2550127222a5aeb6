//! `sdlc run`: starts a goal or a plan, and follows it until it is done or stuck.

use std::io::IsTerminal;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use domain::api::*;
use domain::{EventKind, State, Task, TaskId, WaitingOn};
use engine::Mode;
use indicatif::ProgressBar;

use super::args::{Global, Run};
use super::client::{Client, absolute};
use super::{Exit, print, serve};

const POLL: Duration = Duration::from_millis(250);

pub(super) async fn run(global: &Global, work: Run) -> Result<Exit> {
    let interrupted = serve::interruption()?;
    let client = Client::connect(global, Mode::Schedule, &work.listen).await?;
    let exit = tokio::select! {
        exit = start_and_follow(&client, work) => exit,
        () = interrupted => {
            print::progress(match client.own {
                Some(_) => "Stopping. The work so far is saved, and `sdlc serve` goes on with it.",
                None => "No longer watching. The server goes on with the work.",
            });
            Ok(Exit::Failed)
        }
    };
    client.close().await;
    exit
}

async fn start_and_follow(client: &Client, work: Run) -> Result<Exit> {
    let workspace = client.ensure_workspace(Path::new(&client.workspace)).await?;
    client.announce()?;
    let before = client.get::<Flow>("/api/sdlc.flow", &()).await?.value;
    let root = start(client, work).await?;
    print::progress(&format!("Watch {root} at {}", client.sign_in_link(workspace.as_deref())));
    let flow = follow(client, root, before).await?;

    let detail = client.get::<TaskDetail>("/api/sdlc.task", &[("id", root)]).await?;
    let task = &detail.value.task;
    client.show(&detail, |_| {
        format!("\n{root}: {}\n{}", task.standing(), print::next_action(&flow.status.next_action))
    });
    let has_failed = flow.tasks.iter().any(|task| belongs(&flow, task, root) && task.state == State::Failed);
    Ok(match task.state {
        State::Done => Exit::Done,
        State::Cancelled => Exit::Failed,
        _ if has_failed => Exit::Failed,
        _ => Exit::WaitsForPerson,
    })
}

async fn start(client: &Client, work: Run) -> Result<TaskId> {
    let Some(plan) = work.plan else {
        let goal = Goal {
            goal: work.goal.unwrap_or_default(),
            risk: work.risk,
            paths: work.paths,
            profile: work.profile,
            candidates: work.candidates,
            backlog: false,
        };
        return Ok(client.post::<Launched>("/api/sdlc.tasks.run", &goal).await?.value.task_id);
    };
    let import = Import { path: Some(absolute(&plan)?), ..Import::default() };
    let imported = client.post::<Imported>("/api/sdlc.import", &import).await?.value;
    imported.warnings.iter().for_each(|warning| print::progress(&format!("Warning: {warning}")));
    if imported.existing > 0 {
        let steps = domain::text::count(imported.existing as usize, "step");
        print::progress(&format!("Not added again: {steps} from an earlier import."));
    }
    // A plan that was run before adds nothing, and may have nothing left to start.
    let parent = client.get::<TaskDetail>("/api/sdlc.task", &[("id", imported.parent_id)]).await?.value.task;
    if parent.state == State::Backlog {
        let dispatch = Action::new(ActionKind::Dispatch, Some(parent.id));
        client.post::<ActionOutcome>("/api/sdlc.action", &dispatch).await?;
    }
    Ok(parent.id)
}

/// The root itself, its steps, and theirs.
fn belongs(flow: &Flow, task: &Task, root: TaskId) -> bool {
    let mut lineage = std::iter::successors(Some(task), |step| flow.task(step.parent_id?));
    lineage.any(|task| task.id == root || task.parent_id == Some(root))
}

async fn follow(client: &Client, root: TaskId, mut flow: Flow) -> Result<Flow> {
    // Ending our own server would stop an agent that only needs an answer, so a person at a terminal is waited for.
    let waits_for_answers = std::io::stderr().is_terminal() && !client.as_json;
    let spinner = ProgressBar::new_spinner();
    loop {
        let seen = flow.cursor;
        flow.merge(
            client.get::<Flow>("/api/sdlc.flow", &FlowQuery { after: Some(seen), task: None }).await?.value,
        );
        let is_ours = |id| flow.task(id).is_some_and(|task| belongs(&flow, task, root));
        for event in flow.events.iter().filter(|event| event.id > seen && event.kind != EventKind::Updated) {
            if let Some(id) = event.task_id.filter(|&id| is_ours(id)) {
                spinner.suspend(|| print::progress(&format!("{id:<5} {}", event.message)));
            }
        }

        let next = &flow.status.next_action;
        let is_held_up = next.steps().any(|step| !matches!(step.setup, None | Some(SetupNeed::Gates { .. })));
        let is_moving = |task: &Task| match task.waiting_on {
            Some(WaitingOn::Person) => waits_for_answers,
            _ => task.is_in_flight() && (task.state.is_running() || !is_held_up),
        };
        if !flow.tasks.iter().any(|task| belongs(&flow, task, root) && is_moving(task)) {
            spinner.finish_and_clear();
            return Ok(flow);
        }
        spinner.set_message(print::plain(&print::step_in_brief(&next.first)));
        spinner.tick();
        tokio::time::sleep(POLL).await;
    }
}
