//! The config, this machine's agent, and the PIN.

use api::{NotificationTrial, *};

use super::extract::{Answer, Call, InWorkspace, Posted, Reply};

/// The config, its version and what is wrong with it
#[utoipa::path(get, path = "/api/sdlc.config", params(InWorkspace), responses((status = OK, body = ConfigFile)))]
pub(super) async fn config(call: Call) -> Answer<ConfigFile> {
    Ok(Reply(call.services.settings.config(&call.caller, &call.workspace).await?))
}

/// Change some keys of the config
#[utoipa::path(
    post, path = "/api/sdlc.config", params(InWorkspace), request_body = ConfigChanges,
    responses((status = OK, body = ConfigFile))
)]
pub(super) async fn save_config(Posted(call, body): Posted<ConfigChanges>) -> Answer<ConfigFile> {
    Ok(Reply(call.services.settings.save(&call.caller, &call.workspace, body).await?))
}

/// The agent and model that this machine resolves
#[utoipa::path(get, path = "/api/sdlc.host", params(InWorkspace), responses((status = OK, body = Host)))]
pub(super) async fn host(call: Call) -> Answer<Host> {
    Ok(Reply(call.services.settings.host(&call.caller, &call.workspace).await?))
}

/// Point all three tiers at this machine's agent and model
#[utoipa::path(
    post, path = "/api/sdlc.host", params(InWorkspace),
    responses((status = OK, body = Host))
)]
pub(super) async fn use_host(Posted(call, _): Posted<serde::de::IgnoredAny>) -> Answer<Host> {
    Ok(Reply(call.services.settings.use_host(&call.caller, &call.workspace).await?))
}

/// Send a test notification to each channel
#[utoipa::path(post, path = "/api/sdlc.notify", params(InWorkspace), responses((status = OK, body = NotificationTrial)))]
pub(super) async fn try_notifications(
    Posted(call, _): Posted<serde::de::IgnoredAny>,
) -> Answer<NotificationTrial> {
    Ok(Reply(call.services.settings.try_notifications(&call.caller, &call.workspace).await?))
}

/// Set or replace the reviewer's PIN
#[utoipa::path(post, path = "/pin", request_body = NewPin, responses((status = OK, body = PinState)))]
pub(super) async fn set_pin(Posted(call, body): Posted<NewPin>) -> Answer<PinState> {
    Ok(Reply(call.services.pins.set_pin(&call.caller, body).await?))
}
