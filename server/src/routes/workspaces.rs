//! The registry of allowed directories.

use api::{Authorization, Error, NewWorkspace, Protection, StartingPoint, WorkspaceList, WorkspaceName};

use super::extract::{Answer, Call, InWorkspace, Params, Posted, Reply};

/// The allowed directories
#[utoipa::path(get, path = "/workspaces", responses((status = OK, body = WorkspaceList)))]
pub(super) async fn list(call: Call) -> Answer<WorkspaceList> {
    Ok(Reply(call.services.workspaces.list(&call.caller).await?))
}

/// Allow a directory, trusting its config and its tests
#[utoipa::path(post, path = "/workspaces", request_body = NewWorkspace, responses((status = OK, body = WorkspaceList)))]
pub(super) async fn add(Posted(call, body): Posted<NewWorkspace>) -> Answer<WorkspaceList> {
    call.services.workspaces.add(&call.caller, body).await?;
    list(call).await
}

/// Stop work in a workspace and forget it. Its files and its history stay
#[utoipa::path(delete, path = "/workspaces", request_body = WorkspaceName, responses((status = OK, body = WorkspaceList)))]
pub(super) async fn remove(Posted(call, name): Posted<WorkspaceName>) -> Answer<WorkspaceList> {
    call.services.workspaces.remove(&call.caller, named(&name.path)?).await?;
    list(call).await
}

/// Protect a workspace with the PIN, or stop doing so
#[utoipa::path(post, path = "/workspaces/protect", request_body = Protection, responses((status = OK, body = WorkspaceList)))]
pub(super) async fn protect(Posted(call, body): Posted<Protection>) -> Answer<WorkspaceList> {
    call.services.workspaces.protect(&call.caller, named(&body.path)?, body.protected).await?;
    list(call).await
}

/// Whether `pin` allows changes to `workspace`
#[utoipa::path(post, path = "/workspaces/verify-auth", request_body = WorkspaceName, responses((status = OK, body = Authorization)))]
pub(super) async fn verify(Posted(call, name): Posted<WorkspaceName>) -> Answer<Authorization> {
    Ok(Reply(call.services.workspaces.authorize(&call.caller, &name.path).await?))
}

/// An empty name would mean the default workspace, which is no thing to remove by accident.
fn named(path: &str) -> Result<&str, Error> {
    Some(path)
        .filter(|path| !path.is_empty())
        .ok_or_else(|| Error::bad_request("`path` is empty. Name the workspace."))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
pub(super) struct OfBase {
    /// Another branch than the workspace's own base branch.
    base_branch: Option<String>,
}

/// The commit that an agent would start from now, and what it would not see of your checkout
#[utoipa::path(
    get, path = "/api/sdlc.startingPoint", params(InWorkspace, OfBase), responses((status = OK, body = StartingPoint))
)]
pub(super) async fn starting_point(call: Call, Params(of): Params<OfBase>) -> Answer<StartingPoint> {
    Ok(Reply(
        call.services
            .workspaces
            .starting_point(&call.caller, &call.workspace, of.base_branch.as_deref())
            .await?,
    ))
}
