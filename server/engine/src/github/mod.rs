//! Keeps a workspace and its repository on GitHub in step. All of it is by polling, so no public address is needed.

mod client;
mod directives;
mod errands;
mod issues;
mod pulls;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use domain::api::Thread;
use domain::github::Correspondence;
use serde::Deserialize;
use tokio::time::{Instant, sleep, sleep_until};

pub(crate) use client::{GitHub, listing};

use self::client::Fault;
use crate::workspace::Workspace;

/// News often comes in bursts, and one look serves a whole burst.
const PAUSE_AFTER_NEWS: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
struct Liaison<'a> {
    workspace: &'a Workspace,
    github: &'a GitHub,
}

/// The fields that issues and pull requests share.
#[derive(Deserialize)]
struct Item {
    number: u64,
    html_url: String,
    updated_at: String,
}

impl Item {
    fn thread(&self, repository: &str) -> Thread {
        // It becomes a link on the dashboard.
        let url = Some(self.html_url.clone()).filter(|url| url.starts_with("http")).unwrap_or_default();
        Thread { repository: repository.to_owned(), number: self.number, url }
    }
}

fn route(thread: &Thread, kind: &str) -> String {
    format!("/repos/{}/{kind}/{}", thread.repository, thread.number)
}

impl Workspace {
    /// Records which repository `origin` is, if the server can reach it.
    pub(crate) async fn find_on_github(&self) -> Result<Option<String>> {
        let repository = match &self.shared.github {
            Some(github) => self.repo.origin().await.filter(|it| github.hosts(it)).map(|it| it.repository),
            None => None,
        };
        let known = self.read().await?.workspace_state().await?.github;
        if known.repository != repository {
            self.edit(&Vec::from_iter(known.pull_requests), |board| {
                board.found_on_github(repository.clone())
            })
            .await?;
        }
        Ok(repository)
    }
}

pub(crate) async fn run(workspace: Arc<Workspace>) {
    let Some(github) = &workspace.shared.github else { return };
    let liaison = Liaison { workspace: &workspace, github };
    // Apart, because a pull request's gates may take long, and directives should be heard meanwhile.
    let correspond =
        workspace.stopping.run_until_cancelled(liaison.repeat(|is_due| liaison.correspond(is_due)));
    tokio::join!(correspond, liaison.repeat(|_| liaison.open_pull_requests()));
}

impl Liaison<'_> {
    /// Takes a turn on news and at each poll, which it tells `turn`. After a fault it waits for the next poll.
    async fn repeat<F: Future<Output = Result<()>>>(self, turn: impl Fn(bool) -> F) {
        let (mut news, mut due) = (self.workspace.news.subscribe(), Instant::now());
        let mut last_complaint = String::new();
        loop {
            let is_due = due <= Instant::now();
            if is_due {
                due = Instant::now() + self.github.poll;
            }
            let outcome = turn(is_due).await;
            let complaint = outcome.as_ref().err().map(|fault| format!("{fault:#}")).unwrap_or_default();
            let is_new = (is_due || outcome.is_err())
                && std::mem::replace(&mut last_complaint, complaint) != last_complaint;
            if is_new && outcome.is_err() && !self.workspace.stopping.is_cancelled() {
                self.workspace
                    .note(format!("Warning: {last_complaint}. Trying again at the next poll"))
                    .await
                    .ok();
            }
            tokio::select! {
                biased;
                () = self.workspace.stopping.cancelled() => return,
                () = sleep_until(due) => {}
                _ = news.changed(), if outcome.is_ok() => sleep(PAUSE_AFTER_NEWS).await,
            }
        }
    }

    /// One part's trouble does not hold up the others.
    async fn correspond(self, is_due: bool) -> Result<()> {
        let mut outcomes = Vec::new();
        if is_due && let Some(repository) = self.workspace.find_on_github().await? {
            outcomes.push(self.take_issues(&repository).await);
            outcomes.push(self.take_directives(&repository).await);
            outcomes.push(self.follow_pull_requests().await);
        }
        outcomes.extend([self.run_errands().await, self.update_labels().await]);
        outcomes.into_iter().collect()
    }

    async fn state(self) -> Result<Correspondence> {
        Ok(self.workspace.read().await?.workspace_state().await?.github)
    }

    async fn change_state(self, change: impl FnOnce(&mut Correspondence)) -> Result<()> {
        let changed = self.workspace.edit(&[], |board| {
            change(&mut board.workspace.github);
            Ok(())
        });
        changed.await
    }
}
