//! Diffs, comparisons, a reviewer's notes, and verdicts.

use std::sync::Arc;

use anyhow::Context;
use api::services::{Caller, Reviews};
use api::{
    ActionOutcome, CommitId, CompareQuery, Comparison, DiffPage, DiffQuery, Draft, DraftEdit, Error, Result,
    Review, Run, RunId,
};
use async_trait::async_trait;
use domain::board::{candidates, verdict};
use domain::{access, compare};
use render::{Highlighter, RowRequest};

use super::registry::Registry;
use crate::person_commits;

const FILES_PER_PAGE: usize = 500;

pub(crate) struct ReviewService {
    pub registry: Arc<Registry>,
    pub highlighter: Arc<Highlighter>,
}

fn commit_of(run: &Run) -> Result<CommitId> {
    let none =
        || Error::refused(format!("{} has no commit. A run gets one when its agent has ended.", run.id));
    run.commit.clone().ok_or_else(none)
}

#[async_trait]
impl Reviews for ReviewService {
    async fn diff(&self, _: &Caller, workspace: &str, query: DiffQuery) -> Result<DiffPage> {
        let workspace = self.registry.bootstrapped(workspace).await?;
        let run = workspace.db.read().await?.run(query.run).await?;
        let commit = commit_of(&run)?;
        let base = match query.against {
            Some(other) => commit_of(&workspace.db.read().await?.run(other).await?)?,
            None => run.base,
        };
        let mut files = workspace.repo.changes(&base, &commit).await?;
        let (added, removed) = (files.iter().map(|f| f.added).sum(), files.iter().map(|f| f.removed).sum());
        let (total_files, offset) = (files.len(), query.offset.unwrap_or(0));

        let mut file = None;
        if let Some(path) = query.file {
            files.retain(|change| change.path == path);
            let missing = || {
                Error::not_found(format!("This change does not touch {path}. Leave out `file` for a list."))
            };
            let (patch, truncated) =
                workspace.repo.whole_patch(&base, &commit, files.first().ok_or_else(missing)?).await?;
            let expand =
                query.expand.iter().flat_map(|gaps| gaps.split(',')).filter_map(|gap| gap.parse().ok());
            let request = RowRequest { path, offset, expand: expand.collect(), truncated };
            let highlighter = (query.html == Some(true)).then(|| self.highlighter.clone());
            let rows = tokio::task::spawn_blocking(move || {
                render::file_diff(&patch, &request, highlighter.as_deref())
            });
            file = Some(rows.await.context("Rendering the diff failed")?);
        } else {
            files = files.into_iter().skip(offset).take(FILES_PER_PAGE).collect();
        }
        Ok(DiffPage { base, commit, files, total_files, added, removed, file })
    }

    async fn compare(&self, _: &Caller, workspace: &str, query: CompareQuery) -> Result<Comparison> {
        if let Some(stray) = [query.a, query.b].iter().find(|run| run.task != query.task) {
            return Err(Error::bad_request(format!(
                "{stray} is not a run of {}. Name two of its own.",
                query.task
            )));
        }
        let workspace = self.registry.bootstrapped(workspace).await?;
        let mut tx = workspace.db.read().await?;
        let (a, b, events) =
            (tx.run(query.a).await?, tx.run(query.b).await?, tx.events_of(query.task, 5000).await?);
        drop(tx);
        let files = match (&a.commit, &b.commit) {
            (Some(a), Some(b)) => workspace.repo.changes(a, b).await?,
            _ => Vec::new(),
        };
        Ok(compare::runs(a, b, &events, files))
    }

    async fn draft(&self, _: &Caller, workspace: &str, run: RunId) -> Result<Draft> {
        Ok(self.registry.bootstrapped(workspace).await?.db.read().await?.draft(run).await?)
    }

    async fn edit_draft(
        &self,
        caller: &Caller,
        workspace: &str,
        run: RunId,
        edit: DraftEdit,
    ) -> Result<Draft> {
        if matches!(&edit, DraftEdit::Add(comment) if comment.text.trim().is_empty()) {
            return Err(Error::bad_request("The comment is empty. Say what should change."));
        }
        let mut tx = self.registry.bootstrapped_to_change(caller, workspace).await?.db.write().await?;
        tx.run(run).await?;
        let mut draft = tx.draft(run).await?;
        draft.apply(edit);
        tx.put_draft(run, &draft).await?;
        tx.commit().await?;
        Ok(draft)
    }

    async fn review(&self, caller: &Caller, workspace: &str, mut review: Review) -> Result<ActionOutcome> {
        let workspace = self.registry.bootstrapped_to_change(caller, workspace).await?;
        access::may_review(caller, workspace.config.load()?.review.in_browser)?;
        // A rejection keeps the branch, with whatever is on it.
        if review.verdict != api::Verdict::Reject
            && let Some(news) = person_commits::take_before_acting(&workspace, review.task_id).await?
        {
            return Err(Error::refused(news));
        }
        let mut tx = workspace.db.write().await?;
        let mut board = tx.board(&[review.task_id]).await?;
        let reviewed = candidates::finished_work(board.tasks.get(review.task_id)?);
        if let Some(work) = reviewed.iter().find(|work| work.commit == review.commit) {
            let mut drafted = tx.draft(work.run).await?.comments;
            drafted.retain(|comment| !review.comments.contains(comment));
            review.comments.extend(drafted);
        }
        let message = verdict::review(&mut board, &review)?;
        Ok(workspace.db.store_action(tx, board, message).await?)
    }
}
