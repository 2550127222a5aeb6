//! One claimed job on a worker: fetch its commits, run it as the embedded executor would, and hand the result in.

use std::path::{Path, PathBuf};

use anyhow::Result;
use domain::{CommitId, RunId};
use tokio::sync::mpsc;

use super::Crew;
use super::link::{Link, is_disowned};
use super::relay::{LARGEST_BATCH, relay};
use crate::cluster::protocol::{Answer, Call, Outcome, Work};
use crate::executor::{AgentJob, Executor, Site};
use crate::git::refs::{self, Update};

/// Up to sixteen commits that were fetched lately, by which the server knows what to leave out.
const FETCHED: &str = "refs/fetched";

pub(super) struct Job<'a> {
    pub crew: &'a Crew,
    pub link: Link,
    pub site: Site<'a>,
    /// Its logs on this machine.
    pub artifacts: PathBuf,
    /// The commits that the server has.
    pub shared: Vec<CommitId>,
}

impl Job<'_> {
    pub async fn run(&self, work: Work) -> Result<()> {
        let outcome = self.carry_out(work).await?;
        for log in std::fs::read_dir(&self.artifacts).into_iter().flatten().flatten() {
            let name = log.file_name().to_string_lossy().into_owned();
            if name.ends_with(".log") && domain::github::Remote::is_plain(&name) && log.file_type()?.is_file()
            {
                let sent = self.link.upload(&format!("log/{name}"), std::fs::File::open(log.path())?).await;
                sent.unwrap_or_else(|fault| tracing::warn!("The server did not take {name}: {fault:#}"));
            }
        }
        self.link.finish(outcome).await
    }

    async fn carry_out(&self, work: Work) -> Result<Outcome> {
        let repo = self.site.repo;
        repo.unpack(self.link.fetch(&repo.commits_under(FETCHED).await?).await?, true).await?;
        let newest = &self.shared[0];
        let name = format!("{FETCHED}/{}", newest.get(..1).unwrap_or_default());
        // Another job may be setting the same ref, and either commit will do.
        repo.update_refs("fetch", &[Update::Set(&name, newest)]).await.ok();
        match work {
            Work::Agent(job) => self.run_agent(*job).await,
            Work::Gates(mut job) => {
                job.artifacts.clone_from(&self.artifacts);
                job.reuse.most = job.reuse.most.min(1) * self.crew.slots;
                self.crew.executor.run_gates(self.site, *job).await.map(Outcome::Gates)
            }
        }
    }

    async fn run_agent(&self, mut job: AgentJob) -> Result<Outcome> {
        let (repo, run) = (self.site.repo, job.result.run);
        job.result.artifacts.clone_from(&self.artifacts);
        job.tools.url = format!("{}/mcp", self.link.server);
        job.reuse.most = job.reuse.most.min(1) * 2 * self.crew.slots;
        // What an earlier delivery to this worker left was too late for the server, and is kept apart.
        if let Some(late) = repo.resolve(&refs::run(run)).await? {
            let (name, kept) = (refs::run(run), format!("refs/late/{run}/{}", late.short()));
            repo.update_refs("late", &[Update::Set(&kept, &late), Update::Delete(&name)]).await?;
        }

        let (events, incoming) = mpsc::channel(LARGEST_BATCH);
        let following = async {
            let followed = tokio::select! {
                relayed = relay(&self.link, incoming) => relayed,
                Err(fault) = self.keep_checkpoints(run) => Err(fault),
            };
            followed.inspect_err(|_| self.site.stop.cancel())
        };
        let (report, followed) =
            tokio::join!(self.crew.executor.run_agent(self.site, job, events), following);
        let report = followed.and(report)?;
        let strays = repo.commits_under(refs::saved(run, "").trim_end_matches('/')).await?;
        self.push(&Vec::from_iter(report.commit.iter().chain(&strays).cloned()), &self.shared).await?;
        Ok(Outcome::Agent(report, strays))
    }

    /// Ends only when the server refuses the job's token.
    async fn keep_checkpoints(&self, run: RunId) -> Result<()> {
        let (mut answered, mut shared) = (0, self.shared.clone());
        loop {
            let request = tokio::time::timeout(
                self.crew.checkpoint_every,
                self.link.call(&Call::AwaitRequest(answered)),
            )
            .await;
            let number = match request.ok().transpose()? {
                Some(Answer::Checkpoint(number)) => number,
                _ => answered,
            };
            // There is nothing to save before the worktree is ready, and a file may vanish as git reads it.
            let Ok(commit) = self.crew.executor.checkpoint(self.site, run).await else {
                tokio::time::sleep(std::time::Duration::from_millis(200)).await;
                continue;
            };
            let send = async {
                self.push(std::slice::from_ref(&commit), &shared).await?;
                self.link.call(&Call::Checkpoint(commit.clone(), number)).await
            };
            match send.await {
                Ok(_) => (answered, shared) = (number, [&self.shared[..], &[commit]].concat()),
                Err(fault) if is_disowned(&fault) => return Err(fault),
                Err(fault) => {
                    tracing::warn!("The server did not take a checkpoint of {run}: {fault:#}");
                    tokio::time::sleep(self.crew.checkpoint_every).await;
                }
            }
        }
    }

    async fn push(&self, commits: &[CommitId], shared: &[CommitId]) -> Result<()> {
        if commits.is_empty() {
            return Ok(());
        }
        self.link.upload("push", self.site.repo.pack(commits, shared).await?).await
    }
}

/// A nested repository's own history is the one thing there that the server does not get.
pub(super) fn clear(artifacts: &Path) {
    if !artifacts.join("nested-repositories").exists() {
        std::fs::remove_dir_all(artifacts).ok();
    }
}
