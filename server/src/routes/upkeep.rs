//! The doctor, disk use and backups.

use api::{Backup, BaseCheck, BaseCheckQuery, Collected, Diagnosis, Storage};
use serde::de::IgnoredAny;

use super::extract::{Answer, Call, InWorkspace, Params, Posted, Reply};

/// Check git, the agents, the sandbox and the config, and run the gates on the base branch
#[utoipa::path(post, path = "/api/sdlc.doctor", params(InWorkspace), responses((status = OK, body = Diagnosis)))]
pub(super) async fn doctor(Posted(call, _): Posted<IgnoredAny>) -> Answer<Diagnosis> {
    Ok(Reply(call.services.upkeep.diagnose(&call.caller, &call.workspace).await?))
}

/// The live output of setup and the gates, while they run on the base before an agent starts or for the doctor
#[utoipa::path(
    get, path = "/api/sdlc.baseCheck", params(InWorkspace, BaseCheckQuery), responses((status = OK, body = BaseCheck))
)]
pub(super) async fn base_check(call: Call, Params(query): Params<BaseCheckQuery>) -> Answer<BaseCheck> {
    Ok(Reply(call.services.upkeep.base_check(&call.caller, &call.workspace, query).await?))
}

/// What the workspace's worktrees and run folders take up
#[utoipa::path(get, path = "/api/sdlc.storage", params(InWorkspace), responses((status = OK, body = Storage)))]
pub(super) async fn storage(call: Call) -> Answer<Storage> {
    Ok(Reply(call.services.upkeep.storage(&call.caller, &call.workspace).await?))
}

/// Remove idle worktrees, and the old gate logs of finished tasks
#[utoipa::path(post, path = "/api/sdlc.gc", params(InWorkspace), responses((status = OK, body = Collected)))]
pub(super) async fn gc(Posted(call, _): Posted<IgnoredAny>) -> Answer<Collected> {
    Ok(Reply(call.services.upkeep.collect(&call.caller, &call.workspace).await?))
}

/// Copy the database to a new file. For the owner only
#[utoipa::path(post, path = "/backup", request_body = Backup, responses((status = OK, body = Backup)))]
pub(super) async fn backup(Posted(call, body): Posted<Backup>) -> Answer<Backup> {
    Ok(Reply(call.services.upkeep.back_up(&call.caller, body).await?))
}
