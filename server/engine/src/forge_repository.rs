//! Which repository on the forge a workspace's `origin` is.

use anyhow::Result;
use domain::board::pull_requests;

use crate::workspace::Workspace;

/// Also records the answer. `None` if the server has no token for the host of `origin`.
pub(crate) async fn find(workspace: &Workspace) -> Result<Option<String>> {
    let repository = match &workspace.shared.forge {
        Some(forge) => workspace.repo.origin().await.filter(|it| forge.hosts(it)).map(|it| it.repository),
        None => None,
    };
    let known = workspace.db.state().await?.forge;
    if known.repository != repository {
        workspace
            .db
            .edit(&Vec::from_iter(known.pull_requests), |board| {
                pull_requests::set_repository(board, repository.clone())
            })
            .await?;
    }
    Ok(repository)
}
