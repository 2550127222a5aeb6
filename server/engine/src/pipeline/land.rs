//! Fast-forwards the user's base branch to the integration branch. Nothing is pushed.

use std::time::Duration;

use anyhow::Result;
use domain::api::ActionOutcome;
use domain::config::Config;
use domain::{Error, State, Task, TaskKind, text};

use crate::Mode;
use crate::branches::Branches;
use crate::git::Repo;
use crate::git::refs::{self, Update};
use crate::workspace::Workspace;

/// How long `land` waits for the user's new commits to pass the merge queue.
const PATIENCE: Duration = Duration::from_secs(60);

impl Workspace {
    pub(crate) async fn land(&self) -> Result<ActionOutcome> {
        let Branches { base_name, base, integration, .. } = self.sync_for_landing(&self.config()?).await?;
        let outcome = |message, commit| ActionOutcome { message, changed: Vec::new(), commit: Some(commit) };
        let (from, to) = (&base.commit, &integration.commit);
        if self.repo.is_ancestor(to, from).await? {
            let board = self.read().await?.board(&[]).await?;
            let queued: Vec<_> = board
                .open_tasks()
                .filter(|task| matches!(task.state, State::Accepted | State::Merging))
                .map(|task| task.id)
                .collect();
            let message = match &queued[..] {
                [] => format!("{base_name} already has everything."),
                ids => format!(
                    "Nothing landed. Still to be merged, which needs `sdlc serve` running: {}. Then land again.",
                    text::list(ids)
                ),
            };
            return Ok(outcome(message, base.commit));
        }
        if !self.repo.is_ancestor(from, to).await? {
            return Err(Error::refused(format!("{base_name} has just got new commits. Land again.")).into());
        }
        let changes = text::count(self.repo.task_merges(to, &[from]).await?.len(), "change");
        match &base.checkout {
            Some(checkout) => Repo::fast_forward(checkout, to).await?.map_err(|reason| explain(&reason))?,
            None => {
                self.repo
                    .update_refs("land", &[Update::Swap { name: &refs::branch(&base_name), from, to }])
                    .await?
            }
        }
        let message = format!("Landed {changes} on {base_name}, now at {}.", to.short());
        self.note(message.clone()).await?;
        Ok(outcome(message, integration.commit))
    }

    async fn sync_for_landing(&self, config: &Config) -> Result<Branches> {
        // A sync that was cancelled is needed after all.
        self.edit(&[], |board| Ok(board.workspace.sync_offered.take())).await?;
        let mut news = self.news.subscribe();
        let deadline = tokio::time::Instant::now() + PATIENCE;
        loop {
            self.sync(config).await?;
            let board = self.read().await?.board(&[]).await?;
            let Some(Task { id, title, .. }) = board.open_tasks().find(|task| task.kind != TaskKind::Work)
            else {
                return self.branches(config).await;
            };
            let is_scheduled = self.shared.mode == Mode::Schedule;
            let may_finish = is_scheduled && board.task(*id)?.is_in_flight();
            if !may_finish || tokio::time::timeout_at(deadline, news.changed()).await.is_err() {
                let next = if is_scheduled {
                    "Land again once it is done."
                } else {
                    "Run `sdlc serve`, then land again."
                };
                return Err(Error::refused(format!("{id} must finish first: {title}. {next}")).into());
            }
        }
    }
}

/// Git lists the files that are in the way on lines that start with a tab.
fn explain(reason: &str) -> Error {
    let files: Vec<_> = reason.lines().filter_map(|line| line.strip_prefix('\t')).collect();
    Error::refused(match files.is_empty() {
        true => format!("Git would not fast-forward, and nothing changed: {}", reason.trim()),
        false => format!(
            "Landing would overwrite your uncommitted changes to {}. Commit, stash or move them, then land again.",
            text::list(files)
        ),
    })
}
