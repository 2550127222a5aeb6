//! Gives a commit's files to the `detect` crate. They come from a commit, because that is all that agents and
//! gates will see.

use domain::BaseBranch;
use std::collections::BTreeMap;

use anyhow::Result;
use api::CommitId;
use api::config::{Config, Gate};
use detect::{Detected, Tree};
use domain::board::Proposal;
use domain::planner::Inferred;
use git::Repo;

use crate::sync;
use crate::workspace::{Database, Workspace};

pub(crate) async fn detect(repo: &Repo, commit: &CommitId) -> Result<Detected> {
    Ok(detect::detect(&tree(repo, commit, detect::wanted).await?))
}

pub(crate) async fn preview_command(repo: &Repo, commit: &CommitId) -> Result<Option<String>> {
    Ok(detect::preview_command(&tree(repo, commit, detect::manifests).await?))
}

/// The languages and frameworks that an agent would find now.
pub(crate) async fn infer(workspace: &Workspace) -> Result<Inferred> {
    let tip = sync::run(workspace, &workspace.config.load()?, &BaseBranch::USUAL).await?.integration.commit;
    Ok(detect::infer(&tree(&workspace.repo, &tip, detect::manifests).await?))
}

async fn tree(repo: &Repo, commit: &CommitId, wanted: fn(&[String]) -> Vec<String>) -> Result<Tree> {
    let paths = repo.paths(commit).await?;
    let mut contents = BTreeMap::new();
    for path in wanted(&paths) {
        contents.insert(path.clone(), repo.file_text(commit, &path).await?);
    }
    Ok(Tree { paths, contents })
}

/// Proposes the gates that `commit` has and that were never seen before.
pub(crate) async fn propose_gates(
    repo: &Repo,
    db: &Database,
    commit: &CommitId,
    config: &Config,
) -> Result<()> {
    let detected = detect(repo, commit).await?;
    db.edit(&[], |board| {
        let known = &board.workspace.known_gates;
        let gates =
            detected.gates.iter().filter(|gate| !known.contains(&gate.command)).map(Gate::from).collect();
        board.workspace.proposal =
            Proposal { gates, setup: detected.setup, services: detected.services }.missing_from(config);
        Ok(())
    })
    .await
}
