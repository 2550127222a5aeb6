//! Makes a worktree ready for an agent or for gates: the checkout, `copyFiles`, `setup` and the services.

use std::path::{Path, PathBuf};

use anyhow::Result;
use domain::config::Command;
use domain::remedy::NOTE;
use domain::{CommitId, Failure, FailureCode, caches};
use serde::{Deserialize, Serialize};

use super::pool::Warm;
use super::room::Room;
use super::services::Running;
use super::{Preparation, Site, Stopped, copies, neighbours};
use crate::git::{Contents, Worktree};
use crate::logs::LiveOutput;
use crate::{digest, logs};

pub(super) struct Checkout {
    pub worktree: Worktree,
    /// The `copyFiles` that were not part of the commit.
    pub copied: Vec<String>,
    /// `None` when setup made more than caches, which the next job would then lack.
    pub setup: Option<SetupRecord>,
    pub services: Running,
    contents: Contents,
}

/// What a worktree's caches were made from.
#[derive(Serialize, Deserialize)]
pub(super) struct SetupRecord {
    /// A hash of the commands, and of the variables and copied files that they were given.
    terms: String,
    /// Setup saw the first. An agent may have installed what any other asks for.
    pub commits: Vec<CommitId>,
    caches: Vec<PathBuf>,
}

/// Where the logs of setup and of the services go, and what their names start with.
#[derive(Clone, Copy)]
pub(super) struct Logs<'a> {
    pub dir: &'a Path,
    pub prefix: &'a str,
    pub live: Option<&'a LiveOutput>,
}

impl Logs<'_> {
    fn file(&self, name: &str) -> PathBuf {
        self.dir.join(format!("{}{name}.log", self.prefix))
    }
}

/// A worktree that is at its commit, and what is known of the caches that it kept.
struct Filled {
    worktree: Worktree,
    contents: Contents,
    earlier: Option<SetupRecord>,
    /// Its setup built nothing before, so build output is the agent's or the gates'.
    has_only_installed: bool,
    is_new: bool,
}

/// One try at making a worktree ready.
pub(super) struct Maker<'a> {
    pub terms: &'a Preparation,
    pub room: &'a Room,
    pub site: Site<'a>,
    pub logs: Logs<'a>,
}

fn failed(detail: impl Into<String>, evidence: String) -> Failure {
    Failure::new(FailureCode::SetupFailed, detail).with_evidence(evidence)
}

impl Maker<'_> {
    /// A setup may fail only because it meets its own caches, so it then gets a new worktree.
    pub async fn make(&self, commit: &CommitId, warm: Option<Warm>) -> Result<Result<Checkout, Failure>> {
        if let Some(warm) = warm
            && let Ok(filled) = self.reuse(commit, warm).await
            && let Ok(checkout) = self.prepare(filled).await?
        {
            return Ok(Ok(checkout));
        }
        self.site.repo.remove_worktree(&self.room.dir).await;
        match self.site.repo.add_worktree(&self.room.dir, commit, self.site.stop).await {
            Ok((worktree, contents)) => {
                self.prepare(Filled {
                    worktree,
                    contents,
                    earlier: None,
                    has_only_installed: false,
                    is_new: true,
                })
                .await
            }
            Err(error) => unmade(error),
        }
    }

    async fn reuse(&self, commit: &CommitId, Warm { mut worktree, setup, .. }: Warm) -> Result<Filled> {
        let (contents, kept) = worktree.reset(self.site.repo, commit, self.site.stop).await?;
        let has_only_installed = setup.is_some();
        // Submodules are filled anew, without what setup made in them.
        let earlier =
            setup.filter(|it| it.caches.iter().all(|cache| kept.contains(cache)) && !contents.has_submodules);
        Ok(Filled { worktree, contents, earlier, has_only_installed, is_new: false })
    }

    async fn prepare(&self, filled: Filled) -> Result<Result<Checkout, Failure>> {
        let Filled { worktree, contents, earlier, has_only_installed, is_new } = filled;
        let Self { terms, site, .. } = self;
        let copied = match copies::copy_in(&site.repo.root, &terms.copy_files, &worktree).await {
            Ok(copied) => copied,
            Err(error) => return unmade(error),
        };
        let setup = self.still_valid(earlier, &worktree.start).await;
        let mut checkout = Checkout { worktree, copied, setup, services: Running::default(), contents };
        if is_new || checkout.setup.is_none() {
            checkout.link_neighbours(*site, terms).await;
        } else {
            neighbours::link(*site, terms.mentions());
        }
        let Some(mut failure) = self.run_setup(&mut checkout, has_only_installed).await? else {
            return Ok(Ok(checkout));
        };
        checkout.explain(&mut failure, *site, terms).await;
        checkout.services.stop().await;
        Ok(Err(failure))
    }

    async fn run_setup(&self, checkout: &mut Checkout, has_only_installed: bool) -> Result<Option<Failure>> {
        let (installs, with_services) = self.terms.split_setup();
        if checkout.setup.is_some() && self.terms.services.is_empty() {
            return Ok(None);
        }
        let mut log = logs::Writer::create(&self.logs.file("setup"))?;
        if checkout.setup.is_none() {
            if let Some(failure) = self.run(installs, &mut log).await? {
                return Ok(Some(failure));
            }
            checkout.setup = self.record_if_only_caches(checkout, has_only_installed).await?;
        }
        if self.terms.services.is_empty() {
            return Ok(None);
        }
        log.show(self.logs.live, "the services".to_owned());
        let before = checkout.worktree.unignored(&[]).await?;
        let log_of = |name: &str| self.logs.file(&format!("service-{name}"));
        match Running::start(self.room, &self.terms.services, log_of, self.site.stop).await? {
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
            log.write(&self.room.mask.whole(&format!("$ {setup}\n")))?;
            if let Some(ended) =
                self.room.check(&setup.argv(), log, self.terms.timeout_seconds, self.site.stop).await?
            {
                let detail =
                    format!("The setup command `{setup}` {}. Mend it or its cause, then retry.", ended.how);
                return Ok(Some(failed(detail, ended.evidence)));
            }
        }
        Ok(None)
    }

    async fn record_if_only_caches(
        &self,
        checkout: &Checkout,
        has_only_installed: bool,
    ) -> Result<Option<SetupRecord>> {
        let left = checkout.worktree.leftovers().await?;
        let is_copy = |path: &PathBuf| match path.to_string_lossy().ends_with('/') {
            true => {
                self.terms.copy_files.iter().any(|name| Path::new(name).starts_with(path))
                    && checkout.holds_only_copies(path)
            }
            false => checkout.copied.iter().any(|name| path == Path::new(name)),
        };
        let has_built = !has_only_installed
            && left.caches.iter().any(|path| caches::is_build_output(&path.to_string_lossy()));
        let is_clean =
            !has_built && left.others.iter().all(is_copy) && !checkout.worktree.has_tracked_changes().await?;
        Ok(is_clean.then(|| self.record(&checkout.worktree.start, left.caches)))
    }

    fn record(&self, commit: &CommitId, caches: Vec<PathBuf>) -> SetupRecord {
        let Preparation { copy_files, pass_env, .. } = self.terms;
        let mut given = copies::fingerprints(&self.site.repo.root, copy_files);
        given.extend(pass_env.iter().map(|name| std::env::var(name).ok()));
        let terms = serde_json::json!([self.terms.split_setup().0, pass_env, given]);
        SetupRecord { terms: digest(terms.to_string()), commits: vec![commit.clone()], caches }
    }

    /// A record for `commit`, if the caches that `earlier` describes are what setup would make for it.
    async fn still_valid(&self, earlier: Option<SetupRecord>, commit: &CommitId) -> Option<SetupRecord> {
        let (now, (installs, _)) = (self.record(commit, Vec::new()), self.terms.split_setup());
        if installs.is_empty() {
            return Some(now);
        }
        let earlier = earlier.filter(|earlier| earlier.terms == now.terms)?;
        for seen in earlier.commits.iter().filter(|&seen| seen != commit) {
            let changed = self.site.repo.changed_paths(seen, commit).await.ok()?;
            if changed.iter().any(|path| caches::is_setup_input(path, installs)) {
                return None;
            }
        }
        Some(SetupRecord { caches: earlier.caches, ..now })
    }
}

fn unmade(error: anyhow::Error) -> Result<Result<Checkout, Failure>> {
    if error.is::<Stopped>() {
        return Err(error);
    }
    Ok(Err(failed("The worktree could not be made. Mend the cause below, then retry.", format!("{error:#}"))))
}

impl Checkout {
    fn holds_only_copies(&self, dir: &Path) -> bool {
        let found = copies::expand(&self.worktree.dir, &[dir.to_string_lossy().into_owned()]);
        found.iter().all(|file| self.copied.binary_search(file).is_ok())
    }

    /// Returns a sentence for each that cannot be linked.
    async fn link_neighbours(&self, site: Site<'_>, terms: &Preparation) -> Vec<String> {
        let Worktree { start, dir, .. } = &self.worktree;
        let in_files = neighbours::mentions(site, start, dir, &self.contents.symlinks).await;
        neighbours::link(site, in_files.into_iter().chain(terms.mentions()))
    }

    /// Adds what this worktree lacks to the output of a command that failed, since that may be the real cause.
    pub async fn explain(&mut self, failure: &mut Failure, site: Site<'_>, terms: &Preparation) {
        failure.detail.extend(self.services.losses().iter().map(|loss| format!(" {loss}")));
        for note in [self.contents.gaps.clone(), self.link_neighbours(site, terms).await].concat() {
            failure.evidence.get_or_insert_default().push_str(&format!("\n{NOTE}{note}"));
        }
    }
}
