//! Diffs, comparisons, a reviewer's notes, and verdicts.

use std::sync::Arc;

use anyhow::Context;
use api::services::{Caller, Reviews};
use api::{
    ActionOutcome, Approvals, CommitId, CompareQuery, Comparison, DiffPage, DiffQuery, Draft, DraftEdit,
    EarlierComment, Error, LineEdit, ReadChange, Result, Review, Run, RunId, Verdict,
};
use async_trait::async_trait;
use domain::board::verdict;
use domain::{access, compare};
use render::{Highlighter, RowRequest};

use super::registry::Registry;
use super::{earlier_comments, line_edits, verdicts};
use crate::versions;
use crate::workspace::Workspace;

const FILES_PER_PAGE: usize = 500;

pub(crate) struct ReviewService {
    pub registry: Arc<Registry>,
    pub highlighter: Arc<Highlighter>,
}

impl ReviewService {
    async fn for_reviewer(&self, caller: &Caller, workspace: &str) -> Result<Arc<Workspace>> {
        let workspace = self.registry.bootstrapped_to_change(caller, workspace).await?;
        access::may_review(caller, workspace.config.load()?.review.in_browser)?;
        Ok(workspace)
    }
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
        let run = workspace.db.read().await?.run(query.run)?;
        let commit = commit_of(&run)?;
        let base = match query.against {
            Some(other) => {
                let other = workspace.db.read().await?.run(other)?;
                commit_of(&other)?;
                versions::on_base_of(&workspace.repo, &other, &run).await?
            }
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
        let tx = workspace.db.read().await?;
        let (a, b, events) = (tx.run(query.a)?, tx.run(query.b)?, tx.events_of(query.task, 5000)?);
        drop(tx);
        let files = match (&a.commit, &b.commit) {
            (Some(_), Some(newer)) => {
                workspace.repo.changes(&versions::on_base_of(&workspace.repo, &a, &b).await?, newer).await?
            }
            _ => Vec::new(),
        };
        Ok(compare::runs(a, b, &events, files))
    }

    async fn draft(&self, _: &Caller, workspace: &str, run: RunId) -> Result<Draft> {
        Ok(self.registry.bootstrapped(workspace).await?.db.read().await?.draft(run)?)
    }

    async fn earlier_comments(&self, _: &Caller, workspace: &str, run: RunId) -> Result<Vec<EarlierComment>> {
        earlier_comments::for_run(&*self.registry.bootstrapped(workspace).await?, run).await
    }

    async fn edit_line(&self, caller: &Caller, workspace: &str, edit: LineEdit) -> Result<ActionOutcome> {
        line_edits::apply(&*self.for_reviewer(caller, workspace).await?, edit).await
    }

    async fn edit_draft(
        &self,
        caller: &Caller,
        workspace: &str,
        run: RunId,
        mut edit: DraftEdit,
    ) -> Result<Draft> {
        let workspace = self.registry.bootstrapped_to_change(caller, workspace).await?;
        if let DraftEdit::Add(comment) = &mut edit {
            if comment.is_empty() {
                return Err(Error::bad_request("The comment is empty. Say what should change."));
            }
            workspace.attachments.resolve(caller, &mut comment.attachments)?;
        }
        let tx = workspace.db.write().await?;
        tx.run(run)?;
        let mut draft = tx.draft(run)?;
        draft.apply(edit);
        tx.put_draft(run, &draft)?;
        tx.commit()?;
        Ok(draft)
    }

    async fn mark_viewed(&self, caller: &Caller, workspace: &str, run: RunId, viewed: bool) -> Result<()> {
        let workspace = self.registry.bootstrapped_to_change(caller, workspace).await?;
        Ok(workspace.db.edit(&[run.task], |board| verdict::mark_viewed(board, run, viewed)).await?)
    }

    async fn review(&self, caller: &Caller, workspace: &str, mut review: Review) -> Result<ActionOutcome> {
        let workspace = self.for_reviewer(caller, workspace).await?;
        review
            .comments
            .iter_mut()
            .try_for_each(|it| workspace.attachments.resolve(caller, &mut it.attachments))?;
        verdicts::record(&workspace, vec![review]).await
    }

    async fn approve(&self, caller: &Caller, workspace: &str, approvals: Approvals) -> Result<ActionOutcome> {
        let (workspace, Approvals { reviewer, mut changes }) =
            (self.for_reviewer(caller, workspace).await?, approvals);
        if changes.is_empty() {
            return Err(Error::bad_request(
                "There is nothing to approve. List the `changes` that you have read.",
            ));
        }
        changes.sort_by_key(|change| change.task_id);
        changes.dedup();
        let review = |ReadChange { task_id, commit, commit_message }| Review {
            commit_message,
            task_id,
            commit,
            verdict: Verdict::Approve,
            reviewer: reviewer.clone(),
            comments: Vec::new(),
        };
        verdicts::record(&workspace, changes.into_iter().map(review).collect()).await
    }
}
