//! The registry of allowed directories.

use domain::api::{NewWorkspace, WorkspaceList};

use super::extract::{Answer, Body, Call, Reply};

/// The allowed directories
#[utoipa::path(get, path = "/workspaces", responses((status = OK, body = WorkspaceList)))]
pub(super) async fn list(call: Call) -> Answer<WorkspaceList> {
    Ok(Reply(call.services.workspaces.list(&call.caller).await?))
}

/// Allow a directory, trusting its config and its tests
#[utoipa::path(post, path = "/workspaces", request_body = NewWorkspace, responses((status = OK, body = WorkspaceList)))]
pub(super) async fn add(call: Call, Body(body): Body<NewWorkspace>) -> Answer<WorkspaceList> {
    call.services.workspaces.add(&call.caller, body).await?;
    list(call).await
}
