//! Which repositories on which forge a workspace's remotes are.

use std::sync::Arc;

use anyhow::Result;
use api::ConnectedForge;
use domain::board::pull_requests;
use domain::forge::Remote;
use forge::Forge;

use crate::workspace::{Connection, Workspace};

/// Also records the answer. `None` if the server has no token for the host of `origin`.
pub(crate) async fn find(workspace: &Workspace) -> Result<Option<Connection>> {
    let mut connection = None;
    if let Some((forge, repository)) = hosted(workspace, "origin").await {
        let upstream = hosted(workspace, "upstream").await.filter(|(other, _)| other.name() == forge.name());
        let mut upstream = upstream.map(|(_, name)| name);
        // A private copy has such a remote too, and is no fork. In an outage the remote is believed.
        if upstream.is_some()
            && let Ok(parent) = forge.parent_of(&repository).await
        {
            upstream = upstream.filter(|name| parent.is_some_and(|parent| parent.eq_ignore_ascii_case(name)));
        }
        connection =
            Some(Connection { forge, upstream: upstream.unwrap_or_else(|| repository.clone()), repository });
    }
    workspace.connection.lock().clone_from(&connection);
    let found = connection
        .as_ref()
        .map(|it| ConnectedForge { name: it.forge.name().to_owned(), repository: it.repository.clone() });
    let known = workspace.db.state().await?.forge;
    if known.connected() != found {
        workspace
            .db
            .edit(&Vec::from_iter(known.pull_requests), |board| pull_requests::set_repository(board, found))
            .await?;
    }
    Ok(connection)
}

async fn hosted(workspace: &Workspace, name: &str) -> Option<(Arc<dyn Forge>, String)> {
    let forges = Some(&workspace.shared.forges).filter(|forges| !forges.all.is_empty())?;
    let on_forge =
        |remote: &Remote| forges.hosting(remote).map(|forge| (forge.clone(), forge.repository_of(remote)));
    let spellings = workspace.repo.remote(name).await;
    if let Some(found) = spellings.iter().find_map(on_forge) {
        return Some(found);
    }
    let mut alias = spellings.into_iter().rfind(Remote::is_ssh)?;
    alias.host = workspace.repo.ssh_host(&alias.host).await?;
    on_forge(&alias)
}
