//! Runs the project's app in a worktree of its own, with its services, until it is stopped.

use std::time::Duration;

use anyhow::Result;
use api::{Failure, FailureCode};
use git::Stopped;
use tokio::sync::oneshot;

use crate::job::{JobContext, PreviewJob};
use crate::process::JobEnvironment;
use crate::worktree::{ClaimedWorktree, Seeding, SetupLogs, WarmWorktree, WorktreeSetup};
use crate::{clock, logs};

const START_SECONDS: u32 = 300;

/// `listening` gets the app's port once that answers. Returns why the app has ended by itself, or else [`Stopped`].
pub(crate) async fn run(
    environment: &JobEnvironment,
    context: JobContext<'_>,
    job: &PreviewJob,
    mut claimed: ClaimedWorktree,
    listening: oneshot::Sender<u16>,
) -> Result<Failure> {
    let folder = tempfile::tempdir()?;
    let logs = SetupLogs { dir: folder.path(), prefix: "", live: Some(&job.live) };
    let seeding = Seeding::Uses.if_allowed(&job.reuse);
    let setup = WorktreeSetup { preparation: &job.preparation, environment, context, logs, seeding };
    let mut checkout = match setup.prepare(&job.commit, claimed.warm.take()).await {
        Ok(Ok(checkout)) => checkout,
        unprepared => {
            claimed.discard(context).await;
            return unprepared?.err().ok_or(Stopped.into());
        }
    };
    let ended = serve(environment, context, job, folder.path(), listening).await;
    checkout.services.stop().await;
    claimed
        .release(
            context,
            WarmWorktree { worktree: checkout.worktree, setup: checkout.setup, session_of: None },
        )
        .await;
    ended
}

async fn serve(
    environment: &JobEnvironment,
    context: JobContext<'_>,
    PreviewJob { command, live, .. }: &PreviewJob,
    folder: &std::path::Path,
    listening: oneshot::Sender<u16>,
) -> Result<Failure> {
    let mut log = logs::Writer::create(&folder.join("preview.log"))?;
    log.show(Some(live), "the app".to_owned());
    log.write(&environment.mask.whole(&format!("$ {command}\n")))?;
    let (argv, stop) = (command.argv(), context.stop.child_token());
    let app = async {
        let ended = environment.run_logged(&argv, &mut log, u32::MAX, &stop).await;
        stop.cancel();
        ended
    };
    let watch_port = async {
        let answered =
            stop.run_until_cancelled(clock::within(START_SECONDS, await_port(environment.port()))).await;
        match answered {
            Some(Some(())) => drop(listening.send(environment.port())),
            _ => stop.cancel(),
        }
        answered == Some(None)
    };
    let how = match tokio::join!(app, watch_port) {
        (_, true) => format!("did not listen on $SDLC_PORT within {START_SECONDS} s"),
        (ended, false) => ended?.map_or("ended, though it must keep running".to_owned(), |failed| failed.how),
    };
    let detail =
        format!("The preview's command {how}. Read its log, and correct the app or `preview.command`.");
    Ok(Failure::new(FailureCode::SetupFailed, detail))
}

async fn await_port(port: u16) {
    while tokio::net::TcpStream::connect(("localhost", port)).await.is_err() {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
