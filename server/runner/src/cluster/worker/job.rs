//! One claimed job on a worker: fetches its commits, runs it with the local executor, and sends the result.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use api::{CommitId, RunId};
use git::refs::{self, Update};
use tokio::sync::mpsc;

use super::client::{ServerClient, is_token_rejected};
use super::events::{MAX_BATCH, forward_events};
use crate::cluster::protocol::{Answer, Call, Outcome, Work};
use crate::executor::Executor;
use crate::job::{AgentJob, JobContext};
use crate::local::LocalExecutor;
use crate::screenshots;

/// Holds up to sixteen recently fetched commits, one per first hex digit, so that the server can omit their
/// objects.
const FETCHED_REFS: &str = "refs/fetched";

/// The worker's settings that apply to each job.
#[derive(Clone, Copy)]
pub(super) struct JobSettings {
    pub slots: usize,
    pub checkpoint_every: Duration,
}

pub(super) struct ClaimedJob<'a> {
    pub executor: &'a LocalExecutor,
    pub job_settings: JobSettings,
    pub client: ServerClient,
    pub context: JobContext<'a>,
    /// The folder for the job's logs on this machine.
    pub artifacts: PathBuf,
    /// The commits that the server has.
    pub shared: Vec<CommitId>,
}

impl ClaimedJob<'_> {
    pub async fn run(&self, work: Work) -> Result<()> {
        let outcome = self.fetch_and_run(work).await?;
        let files = std::fs::read_dir(&self.artifacts).into_iter().flatten().flatten();
        let files = files.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
        let logs = files
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| name.ends_with(".log"));
        for name in Vec::from_iter(logs.chain(screenshots::screenshots_in(&self.artifacts))) {
            let file = std::fs::File::open(self.artifacts.join(&name))?;
            let sent = self.client.upload(&format!("log/{}", screenshots::flat_name(&name)), file).await;
            sent.unwrap_or_else(|error| tracing::warn!("The server did not take {name}: {error:#}"));
        }
        self.client.finish(outcome).await
    }

    async fn fetch_and_run(&self, work: Work) -> Result<Outcome> {
        let repo = self.context.repo;
        repo.unpack(self.client.fetch(&repo.commits_under(FETCHED_REFS).await?).await?, true).await?;
        let newest = &self.shared[0];
        let name = format!("{FETCHED_REFS}/{}", newest.get(..1).unwrap_or_default());
        // Another job may be setting the same ref, and either commit will do.
        repo.update_refs("fetch", &[Update::Set(&name, newest)]).await.ok();
        match work {
            Work::Agent(job) => self.run_agent(*job).await,
            Work::Gates(mut job) => {
                job.artifacts.clone_from(&self.artifacts);
                job.reuse.most = job.reuse.most.min(1) * self.job_settings.slots;
                self.executor.run_gates(self.context, *job).await.map(Outcome::Gates)
            }
        }
    }

    async fn run_agent(&self, mut job: AgentJob) -> Result<Outcome> {
        let (repo, run) = (self.context.repo, job.result.run);
        job.result.artifacts.clone_from(&self.artifacts);
        job.tools.url = format!("{}/mcp", self.client.server);
        job.reuse.most = job.reuse.most.min(1) * 2 * self.job_settings.slots;
        // An earlier delivery of this job may have left a commit that never reached the server. Keep it under
        // another ref.
        if let Some(late) = repo.resolve(&refs::run(run)).await? {
            let (name, kept) = (refs::run(run), format!("refs/late/{run}/{}", late.short()));
            repo.update_refs("late", &[Update::Set(&kept, &late), Update::Delete(&name)]).await?;
        }

        let (events, incoming) = mpsc::channel(MAX_BATCH);
        let reporting = async {
            let reported = tokio::select! {
                forwarded = forward_events(&self.client, incoming) => forwarded,
                Err(error) = self.send_checkpoints(run) => Err(error),
            };
            reported.inspect_err(|_| self.context.stop.cancel())
        };
        let (report, reported) = tokio::join!(self.executor.run_agent(self.context, job, events), reporting);
        let report = reported.and(report)?;
        let local_commits = repo.commits_under(refs::saved(run, "").trim_end_matches('/')).await?;
        self.push(&Vec::from_iter(report.commit.iter().chain(&local_commits).cloned()), &self.shared).await?;
        Ok(Outcome::Agent(report, local_commits))
    }

    /// Ends only when the server refuses the job's token.
    async fn send_checkpoints(&self, run: RunId) -> Result<()> {
        let (mut answered, mut shared) = (0, self.shared.clone());
        loop {
            let request = tokio::time::timeout(
                self.job_settings.checkpoint_every,
                self.client.call(&Call::AwaitCheckpointRequest(answered)),
            )
            .await;
            let number = match request.ok().transpose()? {
                Some(Answer::Checkpoint(number)) => number,
                _ => answered,
            };
            // There is nothing to save before the worktree is ready, and a file may vanish as git reads it.
            let Ok(commit) = self.executor.checkpoint(self.context, run).await else {
                tokio::time::sleep(Duration::from_millis(200)).await;
                continue;
            };
            let send = async {
                self.push(std::slice::from_ref(&commit), &shared).await?;
                self.client.call(&Call::Checkpoint(commit.clone(), number)).await
            };
            match send.await {
                Ok(_) => (answered, shared) = (number, [&self.shared[..], &[commit]].concat()),
                Err(error) if is_token_rejected(&error) => return Err(error),
                Err(error) => {
                    tracing::warn!("The server did not take a checkpoint of {run}: {error:#}");
                    tokio::time::sleep(self.job_settings.checkpoint_every).await;
                }
            }
        }
    }

    async fn push(&self, commits: &[CommitId], shared: &[CommitId]) -> Result<()> {
        if commits.is_empty() {
            return Ok(());
        }
        self.client.upload("push", self.context.repo.pack(commits, shared).await?).await
    }
}

/// Keeps the folder if it holds work that is not sent to the server: a nested repository's history, or too many files.
pub(super) fn remove_artifacts(artifacts: &Path) {
    if ![crate::run_files::NESTED_REPOSITORIES, domain::too_many_files::KEPT_IN]
        .iter()
        .any(|name| artifacts.join(name).exists())
    {
        std::fs::remove_dir_all(artifacts).ok();
    }
}
