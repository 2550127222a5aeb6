//! `sdlc preview`: starts the app and prints its address. With no server running, it serves the app itself.

use anyhow::Result;
use api::{Action, ActionKind, ActionOutcome, Preview, PreviewQuery, PreviewStatus, TaskId};
use engine::Mode;

use super::args::{self, Global};
use super::client::{Client, POLL};
use super::{print, serve};
use crate::server::Listen;

pub(super) async fn run(
    global: &Global,
    args::Preview { target: args::PreviewTarget(task), stop }: args::Preview,
) -> Result<()> {
    let interrupted = serve::interruption()?;
    // Other commands will use this one as their server, so it must run their tasks.
    let mode = if stop { Mode::RecordOnly } else { Mode::Schedule };
    let client = Client::connect(global, mode, &Listen::on_any_port()).await?;
    if !stop {
        client.announce()?;
    }
    let done = tokio::select! {
        done = act(&client, if stop { ActionKind::StopPreview } else { ActionKind::Preview }, task) => done,
        () = interrupted => Ok(()),
    };
    client.close().await;
    done
}

async fn act(client: &Client, kind: ActionKind, task: Option<TaskId>) -> Result<()> {
    let outcome = client.post::<ActionOutcome>("/api/sdlc.action", &Action::new(kind, task)).await?;
    client.show(&outcome, |outcome| outcome.message.clone());
    if client.own.is_none() || kind == ActionKind::StopPreview {
        return Ok(());
    }

    print::progress("No server is running, so this command is one while the preview lasts. Ctrl-C stops it.");
    loop {
        tokio::time::sleep(POLL).await;
        let preview =
            client.get::<Preview>("/api/sdlc.preview", &PreviewQuery { task, run: None }).await?.value;
        match preview.status {
            PreviewStatus::Starting | PreviewStatus::Running => {}
            PreviewStatus::Failed => anyhow::bail!(preview.note.unwrap_or_default()),
            PreviewStatus::Off => {
                print::progress(&preview.note.unwrap_or_default());
                return Ok(());
            }
        }
    }
}
