//! Runs jobs on this machine.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::Result;
use async_trait::async_trait;
use domain::config::Protocol;
use domain::{Failure, FailureCode};

use super::checkout::Checkout;
use super::lease::Lease;
use super::process::{Launcher, Supervised};
use super::session::Session;
use super::*;
use crate::logs;

pub(crate) struct LocalExecutor {
    launcher: Launcher,
}

impl LocalExecutor {
    pub async fn new(supervisor_lock: PathBuf) -> Result<Self> {
        Ok(Self { launcher: Launcher::new(supervisor_lock).await? })
    }

    /// Earlier work can break setup, as a conflict in a manifest does, and only an agent can mend that.
    /// So setup then runs on the base, and the work is laid over the result.
    async fn prepare(&self, site: Site<'_>, job: &AgentJob, dir: &Path) -> Result<Result<Checkout, Failure>> {
        let log = job.result.artifacts.join("setup.log");
        let mut made = job.preparation.make(&self.launcher, site, (dir, &job.start), &log).await?;
        if made.is_err() && job.start != job.base {
            site.repo.remove_worktree(dir).await;
            made = job.preparation.make(&self.launcher, site, (dir, &job.base), &log).await?;
            if let Ok(checkout) = &mut made {
                checkout.worktree.move_to(&job.start).await?;
            }
        }
        Ok(made)
    }

    async fn lease(&self, site: Site<'_>, job: &AgentJob, dir: &Path) -> Result<Result<Lease, Failure>> {
        Ok(match self.prepare(site, job, dir).await? {
            Ok(checkout) => match missing_program(job, dir) {
                Some(failure) => Err(failure),
                None => Ok(Lease::take(checkout, job.result.clone()).await?),
            },
            Err(failure) => Err(failure),
        })
    }

    async fn drive(&self, site: Site<'_>, session: &Session<'_>) -> Result<Ending> {
        let Session { job, dir, .. } = session;
        let prompt_file = job.result.artifacts.join("prompt.md");
        tokio::fs::write(&prompt_file, &job.prompt).await?;
        let port = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();

        let mut command = self.launcher.command(&job.launch.argv(&job.prompt), dir, &job.launch.pass_env);
        command.envs(&job.launch.env).envs(&job.env);
        command.env("SDLC_PROMPT_FILE", &prompt_file).env("SDLC_PORT", port.to_string());
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).stdin(match job.launch.protocol {
            Protocol::Command => std::fs::File::open(&prompt_file)?.into(),
            Protocol::Acp => Stdio::piped(),
        });
        let mut process = Supervised::spawn(&mut command)?;
        session.started().await;

        let stdout = process.0.stdout.take_if(|_| job.launch.protocol == Protocol::Command);
        let stderr = process.0.stderr.take();
        let work = async {
            let protocol = async {
                match job.launch.protocol {
                    Protocol::Command => command_agent::wait(&mut process).await,
                    Protocol::Acp => acp::converse(&mut process, session).await,
                }
            };
            let ending = tokio::select! {
                ending = protocol => ending,
                timed_out = session.time_limit() => Ok(Ending::Failed(timed_out)),
                () = site.stop.cancelled() => Ok(Ending::Stopped),
            };
            process.end().await?;
            ending
        };
        let (ending, (), ()) = tokio::join!(work, session.relay(stdout), session.relay(stderr));
        Ok(match ending? {
            Ending::Failed(failure) if failure.evidence.is_none() => {
                Ending::Failed(failure.with_evidence(logs::excerpt(&session.notes().last_output, dir)))
            }
            ending => ending,
        })
    }
}

/// Reads one byte more than a plan may hold, so that a larger one is refused rather than cut.
fn read_plan(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    let file = file.is_file().then(|| std::fs::File::open(file))?.ok()?;
    file.take(domain::plan::MOST_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn missing_program(job: &AgentJob, dir: &Path) -> Option<Failure> {
    let program = job.launch.command.argv().into_iter().next()?;
    let path = job.launch.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
    which::which_in(&program, path, dir).err()?;
    let remedy = match job.launch.preset() {
        Some(preset) => format!("Install it with `{}`", preset.install),
        None => format!("Correct agents.{}.command", job.launch.profile),
    };
    let detail = format!("The agent program `{program}` was not found. {remedy}, then retry.");
    Some(Failure::new(FailureCode::AgentUnavailable, detail))
}

#[async_trait]
impl Executor for LocalExecutor {
    async fn run_agent(&self, site: Site<'_>, mut job: AgentJob, events: Events) -> Result<AgentReport> {
        let dir = site.worktrees.join(job.result.run.to_string());
        // In the worktree, because an agent's own sandbox may let it write nowhere else.
        let plan_file = job.wants_plan.then(|| dir.join(format!("sdlc-plan-{}.json", job.result.run)));
        if let Some(file) = plan_file.as_ref().map(|file| file.display().to_string()) {
            job.prompt
                .push_str(&format!("\nWrite it to this file, which $SDLC_PLAN_FILE also names:\n\n{file}\n"));
            job.env.insert("SDLC_PLAN_FILE".to_owned(), file);
        }
        tokio::fs::create_dir_all(&job.result.artifacts).await?;
        let lease = match self.lease(site, &job, &dir).await {
            Ok(Ok(lease)) => lease,
            unleased => {
                site.repo.remove_worktree(&dir).await;
                let ending = match unleased {
                    Ok(Err(failure)) => Ending::Failed(failure),
                    Err(error) if !error.is::<Stopped>() => return Err(error),
                    _ => Ending::Stopped,
                };
                return Ok(AgentReport { ending, commit: None, usage: Usage::default(), plan: None });
            }
        };
        let session = Session::new(&job, &dir, events);
        let ending = self.drive(site, &session).await;
        let plan = plan_file.and_then(|file| read_plan(&file));
        let commit = lease.give_back(site.repo).await?;
        let usage = session.notes().usage.clone();
        Ok(AgentReport { ending: ending?, commit: Some(commit), usage, plan })
    }

    async fn run_gates(&self, site: Site<'_>, job: GateJob) -> Result<GateReport> {
        let dir = site.worktrees.join(format!("gates-{}", &crate::new_secret()[..8]));
        let report = gates::run(&self.launcher, site, &job, &dir).await;
        site.repo.remove_worktree(&dir).await;
        report
    }

    async fn recover(&self, site: Site<'_>) -> Result<()> {
        tokio::fs::create_dir_all(site.worktrees).await?;
        // A crash can leave a directory that git does not know, or git's record of one that is gone.
        let mut dirs = BTreeSet::from_iter(site.repo.worktrees_in(site.worktrees).await?);
        for entry in std::fs::read_dir(site.worktrees)? {
            dirs.insert(entry?.path().with_extension(""));
        }
        for dir in dirs {
            match Lease::of(&dir)? {
                Some(lease) => {
                    drop(lease.give_back(site.repo).await.inspect_err(|e| tracing::warn!("{e:#}")))
                }
                // A lease that was still being written.
                None if dir.is_file() => tokio::fs::remove_file(&dir).await?,
                None => site.repo.remove_worktree(&dir).await,
            }
        }
        Ok(())
    }
}
