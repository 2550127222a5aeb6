//! Sets up a worktree for an agent or for gates: the checkout, `copyFiles`, `setup` and the services.

use std::path::{Path, PathBuf};

use anyhow::Result;
use api::config::Command;
use api::{CommitId, Failure, FailureCode};
use domain::caches;
use domain::remedy::NOTE;
use git::{Contents, Stopped, Worktree};

use super::outside_paths;
use super::pool::WarmWorktree;
use super::seeding::{JobSeeds, Seeding};
use super::seeds::{Seed, SeedKind};
use super::services::RunningServices;
use super::setup_record::SetupRecord;
use crate::copy_files;
use crate::job::{JobContext, Preparation};
use crate::logs::{self, LiveOutput};
use crate::process::JobEnvironment;

pub(crate) struct Checkout {
    pub worktree: Worktree,
    /// The `copyFiles` that were not part of the commit.
    pub copied: Vec<String>,
    /// `None` when setup made more than caches. A reset removes the rest, so the next job must run setup again.
    pub setup: Option<SetupRecord>,
    pub services: RunningServices,
    contents: Contents,
    /// It is new, and started with no build output.
    is_cold: bool,
}

/// Where the logs of setup and of the services go, and what their names start with.
#[derive(Clone, Copy)]
pub(crate) struct SetupLogs<'a> {
    pub dir: &'a Path,
    pub prefix: &'a str,
    pub live: Option<&'a LiveOutput>,
}

impl SetupLogs<'_> {
    fn file(&self, name: &str) -> PathBuf {
        self.dir.join(format!("{}{name}.log", self.prefix))
    }
}

/// A worktree whose commit is checked out, and the record of the caches that it kept.
struct CheckedOut {
    worktree: Worktree,
    contents: Contents,
    earlier: Option<SetupRecord>,
    /// The last setup here built nothing, so any build output comes from an agent or a gate.
    has_only_installed: bool,
    is_new: bool,
    /// It has been given the build output of a gate worktree.
    has_built_seed: bool,
}

/// What is needed to set up one job's worktree.
pub(crate) struct WorktreeSetup<'a> {
    pub preparation: &'a Preparation,
    pub environment: &'a JobEnvironment,
    pub context: JobContext<'a>,
    pub logs: SetupLogs<'a>,
    pub seeding: Seeding,
}

fn setup_failed(detail: impl Into<String>, evidence: String) -> Failure {
    Failure::new(FailureCode::SetupFailed, detail).with_evidence(evidence)
}

impl WorktreeSetup<'_> {
    /// Setup can fail because of stale caches, so after a failure with any it is retried with none.
    pub async fn prepare(
        &self,
        commit: &CommitId,
        warm: Option<WarmWorktree>,
    ) -> Result<Result<Checkout, Failure>> {
        let with_caches = match warm {
            Some(warm) => self.reuse(commit, warm).await.ok(),
            // It is opened first, so that it is older than the files.
            None => match self.seeds().open(SeedKind::Built) {
                Some(seed) => self.create_from(&seed, commit).await.ok(),
                None if self.seeds().open(SeedKind::Installed).is_some() => self.create(commit).await.ok(),
                None => None,
            },
        };
        if let Some(checked_out) = with_caches
            && let Ok(checkout) = self.set_up(checked_out).await?
        {
            return Ok(Ok(checkout));
        }
        match self.create(commit).await {
            Ok(checked_out) => {
                Self { seeding: self.seeding.without_use(), ..*self }.set_up(checked_out).await
            }
            Err(error) => checkout_failure(error),
        }
    }

    /// Call this once the gates have ended.
    pub async fn keep_built(&self, checkout: &Checkout) {
        if checkout.is_cold {
            self.seeds().keep_built(&checkout.worktree, &checkout.setup).await;
        }
    }

    fn seeds(&self) -> JobSeeds<'_> {
        JobSeeds { seeding: self.seeding, context: self.context, preparation: self.preparation }
    }

    async fn create(&self, commit: &CommitId) -> Result<CheckedOut> {
        let (JobContext { repo, stop, .. }, dir) = (self.context, &self.environment.dir);
        repo.remove_worktree(dir).await;
        let (worktree, contents) = repo.add_worktree(dir, commit, stop).await?;
        Ok(CheckedOut {
            worktree,
            contents,
            earlier: None,
            has_only_installed: false,
            is_new: true,
            has_built_seed: false,
        })
    }

    async fn create_from(&self, built: &Seed, commit: &CommitId) -> Result<CheckedOut> {
        let new = self.create(commit).await?;
        let has_built_seed = built.plant(&new.worktree, self.context.stop).await.is_ok();
        Ok(CheckedOut { has_only_installed: has_built_seed && built.setup.is_some(), has_built_seed, ..new })
    }

    async fn reuse(
        &self,
        commit: &CommitId,
        WarmWorktree { mut worktree, setup, .. }: WarmWorktree,
    ) -> Result<CheckedOut> {
        let (contents, kept) = worktree.reset(self.context.repo, commit, self.context.stop).await?;
        let has_only_installed = setup.is_some();
        // Submodules are checked out again, which loses what setup made in them.
        let earlier =
            setup.filter(|it| it.caches.iter().all(|cache| kept.contains(cache)) && !contents.has_submodules);
        Ok(CheckedOut {
            worktree,
            contents,
            earlier,
            has_only_installed,
            is_new: false,
            has_built_seed: false,
        })
    }

    async fn set_up(&self, checked_out: CheckedOut) -> Result<Result<Checkout, Failure>> {
        let CheckedOut { worktree, contents, earlier, has_only_installed, is_new, has_built_seed } =
            checked_out;
        let Self { preparation, context, .. } = self;
        let copied = match copy_files::copy_in(&context.repo.root, &preparation.copy_files, &worktree).await {
            Ok(copied) => copied,
            Err(error) => return checkout_failure(error),
        };
        let mut setup = SetupRecord::still_valid(earlier, context.repo, preparation, &worktree.start).await;
        let is_outdated = setup.is_none();
        if is_outdated && !contents.has_submodules {
            setup = self.seeds().install(&worktree).await;
        }
        let is_cold = is_new && !has_built_seed;
        let mut checkout =
            Checkout { worktree, copied, setup, services: RunningServices::default(), contents, is_cold };
        if is_new || is_outdated {
            checkout.link_outside_paths(*context, preparation).await;
        } else {
            outside_paths::link(*context, preparation.mentions());
        }
        let Some(mut failure) = self.run_setup(&mut checkout, has_only_installed).await? else {
            return Ok(Ok(checkout));
        };
        checkout.add_notes(&mut failure, *context, preparation).await;
        checkout.services.stop().await;
        Ok(Err(failure))
    }

    async fn run_setup(&self, checkout: &mut Checkout, has_only_installed: bool) -> Result<Option<Failure>> {
        let (installs, with_services) = self.preparation.split_setup();
        if checkout.setup.is_some() && self.preparation.services.is_empty() {
            return Ok(None);
        }
        let mut log = logs::Writer::create(&self.logs.file("setup"))?;
        if checkout.setup.is_none() {
            if let Some(failure) = self.run(installs, &mut log).await? {
                return Ok(Some(failure));
            }
            checkout.setup = self.record_if_only_caches(checkout, has_only_installed).await?;
            if !checkout.contents.has_submodules {
                self.seeds().keep_installed(&checkout.worktree, &checkout.setup).await;
            }
        }
        if self.preparation.services.is_empty() {
            return Ok(None);
        }
        log.show(self.logs.live, "the services".to_owned());
        let before = checkout.worktree.unignored(&[]).await?;
        let log_of = |name: &str| self.logs.file(&format!("service-{name}"));
        match RunningServices::start(self.environment, &self.preparation.services, log_of, self.context.stop)
            .await?
        {
            Ok(running) => checkout.services = running,
            Err(failure) => return Ok(Some(failure)),
        }
        let mut made = checkout.worktree.unignored(&[]).await?;
        made.retain(|path| !before.contains(path));
        checkout.worktree.skipped = made;
        self.run(with_services, &mut log).await
    }

    async fn run(&self, commands: &[Command], log: &mut logs::Writer) -> Result<Option<Failure>> {
        for setup in commands {
            log.show(self.logs.live, "setup".to_owned());
            log.write(&self.environment.mask.whole(&format!("$ {setup}\n")))?;
            if let Some(failed) = self
                .environment
                .run_logged(&setup.argv(), log, self.preparation.timeout_seconds, self.context.stop)
                .await?
            {
                let detail =
                    format!("The setup command `{setup}` {}. Mend it or its cause, then retry.", failed.how);
                return Ok(Some(setup_failed(detail, failed.evidence)));
            }
        }
        Ok(None)
    }

    async fn record_if_only_caches(
        &self,
        checkout: &Checkout,
        has_only_installed: bool,
    ) -> Result<Option<SetupRecord>> {
        let leftovers = checkout.worktree.leftovers().await?;
        let is_copy = |path: &PathBuf| match path.to_string_lossy().ends_with('/') {
            true => {
                self.preparation.copy_files.iter().any(|name| Path::new(name).starts_with(path))
                    && checkout.holds_only_copies(path)
            }
            false => checkout.copied.iter().any(|name| path == Path::new(name)),
        };
        let has_built = !has_only_installed
            && leftovers.caches.iter().any(|path| caches::is_build_output(&path.to_string_lossy()));
        let is_clean = !has_built
            && leftovers.others.iter().all(is_copy)
            && !checkout.worktree.has_tracked_changes().await?;
        Ok(is_clean.then(|| {
            SetupRecord::new(self.context.repo, self.preparation, &checkout.worktree.start, leftovers.caches)
        }))
    }
}

fn checkout_failure(error: anyhow::Error) -> Result<Result<Checkout, Failure>> {
    if error.is::<Stopped>() {
        return Err(error);
    }
    Ok(Err(setup_failed(
        "The worktree could not be made. Mend the cause below, then retry.",
        format!("{error:#}"),
    )))
}

impl Checkout {
    /// Whether it is known to hold nothing but its commit, caches and copies.
    pub fn is_pristine(&self, preparation: &Preparation) -> bool {
        self.setup.is_some() && preparation.services.is_empty()
    }

    fn holds_only_copies(&self, dir: &Path) -> bool {
        let found = copy_files::expand(&self.worktree.dir, &[dir.to_string_lossy().into_owned()]);
        found.iter().all(|file| self.copied.binary_search(file).is_ok())
    }

    /// Returns a sentence for each outside path that cannot be linked.
    async fn link_outside_paths(&self, context: JobContext<'_>, preparation: &Preparation) -> Vec<String> {
        let Worktree { start, dir, .. } = &self.worktree;
        let in_files = outside_paths::mentions(context, start, dir, &self.contents.symlinks).await;
        outside_paths::link(context, in_files.into_iter().chain(preparation.mentions()))
    }

    /// Adds notes on what this worktree lacks to a command's failure, since that may be the real cause.
    pub async fn add_notes(
        &mut self,
        failure: &mut Failure,
        context: JobContext<'_>,
        preparation: &Preparation,
    ) {
        failure.detail.extend(self.services.exit_notes().iter().map(|note| format!(" {note}")));
        for note in [self.contents.missing_parts.clone(), self.link_outside_paths(context, preparation).await]
            .concat()
        {
            failure.evidence.get_or_insert_default().push_str(&format!("\n{NOTE}{note}"));
        }
    }
}
