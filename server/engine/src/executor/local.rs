//! Runs jobs on this machine.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use async_trait::async_trait;
use domain::config::{Protocol, Sandbox as Policy};
use domain::secrets::{self, Mask};
use domain::{Failure, FailureCode};

use super::checkout::Checkout;
use super::lease::Lease;
use super::pool::{self, Pool, Slot, Warm};
use super::process::{Launcher, Room};
use super::sandbox::{Bubblewrap, Sandbox};
use super::session::Session;
use super::*;
use crate::{DataDir, logs};

pub(crate) struct LocalExecutor {
    launcher: Launcher,
    bubblewrap: Bubblewrap,
    data: PathBuf,
    pool: Pool,
}

impl LocalExecutor {
    pub async fn new(data: &DataDir) -> Result<Self> {
        let launcher = Launcher::new(data.supervisor_lock()).await?;
        Ok(Self {
            launcher,
            bubblewrap: Bubblewrap::default(),
            data: data.path().to_owned(),
            pool: Pool::default(),
        })
    }

    /// `secrets` are what the job is given beside its `passEnv` and `copyFiles`.
    async fn room(
        &self,
        site: Site<'_>,
        terms: &Preparation,
        dir: PathBuf,
        secrets: Vec<String>,
    ) -> Result<Room, Failure> {
        let program = if terms.sandbox == Policy::Off { None } else { self.bubblewrap.find().await };
        if program.is_none() && terms.sandbox == Policy::Require {
            let detail = "execution.sandbox is `require`, and bubblewrap is missing or cannot run here. \
                          `sdlc doctor` says what to do. Then retry.";
            return Err(Failure::new(FailureCode::SetupFailed, detail));
        }
        let read_only = [&*site.repo.root, &site.repo.git_dir];
        let mut sandbox =
            program.map(|program| Sandbox::new(program, &terms.writable, read_only, &self.data));
        sandbox.iter_mut().for_each(|sandbox| sandbox.allow(&dir));

        let copied =
            terms.copy_files.iter().filter_map(|name| std::fs::read_to_string(read_only[0].join(name)).ok());
        let in_files = copied.flat_map(|text| Vec::from_iter(secrets::in_env_file(&text)));
        // A path says where something is, and is no secret.
        let is_no_path = |value: &String| !(value.starts_with('/') && Path::new(value).exists());
        let mask = Mask::new(values(&terms.pass_env).chain(in_files).chain(secrets).filter(is_no_path));
        Ok(Room { launcher: self.launcher.clone(), dir, sandbox, pass_env: terms.pass_env.clone(), mask })
    }

    /// Earlier work can break setup, as a conflict in a manifest does, and only an agent can mend that.
    /// So setup then runs on the base, and the work is laid over the result.
    async fn lease(
        &self,
        site: Site<'_>,
        job: &AgentJob,
        slot: &mut Slot,
    ) -> Result<Result<(Lease, Checkout, Room), Failure>> {
        let dir = &slot.dir;
        let secrets = values(&job.launch.pass_env).chain([job.tools.token.clone()]).collect();
        let room = match self.room(site, &job.preparation, dir.to_owned(), secrets).await {
            Ok(room) => room,
            Err(failure) => return Ok(Err(failure)),
        };
        let log = job.result.artifacts.join("setup.log");
        let mut made = job.preparation.make(&room, site, (&job.start, slot.warm.take()), &log).await?;
        if made.is_err() && job.start != job.base {
            site.repo.remove_worktree(dir).await;
            made = job.preparation.make(&room, site, (&job.base, None), &log).await?;
            if let Ok(checkout) = &mut made {
                checkout.worktree.move_to(&job.start, site.stop).await?;
                checkout.setup = None;
            }
        }
        Ok(match made.and_then(|checkout| missing_program(job, dir).map_or(Ok(checkout), Err)) {
            Ok(checkout) => {
                Ok((Lease::take(&checkout, job.result.clone()).await?, checkout, agents_room(room, job)))
            }
            Err(failure) => Err(failure),
        })
    }
}

fn values(names: &[String]) -> impl Iterator<Item = String> {
    names.iter().filter_map(|name| std::env::var(name).ok())
}

/// An agent gets its profile's variables in place of setup's, and may also write its run's folder and its state.
fn agents_room(mut room: Room, job: &AgentJob) -> Room {
    room.pass_env.clone_from(&job.launch.pass_env);
    if let Some(sandbox) = &mut room.sandbox {
        sandbox.allow(&job.result.artifacts);
        let named =
            |name: &str| job.launch.env.get(name).cloned().or(std::env::var(name).ok()).map(Into::into);
        job.launch.preset().into_iter().for_each(|preset| sandbox.allow_state(preset, named));
    }
    room
}

/// Reads one byte more than a plan may hold, so that a larger one is refused rather than cut.
/// A link is not followed, since it could lead to what the sandbox hides.
fn read_plan(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    let file = file.symlink_metadata().ok()?.is_file().then(|| std::fs::File::open(file))?.ok()?;
    file.take(domain::plan::MOST_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn missing_program(job: &AgentJob, dir: &Path) -> Option<Failure> {
    let (cause, remedy) = crate::host::find_agent(&job.launch, dir).err()?;
    Some(Failure::new(FailureCode::AgentUnavailable, format!("{cause} {remedy}, then retry.")))
}

#[async_trait]
impl Executor for LocalExecutor {
    async fn run_agent(&self, site: Site<'_>, mut job: AgentJob, events: Events) -> Result<AgentReport> {
        let wanted = job.resume.as_ref().map(|session| session.worktree.as_str());
        let mut slot = self.pool.take(site.worktrees, pool::AGENTS, &job.reuse, wanted);
        job.resume.take_if(|session| session.worktree != slot.name());
        let dir = slot.dir.clone();
        // In the worktree, because an agent's own sandbox may let it write nowhere else.
        let plan_file = job.wants_plan.then(|| dir.join(format!("sdlc-plan-{}.json", job.result.run)));
        if let Some(file) = plan_file.as_ref().map(|file| file.display().to_string()) {
            job.prompt += &format!(
                "\n## Where the plan goes\n\nIn this file, which $SDLC_PLAN_FILE also names:\n\n{file}\n"
            );
            job.env.insert("SDLC_PLAN_FILE".to_owned(), file);
        }
        tokio::fs::create_dir_all(&job.result.artifacts).await?;
        let (lease, checkout, room) = match self.lease(site, &job, &mut slot).await {
            Ok(Ok(leased)) => leased,
            unleased => {
                slot.discard(site).await;
                return match unleased {
                    Ok(Err(failure)) => Ok(AgentReport::of(Ending::Failed(failure))),
                    Err(error) if !error.is::<Stopped>() => Err(error),
                    _ => Ok(AgentReport::of(Ending::Stopped)),
                };
            }
        };
        let session = Session::new(&job, &room, events);
        let ending = match job.launch.protocol {
            Protocol::Command => command_agent::run(&session, site.stop).await,
            Protocol::Acp => acp::run(&session, site.stop).await,
        };
        let plan = plan_file.and_then(|file| read_plan(&file));
        let commit = lease.end(site.repo).await?;
        // An agent that was cut off may have been half way through an install.
        let mut setup = checkout.setup.filter(|_| matches!(ending, Ok(Ending::Finished)));
        setup.iter_mut().for_each(|record| record.commits.push(commit.clone()));
        let session_of = (job.launch.protocol == Protocol::Acp).then_some(job.result.run.task);
        slot.give_back(site, Warm { worktree: checkout.worktree, setup, session_of }).await;
        let ending = ending.or_else(|error| error.downcast().map(|Stopped| Ending::Stopped))?;
        let notes = session.notes();
        let last_output = logs::excerpt(&notes.last_output, &dir);
        Ok(AgentReport { ending, commit: Some(commit), usage: notes.usage.clone(), plan, last_output })
    }

    async fn checkpoint(&self, site: Site<'_>, run: RunId) -> Result<CommitId> {
        Lease::held_by(run, site.worktrees)?.context("The run has ended")?.checkpoint(site.repo).await
    }

    async fn run_gates(&self, site: Site<'_>, job: GateJob) -> Result<GateReport> {
        let slot = self.pool.take(site.worktrees, pool::GATES, &job.reuse, None);
        match self.room(site, &job.preparation, slot.dir.clone(), Vec::new()).await {
            Ok(room) => gates::run(&room, site, &job, slot).await,
            Err(failure) => {
                slot.discard(site).await;
                Ok(GateReport { results: job.skipped(), failure: Some(failure) })
            }
        }
    }

    async fn prune(&self, site: Site<'_>, idle_for: Duration) {
        self.pool.prune(site, idle_for).await;
    }

    async fn has_sandbox(&self) -> bool {
        self.bubblewrap.find().await.is_some()
    }

    async fn recover(&self, site: Site<'_>) -> Result<()> {
        tokio::fs::create_dir_all(site.worktrees).await?;
        // A crash can leave a directory that git does not know, or git's record of one that is gone.
        let mut dirs = BTreeSet::from_iter(site.repo.worktrees_in(site.worktrees).await.unwrap_or_default());
        for entry in std::fs::read_dir(site.worktrees)? {
            dirs.insert(entry?.path().with_extension(""));
        }
        for slot in dirs.iter().filter_map(|dir| self.pool.reserve(dir)) {
            let saved = match Lease::of(&slot.dir)? {
                Some(lease) => lease.end(site.repo).await.map(drop),
                // A lease or a record that is being written.
                None if slot.dir.is_file() => continue,
                None => Ok(()),
            };
            match saved {
                Err(fault) if slot.dir.exists() => tracing::warn!("{fault:#}"),
                _ => slot.discard(site).await,
            }
        }
        Ok(())
    }
}
