//! Saves an agent's work. A lease file is on disk from before the agent starts until its work is under a ref, so
//! that a later process can save the work after a crash.

use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};
use api::{CommitId, LeftOut, LeftOutKind, RunId};
use domain::too_many_files;
use git::refs::{self, Update};
use git::{Repo, Worktree};
use serde::{Deserialize, Serialize};

use super::setup::Checkout;
use crate::atomic_write::write_whole;
use crate::job::RunCommit;
use crate::run_files;
use crate::worktree_paths::{lease_file, worktrees_in};

#[derive(Serialize, Deserialize)]
pub(crate) struct Lease {
    pub(super) worktree: Worktree,
    /// The tree as setup left it. The agent's work is whatever differs from this.
    prepared: String,
    /// The tree as the agent left it. Set when the formatters start.
    #[serde(default)]
    unformatted: Option<String>,
    /// The folders in which setup made too many files to stage. They are no work of the agent's.
    #[serde(default)]
    crowded_by_setup: Vec<String>,
    copied: Vec<String>,
    result: RunCommit,
}

pub(crate) struct Saved {
    pub commit: CommitId,
    pub left_out: Vec<LeftOut>,
}

impl Lease {
    /// `is_pristine` says that the worktree holds nothing but its commit, caches and copies.
    pub async fn take(checkout: &Checkout, is_pristine: bool, result: RunCommit) -> Result<Self> {
        let Checkout { worktree, copied, .. } = checkout;
        let (prepared, crowded_by_setup) =
            if is_pristine { (worktree.start.to_string(), Vec::new()) } else { worktree.stage_all().await? };
        let lease = Self {
            prepared,
            crowded_by_setup,
            unformatted: None,
            worktree: worktree.clone(),
            copied: copied.clone(),
            result,
        };
        write_whole(&lease_file(&lease.worktree.dir), &serde_json::to_string(&lease)?)?;
        Ok(lease)
    }

    pub fn of(dir: &Path, repo: &Repo) -> Result<Option<Self>> {
        let file = lease_file(dir);
        if !file.exists() {
            return Ok(None);
        }
        let mut lease: Self = serde_json::from_slice(&std::fs::read(&file)?)?;
        lease.worktree.attach(repo);
        Ok(Some(lease))
    }

    pub fn held_by(run: RunId, worktrees: &Path, repo: &Repo) -> Result<Option<Self>> {
        let mut leases = worktrees_in(worktrees).into_iter().filter_map(|dir| Self::of(&dir, repo).ok()?);
        Ok(leases.find(|lease| lease.result.run == run))
    }

    pub(super) fn for_run(self, result: RunCommit) -> Self {
        Self { result, ..self }
    }

    /// Commits the files as they are now. The worktree and its index do not change, since the agent is still
    /// working.
    pub async fn checkpoint(&self, repo: &Repo) -> Result<CommitId> {
        self.commit(repo, &self.worktree.preview_tree().await?).await
    }

    /// Records the agent's tree. Of later edits, only those to files that the agent changed are saved.
    pub async fn begin_formatting(&mut self) -> Result<()> {
        let (file, began) = (lease_file(&self.worktree.dir), self.began()?);
        self.worktree.collect_ignored_files(&self.worktree.ignored().await?, began).await?;
        self.unformatted = Some(self.worktree.preview_tree().await?);
        write_whole(&file, &serde_json::to_string(self)?)?;
        Ok(std::fs::File::options().write(true).open(file)?.set_modified(began)?)
    }

    async fn commit(&self, repo: &Repo, files: &str) -> Result<CommitId> {
        let files = match &self.unformatted {
            Some(work) => self.worktree.apply_formatting(&self.prepared, work, files).await?,
            None => files.to_owned(),
        };
        let tree = self.worktree.replay(&self.prepared, &files, repo, &self.copied).await?;
        repo.commit(&tree, &self.result.parents.iter().collect::<Vec<_>>(), &self.result.message).await
    }

    /// When the lease began, by the file system's clock, since it is compared with the times of the agent's
    /// files.
    fn began(&self) -> Result<SystemTime> {
        Ok(lease_file(&self.worktree.dir).metadata()?.modified()?)
    }

    /// Saves the work. Only after that may the worktree be removed or used again.
    pub async fn end(self, repo: &Repo) -> Result<Saved> {
        let dir = &self.worktree.dir;
        let saved = match self.save(repo).await {
            // An earlier process may have saved the work, and crashed before it removed the lease.
            Err(error) => {
                let commit = repo.resolve(&refs::run(self.result.run)).await.ok().flatten();
                commit
                    .map(|commit| Saved {
                        commit,
                        left_out: run_files::read_left_out(&self.result.artifacts),
                    })
                    .ok_or(error)
            }
            saved => saved,
        };
        if saved.is_ok() || !dir.exists() {
            std::fs::remove_file(lease_file(dir)).ok();
        }
        saved.with_context(|| format!("The work in {} could not be committed", dir.display()))
    }

    async fn move_out_crowded(&self, mut folders: Vec<String>) -> Result<Option<LeftOut>> {
        folders.retain(|folder| !self.crowded_by_setup.contains(folder));
        for folder in &folders {
            self.worktree.move_out(folder, &self.result.artifacts.join(too_many_files::KEPT_IN)).await?;
        }
        let paths =
            Vec::from_iter(folders.into_iter().map(|it| if it.is_empty() { "./".to_owned() } else { it }));
        Ok((!paths.is_empty()).then_some(LeftOut { kind: LeftOutKind::TooMany, paths, saved: None }))
    }

    pub(super) async fn save(&self, repo: &Repo) -> Result<Saved> {
        let (RunCommit { run, artifacts, .. }, worktree, began) =
            (&self.result, &self.worktree, self.began()?);
        run_files::remove_links(artifacts)?;
        let survey = worktree.survey().await?;
        let mut ignored = worktree.collect_ignored_files(&survey.ignored, began).await?;
        ignored.retain(|path| !self.copied.contains(path));
        let after = worktree.snapshot(survey, &artifacts.join(run_files::NESTED_REPOSITORIES)).await?;
        let commit = self.commit(repo, &after.tree).await?;

        // The agent's own commits are only a backup. If it broke its git directory, its files must still be
        // saved.
        let local_commits =
            worktree.import_local_commits().await.inspect_err(|error| tracing::warn!("{run}: {error:#}"));
        let mut kept =
            Vec::from_iter(local_commits.into_iter().flatten().map(|it| (refs::saved(run, it.short()), it)));
        let mut parts = Vec::new();
        let unstaged = worktree.skipped.iter().cloned().chain(self.crowded_by_setup.iter().map(Into::into));
        let mut in_services = worktree.handwritten_files(unstaged.collect(), began).await?;
        // A service's data files seldom have an extension.
        in_services.retain(|path| Path::new(path).extension().is_some());
        for (kind, paths) in [(LeftOutKind::Ignored, ignored), (LeftOutKind::Service, in_services)] {
            if !paths.is_empty() {
                parts.push((kind.to_string(), kind, worktree.tree_of(&paths).await?, paths));
            }
        }
        for (number, (path, tree)) in (1..).zip(worktree.edited_submodules(after.submodules, began).await?) {
            parts.push((
                format!("submodule-{number}"),
                LeftOutKind::Submodule,
                tree,
                vec![path.display().to_string()],
            ));
        }
        let mut left_out = Vec::from_iter(self.move_out_crowded(after.crowded).await?);
        if let Some((stash, paths)) = worktree.stash().await {
            left_out.push(LeftOut { kind: LeftOutKind::Stash, paths, saved: Some(stash) });
        }
        for (name, kind, tree, paths) in parts {
            let message = format!("Left out of {run}: {}", api::text::list(&paths));
            let saved = repo.commit(&tree, &[], &message).await?;
            kept.push((refs::saved(run, &name), saved.clone()));
            left_out.push(LeftOut { kind, paths, saved: Some(saved) });
        }
        run_files::write_left_out(artifacts, &left_out)?;
        let run_ref = refs::run(*run);
        let mut updates = vec![Update::Create(&run_ref, &commit)];
        updates.extend(kept.iter().map(|(name, commit)| Update::Set(name, commit)));
        repo.update_refs("save run", &updates).await?;
        Ok(Saved { commit, left_out })
    }
}
