//! Starts, describes and stops previews.

use domain::BaseBranch;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use api::config::{self, Config};
use api::{ActionOutcome, CommitId, Error, Preview, PreviewQuery, PreviewStatus, Result, TaskId, text};
use runner::{PreviewJob, Reuse, Stopped};
use tokio::sync::{Notify, oneshot};

use crate::detection;
use crate::workspace::{PreviewPhase as Phase, PreviewRun, Workspace};

const MAX_LOG_BYTES: u64 = 32 * 1024;

async fn commit_to_show(workspace: &Workspace, PreviewQuery { task, run }: PreviewQuery) -> Result<CommitId> {
    let Some(id) = task else {
        let is_any_waiting = workspace
            .db
            .state()
            .await?
            .base(&BaseBranch::USUAL)
            .proposed
            .as_ref()
            .is_some_and(|last| !last.changes.is_empty());
        let proposed = if is_any_waiting {
            workspace.repo.resolve(&git::refs::proposed(&BaseBranch::USUAL)).await?
        } else {
            None
        };
        return Ok(if let Some(commit) = proposed {
            commit
        } else {
            workspace.branches.integration_tip(&BaseBranch::USUAL).await?
        });
    };
    let tx = workspace.db.read().await?;
    let commit = match run {
        Some(run) if run.task != id => {
            return Err(Error::bad_request(format!("{run} is not a run of {id}. Name one of its own.")));
        }
        Some(run) => tx.run(run)?.commit,
        None => tx.task(id)?.work.map(|work| work.commit),
    };
    commit.ok_or_else(|| {
        Error::refused(format!("{id} has no change to preview. It gets one when its agent has ended."))
    })
}

fn url(workspace: &Workspace, port: u16) -> String {
    let host = workspace.shared.public_url.split(['/', ':']).nth(3).unwrap_or_default();
    api::preview_url(host, port)
}

pub(super) async fn describe(workspace: &Workspace, query: PreviewQuery) -> Result<Preview> {
    let (command, wanted) =
        (workspace.config.load()?.preview.command, commit_to_show(workspace, query).await?);
    let run = workspace.previews.of(query.task);
    let output = run.as_ref().map(|run| {
        let end = run.output.read(None).position;
        run.output.read(Some(end.saturating_sub(MAX_LOG_BYTES)))
    });
    let output = output.unwrap_or_default();
    let (status, port, note) = match run.as_ref().map(|run| run.phase.borrow().clone()) {
        None => (PreviewStatus::Off, None, None),
        Some(Phase::Starting) => {
            (PreviewStatus::Starting, None, output.step.map(|step| format!("Starting {step}.")))
        }
        Some(Phase::Running { port }) => (PreviewStatus::Running, Some(port), None),
        Some(Phase::Stopped { why }) => (PreviewStatus::Off, None, Some(why)),
        Some(Phase::Failed { why }) => (PreviewStatus::Failed, None, Some(why)),
    };
    Ok(Preview {
        status,
        proposed_command: if command.is_none() {
            detection::preview_command(&workspace.repo, &wanted).await?
        } else {
            None
        },
        is_current: run
            .as_ref()
            .is_some_and(|run| run.commit == wanted && Some(&run.command) == command.as_ref()),
        command: command.map(|command| command.to_string()),
        commit: run.map(|run| run.commit.clone()),
        url: port.map(|port| url(workspace, port)),
        port,
        note,
        log: output.output,
    })
}

/// Returns once the app answers.
pub(super) async fn start(workspace: &Arc<Workspace>, query: PreviewQuery) -> Result<ActionOutcome> {
    let (config, commit) = (workspace.config.load()?, commit_to_show(workspace, query).await?);
    let Some(command) = config.preview.command.clone() else {
        let example = detection::preview_command(&workspace.repo, &commit).await?;
        let example = example
            .map_or("one that serves the app on $SDLC_PORT".to_owned(), |command| format!("`{command}`"));
        return Err(Error::refused(format!(
            "There is no `preview.command` in {}. Set it to {example}.",
            config::FILE
        )));
    };
    let (run, is_new) =
        workspace.previews.find_or_add(query.task, commit, command, workspace.stopping.child_token());
    if is_new {
        workspace.spawn_loop(run_to_end(workspace.clone(), config, run.clone()));
    }
    let mut phases = run.phase.subscribe();
    let phase = phases
        .wait_for(|phase| !matches!(phase, Phase::Starting))
        .await
        .context("The preview is gone")?
        .clone();
    match phase {
        Phase::Running { port } => {
            let url = url(workspace, port);
            let message = format!("The preview of {} is at {url}", name(query.task));
            Ok(ActionOutcome { message, url: Some(url), ..ActionOutcome::default() })
        }
        Phase::Failed { why } => {
            Err(Error::refused(format!("{why}\n{}", run.output.read(None).output).trim_end()))
        }
        _ => Err(Error::refused("The preview was stopped before it was ready. Start it again.")),
    }
}

pub(super) async fn stop(workspace: &Workspace, task: Option<TaskId>) -> ActionOutcome {
    if let Some(run) = workspace.previews.of(task) {
        run.stop.cancel();
        let has_ended = |phase: &Phase| matches!(phase, Phase::Stopped { .. } | Phase::Failed { .. });
        run.phase.subscribe().wait_for(has_ended).await.ok();
    }
    ActionOutcome {
        message: format!("The preview of {} is stopped.", name(task)),
        ..ActionOutcome::default()
    }
}

fn name(task: Option<TaskId>) -> String {
    task.map_or("sdlc/proposed".to_owned(), |id| id.to_string())
}

async fn run_to_end(workspace: Arc<Workspace>, config: Config, run: Arc<PreviewRun>) {
    let command = run.command.clone();
    let (preparation, reuse) = ((&config).into(), Reuse::up_to(1, &config));
    let job =
        PreviewJob { commit: run.commit.clone(), preparation, reuse, command, live: run.output.clone() };
    let (listening, port) = oneshot::channel();
    let idle_limit = Duration::from_secs(config.preview.idle_seconds.into());
    let app = async {
        let _stops_the_proxy = run.stop.clone().drop_guard();
        workspace.executor.preview(job, listening, &run.stop).await
    };
    let proxy = async {
        let _stops_the_app = run.stop.clone().drop_guard();
        serve_until_idle(&workspace, &run, port.await?, idle_limit).await
    };
    let (ended, served) = tokio::join!(app, run.stop.run_until_cancelled(proxy));
    let phase = match (ended, served) {
        (Ok(failure), _) => Phase::Failed { why: failure.detail },
        (_, Some(Ok(()))) => Phase::Stopped {
            why: format!(
                "It stopped after {} with no request.",
                text::duration(idle_limit.as_millis() as u64)
            ),
        },
        (Err(error), _) if !error.is::<Stopped>() => Phase::Failed { why: format!("{error:#}.") },
        (_, Some(Err(error))) if !error.is::<oneshot::error::RecvError>() => {
            Phase::Failed { why: format!("{error:#}.") }
        }
        _ => Phase::Stopped { why: "It was stopped.".to_owned() },
    };
    run.phase.send_replace(phase);
}

async fn serve_until_idle(
    workspace: &Workspace,
    run: &PreviewRun,
    app_port: u16,
    limit: Duration,
) -> anyhow::Result<()> {
    let on_request = Arc::new(Notify::new());
    let port = workspace.shared.preview_proxy.start(app_port, on_request.clone(), run.stop.clone())?;
    run.phase.send_replace(Phase::Running { port });
    while tokio::time::timeout(limit, on_request.notified()).await.is_ok() {}
    Ok(())
}
