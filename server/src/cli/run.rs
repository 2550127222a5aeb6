//! `sdlc run`: starts a goal or a plan, and follows it until it is done or stuck.

use std::io::IsTerminal;
use std::path::{Component, Path};

use anyhow::Result;
use api::{EventKind, State, TaskId, TaskView, WaitingOn, *};
use engine::Mode;
use indicatif::ProgressBar;

use super::args::{Global, Run};
use super::base_check::Watcher;
use super::client::{Client, POLL, absolute};
use super::exit::Exit;
use super::{client, print, serve};

pub(super) async fn run(global: &Global, work: Run) -> Result<Exit> {
    let interrupted = serve::interruption()?;
    let client = Client::connect(global, Mode::Schedule, &work.listen).await?;
    let exit = tokio::select! {
        exit = start_and_watch(&client, work) => exit,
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

async fn start_and_watch(client: &Client, work: Run) -> Result<Exit> {
    let workspace = client.ensure_workspace(Path::new(&client.workspace)).await?;
    client.announce()?;
    let before = client.get::<Flow>("/api/sdlc.flow", &()).await?.value;
    // A config that is not valid is reported by the request that follows.
    if let Ok(start) =
        client.get::<StartingPoint>("/api/sdlc.startingPoint", &[("baseBranch", &work.base)]).await
    {
        let StartingPoint { branch, commit, subject, warnings, .. } = start.value;
        let project = &before.status.project;
        let has_unlanded = project.other_bases.iter().any(|other| other.base_branch == branch)
            || (branch == project.base_branch && project.unlanded > 0);
        let merged = if has_unlanded { " and the work that is not yet landed" } else { "" };
        print::progress(&format!("Starts from {branch}{merged}, at {} {subject}", commit.short()));
        warnings.iter().for_each(|warning| print::progress(&format!("Warning: {warning}")));
    }
    let watcher = Watcher::new(client).await;
    let root = start(client, work, Path::new(&before.status.project.path)).await?;
    print::progress(&format!("Watch {root} at {}", client.sign_in_link(workspace.as_deref())));
    let flow = watch(client, root, before, watcher).await?;

    let detail = client.get::<TaskDetail>("/api/sdlc.task", &[("id", root)]).await?;
    let task = &detail.value.task;
    client.show(&detail, |_| {
        format!("\n{root}: {}\n{}", task.progress().label(), print::next_action(&flow.status.next_action))
    });
    let has_failed = flow.tasks.iter().any(|task| belongs(&flow, task, root) && task.state == State::Failed);
    Ok(match task.state {
        State::Done => Exit::Done,
        State::Cancelled => Exit::Failed,
        _ if has_failed => Exit::Failed,
        _ => Exit::WaitsForPerson,
    })
}

/// A path is from the repository's root, unless it exists only as seen from the folder in which it was given.
fn from_root(path: String, root: &Path, folder: &Path) -> String {
    let first = path.trim_start_matches("./").split('/').next().unwrap_or_default();
    if !root.join(folder).join(first).exists() || (root.join(first).exists() && first != "..") {
        return path;
    }
    let mut whole = folder.to_owned();
    for part in Path::new(&path).components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            Component::CurDir => {}
            part => whole.push(part),
        }
    }
    whole.display().to_string()
}

async fn start(client: &Client, work: Run, root: &Path) -> Result<TaskId> {
    let Some(plan) = work.plan else {
        let here = Path::new(&client.workspace).canonicalize()?;
        let folder = here.strip_prefix(root).unwrap_or(Path::new(""));
        let goal = Goal {
            goal: work.goal.unwrap_or_default(),
            risk: work.risk,
            paths: work.paths.into_iter().map(|path| from_root(path, root, folder)).collect(),
            folder: folder.to_str().filter(|name| !name.is_empty()).map(str::to_owned),
            profile: work.profile,
            candidates: work.candidates,
            backlog: false,
            base_branch: work.base,
            attachments: client::attachments(&work.attachments)?,
        };
        return Ok(client.post::<Launched>("/api/sdlc.tasks.run", &goal).await?.value.task_id);
    };
    let import = Import { path: Some(absolute(&plan)?), base_branch: work.base, ..Import::default() };
    let imported = client.post::<Imported>("/api/sdlc.import", &import).await?.value;
    imported.warnings.iter().for_each(|warning| print::progress(&format!("Warning: {warning}")));
    if imported.existing > 0 {
        let steps = api::text::count(imported.existing as usize, "step");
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
fn belongs(flow: &Flow, task: &TaskView, root: TaskId) -> bool {
    let mut lineage = std::iter::successors(Some(task), |step| flow.task(step.parent_id?));
    lineage.any(|task| task.id == root || task.parent_id == Some(root))
}

async fn watch(client: &Client, root: TaskId, mut flow: Flow, mut watcher: Watcher<'_>) -> Result<Flow> {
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

        let checking = watcher.poll(&spinner).await?;
        let next = &flow.status.next_action;
        let is_held_up = next.steps().any(|step| !matches!(step.setup, None | Some(SetupNeed::Gates { .. })));
        // A task that mends the base is no step of ours, and ends the hold by itself.
        let is_being_fixed = flow.tasks.iter().any(|task| task.fixes_base && task.progress().is_in_flight());
        let has_hold = flow
            .tasks
            .iter()
            .any(|task| matches!(task.waiting_on, Some(WaitingOn::Base | WaitingOn::Credit)));
        let is_held = has_hold && !is_being_fixed && flow.status.totals.needs_you > 0;
        let is_moving = |task: &TaskView| match task.waiting_on {
            Some(WaitingOn::Person) => waits_for_answers,
            _ if task.progress().is_waiting_change() => flow.status.totals.checked_again > 0 && !is_held_up,
            _ if task.state == State::Ready && is_held && flow.status.totals.parallelism.active == 0 => false,
            _ => task.progress().is_in_flight() && (task.state.is_running() || !is_held_up),
        };
        if !flow.tasks.iter().any(|task| belongs(&flow, task, root) && is_moving(task)) {
            spinner.finish_and_clear();
            return Ok(flow);
        }
        spinner.set_message(checking.unwrap_or_else(|| print::plain(&print::step_in_brief(&next.first))));
        spinner.tick();
        tokio::time::sleep(POLL).await;
    }
}
