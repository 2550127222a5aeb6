//! Reads `/agent` comments. Each is obeyed once, in the transaction that records it and queues its reply.

use anyhow::Result;
use domain::TaskId;
use domain::api::Thread;
use domain::github::{Directive, Errand};
use serde::Deserialize;

use super::{Liaison, listing};

#[derive(Deserialize)]
struct Comment {
    id: i64,
    body: Option<String>,
    user: Option<User>,
    issue_url: String,
    created_at: String,
    updated_at: String,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Access {
    /// GitHub gives `write` for a maintainer, and `read` for one who may triage.
    permission: String,
}

impl Liaison<'_> {
    pub(super) async fn take_directives(self, repository: &str) -> Result<()> {
        let Some(since) = self.state().await?.comments_since else { return Ok(()) };
        let query = [("since", &*since), ("sort", "updated"), ("direction", "asc")];
        let route = listing(&format!("/repos/{repository}/issues/comments"), &query);
        let comments: Vec<Comment> = self.github.all(&route).await?;
        for comment in &comments {
            self.consider(repository, comment).await?;
        }
        match comments.into_iter().map(|comment| comment.updated_at).max().filter(|newest| *newest > since) {
            Some(newest) => self.change_state(|state| state.comments_since = Some(newest)).await,
            None => Ok(()),
        }
    }

    async fn consider(self, repository: &str, comment: &Comment) -> Result<()> {
        let Some(asked) = comment.body.as_deref().and_then(Directive::in_comment) else { return Ok(()) };
        let number = comment.issue_url.rsplit('/').next().and_then(|number| number.parse().ok()).unwrap_or(0);
        let mut tx = self.workspace.read().await?;
        let Some((task, since)) = tx.task_of_thread(repository, number).await? else { return Ok(()) };
        if comment.created_at < since || tx.has_answered(comment.id).await? {
            return Ok(());
        }
        drop(tx);
        let asked = if !self.may_write(repository, comment.user.as_ref()).await? {
            Err("Only people with write access to this repository can give directives.".to_owned())
        } else if self.workspace.is_protected().await? {
            Err("This workspace is protected, so it takes no directives. Use the dashboard.".to_owned())
        } else {
            asked
        };
        let thread = Thread { repository: repository.to_owned(), number, url: String::new() };
        self.answer(comment.id, &thread, task, asked).await
    }

    async fn may_write(self, repository: &str, user: Option<&User>) -> Result<bool> {
        let Some(User { login }) = user else { return Ok(false) };
        let login: String = url::form_urlencoded::byte_serialize(login.as_bytes()).collect();
        match self
            .github
            .get::<Access>(&format!("/repos/{repository}/collaborators/{login}/permission"))
            .await
        {
            Err(fault) if fault.is(&[404]) => Ok(false),
            access => Ok(matches!(&*access?.permission, "admin" | "write")),
        }
    }

    async fn answer(
        self,
        comment: i64,
        thread: &Thread,
        task: TaskId,
        asked: Result<(Directive, &str), String>,
    ) -> Result<()> {
        let workspace = self.workspace;
        let is_replan = matches!(asked, Ok((Directive::Replan, _)));
        let inferred = if is_replan { workspace.infer().await? } else { Default::default() };
        let mut tx = workspace.write().await?;
        let family = tx.families(&[task]).await?;
        let mut board = tx.board(&family).await?;
        let (mut obeyed, earlier) = (board.clone(), board.workspace.github.errands.len());
        let outcome =
            asked.and_then(|asked| obeyed.obey(task, asked, &inferred).map_err(|refusal| refusal.detail));
        if outcome.is_ok() {
            board = obeyed;
        }
        // A replan's clean-up posts what it did, which is reply enough.
        let is_told = |errand: &Errand| errand.audience().is_some_and(|it| it.number == thread.number);
        if !board.workspace.github.errands[earlier..].iter().any(is_told) {
            board.reply(thread, outcome.unwrap_or_else(|refusal| format!("Nothing was done. {refusal}")));
        }
        tx.put_answered(comment).await?;
        workspace.conclude(tx, board, String::new()).await?;
        Ok(())
    }
}
