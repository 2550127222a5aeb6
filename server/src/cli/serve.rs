//! `serve`, `demo` and `open`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use api::{Action, ActionKind, ActionOutcome, Import, Imported};
use engine::Mode;
use tokio::signal::unix::{SignalKind, signal};

use super::args::{Global, Serve};
use super::client::{Client, absolute, data_dir};
use super::print;
use crate::demo;

/// Listens from now on, so that a signal during start-up is not lost.
pub(super) fn interruption() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

pub(super) async fn serve(global: &Global, dirs: Vec<PathBuf>, options: &Serve) -> Result<()> {
    host(global, options, async |client| {
        let mut first = None;
        for dir in dirs.iter().chain(&global.directory) {
            first = first.or(client.ensure_workspace(dir).await?);
        }
        Ok(first)
    })
    .await
}

pub(super) async fn demo(global: Global, options: &Serve) -> Result<()> {
    let scratch = tempfile::Builder::new().prefix("sdlc-demo-").tempdir()?;
    let repository = demo::create(scratch.path())?;
    // The demo's rows would be litter in a real data directory.
    let global = Global {
        data_dir: Some(scratch.path().join("data")),
        worktree_dir: Some(scratch.path().join("worktrees")),
        directory: Some(repository.clone()),
        ..global
    };
    host(&global, options, async |client| {
        let id = client.ensure_workspace(&repository).await?;
        let plan = Import { content: Some(demo::PLAN.to_owned()), ..Import::default() };
        client.post::<Imported>("/api/sdlc.import", &plan).await?;
        client.post::<ActionOutcome>("/api/sdlc.action", &Action::new(ActionKind::Dispatch, None)).await?;
        print::line(&format!(
            "This is a demo. The agent is a script and calls no model; the worktrees, gates and merges are real.\n\
             Everything is deleted when you stop it. To use the command line on it:\n  sdlc --data-dir {} -C {} status\n",
            absolute(&scratch.path().join("data"))?,
            absolute(&repository)?
        ));
        Ok(id)
    })
    .await
}

/// Serves until interrupted. `prepare` returns the id of the workspace to open.
async fn host(
    global: &Global,
    options: &Serve,
    prepare: impl AsyncFnOnce(&Client) -> Result<Option<String>>,
) -> Result<()> {
    let interrupted = interruption()?;
    let client = Client::connect(global, Mode::Schedule, &options.listen).await?;
    if client.own.is_none() {
        bail!(
            "sdlc already serves this data directory at {} (process {}). Open it with `sdlc open`, add to it with \
             `sdlc workspace add DIR`, or use another --data-dir.",
            client.server.url,
            client.server.pid
        );
    }
    let prepared = prepare(&client).await.and_then(|workspace| client.announce().map(|()| workspace));
    if let Ok(workspace) = &prepared {
        let link = client.sign_in_link(workspace.as_deref());
        print::line(&format!(
            "SDLC Flow is running at {}\nSign in: {link}\nPress Ctrl-C to stop.",
            client.server.url
        ));
        // Under `cargo leptos watch`, every rebuild would open another tab.
        if !options.no_open && std::env::var_os("LEPTOS_WATCH").is_none() {
            open_browser(&link);
        }
        interrupted.await;
    }
    client.close().await;
    prepared.map(drop)
}

pub(super) fn open(global: &Global) -> Result<()> {
    let data = data_dir(global)?;
    let server = if data.try_lock()?.is_none() { data.server() } else { None };
    let link = server.context("No server is running. Start one with `sdlc serve`")?.sign_in_url;
    print::line(&link);
    open_browser(&link);
    Ok(())
}

/// On a machine with no browser, the printed link is the way in.
fn open_browser(link: &str) {
    open::that_detached(link).ok();
}
