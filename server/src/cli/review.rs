//! `sdlc review`: gives a verdict and, when no server runs, merges what it has approved.

use anyhow::{Result, ensure};
use api::{
    ActionOutcome, Approvals, Comment, CommitId, EventKind, Flow, FlowQuery, NextKind, ReadChange, Review,
    SetupNeed, State, TaskDetail, TaskId, TaskView, Verdict,
};
use engine::Mode;

use super::args::{self, Global};
use super::client::{Client, POLL};
use super::requests::ONLY_RECORDED;
use super::{client, print, serve};
use crate::server::Listen;

pub(super) async fn run(global: &Global, args: args::Review) -> Result<()> {
    ensure!(
        args.ids.len() == 1 || (args.approve && args.commit.is_none() && args.message.is_none()),
        "Several tasks can only be approved, and with no --commit or --message. Name one task"
    );
    let interrupted = serve::interruption()?;
    let mode = if args.approve { Mode::MergeOnly } else { Mode::RecordOnly };
    let client = Client::connect(global, mode, &Listen::on_any_port()).await?;
    let done = tokio::select! {
        done = give_verdict(&client, args) => done,
        () = interrupted => Err(anyhow::anyhow!("Stopped. `sdlc serve` merges what was approved")),
    };
    client.close().await;
    done
}

async fn give_verdict(client: &Client, args: args::Review) -> Result<()> {
    let args::Review { ids, approve, message, changes, reject, keep, attachments, commit, reviewer } = args;
    let attachments = client::attachments(&attachments)?;
    let before = client.get::<Flow>("/api/sdlc.flow", &()).await?.value;
    let mut read = Vec::new();
    for &id in &ids {
        let detail = client.get::<TaskDetail>("/api/sdlc.task", &[("id", id)]).await?.value;
        match detail.task.state {
            State::Accepted | State::Merging | State::Done if ids.len() > 1 => {
                print::progress(&format!("{id} needs no verdict."))
            }
            _ => read.push(ReadChange {
                commit_message: None,
                task_id: id,
                commit: full_commit(&detail, commit.as_deref().unwrap_or_default())?,
            }),
        }
    }
    let outcome = if let ([_], [ReadChange { task_id, commit, .. }]) = (&ids[..], &read[..]) {
        let verdict = match (&changes, &reject) {
            (Some(_), _) => Verdict::Changes,
            (_, Some(_)) => Verdict::Reject,
            _ => Verdict::Approve,
        };
        let comments = Vec::from_iter(changes.or(reject).map(|text| Comment {
            keep_as_rule: keep,
            attachments,
            ..Comment::general(text)
        }));
        let review = Review {
            task_id: *task_id,
            commit: commit.clone(),
            verdict,
            reviewer,
            comments,
            commit_message: message,
        };
        client.post::<ActionOutcome>("/api/sdlc.review", &review).await?
    } else {
        client.post("/api/sdlc.approve", &Approvals { reviewer, changes: read }).await?
    };
    client.show(&outcome, |outcome| outcome.message.clone());
    match client.own {
        Some(_) if approve => watch_merges(client, before, &ids).await?,
        Some(_) if outcome.value.changed.iter().any(|task| !task.state.is_final()) => {
            print::progress(ONLY_RECORDED)
        }
        _ => {}
    }
    Ok(())
}

/// Completes the start of a hash, the waiting commit first. Anything else goes to the server as it is, to be refused.
fn full_commit(TaskDetail { task, runs, .. }: &TaskDetail, start: &str) -> Result<CommitId> {
    let id = task.id;
    ensure!(
        !start.is_empty() || task.candidates.is_empty() || !task.progress().waits_for_review(),
        "{id} has several candidates. Pick one with --commit; `sdlc show {id}` lists them"
    );
    let earlier = runs.iter().rev().filter_map(|run| run.commit.clone());
    let mut known = task.finished_work().into_iter().map(|work| work.commit).chain(earlier);
    Ok(known.find(|commit| commit.starts_with(start)).unwrap_or_else(|| CommitId(start.to_owned())))
}

/// Returns when the merge queue is empty, or cannot go on.
async fn watch_merges(client: &Client, mut flow: Flow, approved: &[TaskId]) -> Result<()> {
    let is_moving = |task: &TaskView| match task.state {
        State::Accepted | State::Merging => task.waiting_on.is_none(),
        State::Verifying => task.waiting_on.is_none() && approved.contains(&task.id),
        _ => false,
    };
    loop {
        let seen = flow.cursor;
        flow.merge(client.get("/api/sdlc.flow", &FlowQuery { after: Some(seen), task: None }).await?.value);
        let news =
            flow.events.iter().filter(|event| event.id > seen && event.kind == EventKind::StateChanged);
        for event in news.filter(|event| matches!(event.to, Some(State::Done | State::Failed))) {
            event.task_id.iter().for_each(|id| print::progress(&format!("{id:<5} {}", event.message)));
        }
        let mut setup = flow.status.next_action.steps().filter(|step| step.kind == NextKind::Setup);
        let obstacle = setup
            .find(|step| matches!(step.setup, None | Some(SetupNeed::Config | SetupNeed::Checkout { .. })));
        if let Some(step) = obstacle {
            print::progress(&format!("Nothing more merges for now. {}: {}", step.title, step.detail));
            return Ok(());
        }
        if !flow.tasks.iter().any(is_moving) {
            break;
        }
        tokio::time::sleep(POLL).await;
    }
    for task in approved.iter().filter_map(|&id| flow.task(id)).filter(|task| !task.state.is_final()) {
        let next = if task.state == State::Ready {
            "It needs an agent, which `sdlc serve` starts"
        } else {
            task.progress().label()
        };
        print::progress(&format!("{:<5} Not merged yet. {next}.", task.id));
    }
    Ok(())
}
