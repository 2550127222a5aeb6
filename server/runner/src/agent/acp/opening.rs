//! Opens a new session, or resumes one for a repair, and sets its mode and model.

use std::sync::atomic::{AtomicBool, Ordering};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    HttpHeader, InitializeRequest, LoadSessionRequest, McpServer, McpServerHttp, NewSessionRequest,
    SessionConfigOption, SessionConfigOptionCategory, SessionId, SessionModeState,
    SetSessionConfigOptionRequest, SetSessionModeRequest,
};
use agent_client_protocol::{Agent, Error};
use api::{EntryKind, LogEntry};
use domain::agents::Quirk;
use domain::tools;

use crate::agent::session::{AgentInput, Session};
use crate::job::ToolServer;

struct Opened {
    id: SessionId,
    modes: Option<SessionModeState>,
    options: Option<Vec<SessionConfigOption>>,
}

/// `is_replaying` is set while a resumed session replays its history. Also returns whether the agent takes
/// images.
pub(super) async fn open(
    agent: &ConnectionTo<Agent>,
    session: &Session<'_>,
    is_replaying: &AtomicBool,
) -> Result<(SessionId, bool), Error> {
    let note = async |text: String| session.log(LogEntry::new(EntryKind::Note, text)).await;
    let (AgentInput { launch, run, .. }, dir) = (&session.input, &session.environment.dir);
    let initialized = agent.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?;
    let version = initialized.agent_info.as_ref().map_or("", |info| &info.version);
    let own_preset = launch.preset().filter(|preset| preset.command[0] == launch.program());
    session.state().warnings.extend(own_preset.and_then(|preset| preset.outdated(version)));
    let server = |ToolServer { url, token }: &ToolServer| {
        let header = HttpHeader::new("Authorization", format!("Bearer {token}"));
        McpServer::Http(McpServerHttp::new(tools::SERVER, url).headers(vec![header]))
    };
    let takes_tools = initialized.agent_capabilities.mcp_capabilities.http || launch.has(Quirk::HidesHttpMcp);
    let servers = Vec::from_iter(run.filter(|_| takes_tools).map(|job| server(&job.tools)));
    let resume = run.and_then(|job| job.resume.as_ref());

    let mut loaded = None;
    if let Some(earlier) = resume.filter(|_| initialized.agent_capabilities.load_session) {
        is_replaying.store(true, Ordering::Relaxed);
        let load = LoadSessionRequest::new(earlier.id.clone(), dir).mcp_servers(servers.clone());
        match agent.send_request(load).block_task().await {
            Ok(found) => {
                let id = earlier.id.clone().into();
                loaded = Some(Opened { id, modes: found.modes, options: found.config_options });
                note(format!("Going on in the session of {}", earlier.opened_by)).await;
            }
            Err(error) => note(format!("The earlier session did not load ({})", error.message)).await,
        }
    }
    let earlier_cost_usd = resume.filter(|_| loaded.is_some()).map_or(0.0, |it| it.earlier_cost_usd);
    session.state().earlier_cost_usd = earlier_cost_usd;
    let Opened { id, modes, options } = match loaded {
        Some(loaded) => loaded,
        None => {
            let new =
                agent.send_request(NewSessionRequest::new(dir).mcp_servers(servers)).block_task().await?;
            Opened { id: new.session_id, modes: new.modes, options: new.config_options }
        }
    };
    session.record_session_id(id.to_string(), earlier_cost_usd).await;

    // Several agents start in a mode in which a model, not the client, decides on permissions.
    let sandboxed_mode = launch.sandboxed_mode.as_deref().filter(|_| session.environment.sandbox.is_some());
    if let Some(wanted) = sandboxed_mode.or(launch.mode.as_deref()) {
        let mut modes = modes.into_iter().flat_map(|modes| modes.available_modes);
        if let Some(mode) = modes.find(|mode| &*mode.id.0 == wanted) {
            agent.send_request(SetSessionModeRequest::new(id.clone(), mode.id)).block_task().await?;
        } else {
            note(format!("The agent has no `{wanted}` mode, so it may act without asking")).await;
        }
    }
    if let Some(model) = launch.model.as_deref().filter(|_| !launch.model_in_command) {
        let mut options = options.into_iter().flatten();
        let option = options.find(|option| option.category == Some(SessionConfigOptionCategory::Model));
        let option =
            option.ok_or_else(|| Error::new(-32602, "it offers no choice of model, so remove `model`"))?;
        let refused = |cause: &str| format!("it does not take the model `{model}` ({cause})");
        if !launch.has_model_in_variable() {
            let choice = SetSessionConfigOptionRequest::new(id.clone(), option.id, model);
            agent.send_request(choice).block_task().await.map_err(|mut error| {
                error.message = refused(&error.message);
                error
            })?;
        } else if serde_json::json!(option)["currentValue"] != model {
            return Err(Error::new(-32602, refused("its own settings do not list it")));
        }
    }
    is_replaying.store(false, Ordering::Relaxed);
    Ok((id, initialized.agent_capabilities.prompt_capabilities.image))
}
