//! Builds a branch of one task's steps on GitHub's base, gates it, pushes it, and follows its pull request.

use anyhow::{Context, Result};
use domain::github::pull_body;
use domain::{CommitId, Failure, FailureCode, Task, text};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::{Fault, Item, Liaison, listing, route};
use crate::executor::{GateJob, Stopped};

#[derive(Deserialize)]
struct Repository {
    clone_url: String,
}

#[derive(Deserialize)]
struct Standing {
    state: String,
    merged: bool,
}

/// The steps that the base lacked, one commit each.
struct Branch {
    name: String,
    tip: CommitId,
    steps: Vec<Task>,
}

impl Liaison<'_> {
    async fn with_pull_requests(self) -> Result<Vec<Task>> {
        let ids = self.state().await?.pull_requests;
        self.workspace.read().await?.tasks(ids).await
    }

    pub(super) async fn follow_pull_requests(self) -> Result<()> {
        let mut outcome = Ok(());
        for task in self.with_pull_requests().await? {
            let Some(thread) = task.pull_request.and_then(|pull| pull.thread) else { continue };
            let Standing { state, merged } = match self.github.get(&route(&thread, "pulls")).await {
                Ok(standing) => standing,
                Err(fault) if fault.is(&[404, 410]) => Standing { state: "closed".to_owned(), merged: false },
                Err(fault) => {
                    outcome = Err(fault.into());
                    continue;
                }
            };
            if state != "open" {
                self.workspace
                    .edit(&[task.id], |it| it.pull_request_ended(task.id, thread.number, merged))
                    .await?;
            }
        }
        outcome
    }

    pub(super) async fn open_pull_requests(self) -> Result<()> {
        let Some(repository) = self.state().await?.repository else { return Ok(()) };
        for task in self.with_pull_requests().await?.into_iter().filter(Task::is_opening_pull_request) {
            let failure = match self.publish(&repository, &task).await {
                Ok(None) => continue,
                Ok(Some(failure)) => failure,
                Err(fault)
                    if self.workspace.stopping.is_cancelled()
                        || matches!(fault.downcast_ref(), Some(Fault::Later(_))) =>
                {
                    return Err(fault);
                }
                Err(fault) => {
                    Failure::new(FailureCode::Internal, format!("{fault:#}. Mend the cause, then try again."))
                }
            };
            let version = task.plan_version();
            self.workspace
                .edit(&[task.id], |board| board.pull_request_failed(task.id, version, failure))
                .await?;
        }
        Ok(())
    }

    /// Every step can be repeated, so a try that was cut off simply runs again.
    async fn publish(self, repository: &str, task: &Task) -> Result<Option<Failure>> {
        let Self { workspace, github } = self;
        let (config, credential) = (workspace.config()?, github.credential());
        let base_name = workspace.branches(&config).await?.base_name;
        let fetch = async {
            let Repository { clone_url } = github.get(&format!("/repos/{repository}")).await?;
            anyhow::Ok((workspace.repo.fetch(&clone_url, &base_name, &credential).await?, clone_url))
        };
        let (base, url) = self.unless_stopped(fetch).await?;
        let Branch { name, tip, steps } = match self.build(task, base, &base_name).await? {
            Ok(branch) => branch,
            Err(failure) => return Ok(Some(failure)),
        };

        let run = steps.last().and_then(|step| step.work.as_ref()).context("A merged step has no run")?.run;
        let job = GateJob::new(
            &config,
            tip.clone(),
            workspace.run_dir(run),
            "pull-request",
            workspace.shared.machine,
        );
        let report = workspace.prove(job, &config, &workspace.stopping).await?;
        if let Some(failure) = report.failure {
            let detail = format!("Its steps alone do not pass on GitHub's {base_name}. {}", failure.detail);
            return Ok(Some(Failure { detail, ..failure }));
        }

        let body = pull_body(task, &steps, &report.results);
        let request = json!({"title": task.title, "head": name, "base": base_name, "body": body});
        let open = async {
            workspace.repo.push(&url, &tip, &name, &credential).await?;
            let (pulls, owner) =
                (format!("/repos/{repository}/pulls"), repository.split('/').next().unwrap_or_default());
            match github.all::<Item>(&listing(&pulls, &[("head", &format!("{owner}:{name}"))])).await?.pop() {
                Some(earlier) => Ok(earlier),
                None => Ok(github.send::<Item>(Method::POST, &pulls, request).await?),
            }
        };
        let pull = self.unless_stopped(open).await?;

        let (thread, mut tx) = (pull.thread(repository), workspace.write().await?);
        let mut board = tx.board(&[task.id]).await?;
        tx.put_thread(&thread, task.id, &pull.updated_at).await?;
        board.workspace.github.hear_comments_from(&pull.updated_at);
        board.pull_request_opened(task.id, task.plan_version(), thread, name)?;
        workspace.store(tx, board).await.map(|()| None)
    }

    async fn unless_stopped<T>(self, call: impl Future<Output = Result<T>>) -> Result<T> {
        self.workspace.stopping.run_until_cancelled(call).await.ok_or(Stopped)?
    }

    /// A step's merge has all of sdlc/integration behind it, so only its change is taken.
    async fn build(self, task: &Task, base: CommitId, base_name: &str) -> Result<Result<Branch, Failure>> {
        let repo = &self.workspace.repo;
        let mut tx = self.workspace.read().await?;
        let family = tx.families(&[task.id]).await?;
        let steps = tx.tasks(family).await?;
        let merged = tx.in_force(steps).await?;
        drop(tx);
        let merges: Vec<_> = merged.iter().filter_map(|step| step.merge_commit.as_ref()).collect();

        let mut branch = Branch { name: String::new(), tip: base.clone(), steps: Vec::new() };
        for merge in repo.in_order(&merges, &base).await? {
            let step =
                merged.iter().find(|it| it.merge_commit.as_ref() == Some(&merge)).context("No such step")?;
            let before = repo.resolve(&format!("{merge}^1")).await?.context("A merge has no parent")?;
            let applied = repo.merge_onto(&branch.tip, &before, &merge).await?;
            if let Some(files) = applied.conflicts {
                let detail = format!(
                    "{} conflicts with GitHub's {base_name} in {}. Push the work that it builds on, or replan.",
                    step.id,
                    text::list(files)
                );
                return Ok(Err(Failure::new(FailureCode::MergeConflict, detail)));
            }
            if applied.tree != repo.tree(&branch.tip).await? {
                branch.tip = repo.commit(&applied.tree, &[&branch.tip], &step.title).await?;
                branch.name = format!("sdlc/pr/{}-{}", task.id, merge.short());
                branch.steps.push(step.clone());
            }
        }
        let nothing =
            || Failure::new(FailureCode::NoChanges, format!("GitHub's {base_name} already has all of it."));
        Ok(if branch.steps.is_empty() { Err(nothing()) } else { Ok(branch) })
    }
}
