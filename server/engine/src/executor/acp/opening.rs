//! Opens a session, or loads the one that a repair goes on from, and sets its mode and model.

use std::sync::atomic::{AtomicBool, Ordering};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    HttpHeader, InitializeRequest, LoadSessionRequest, McpServer, McpServerHttp, NewSessionRequest,
    SessionConfigOption, SessionConfigOptionCategory, SessionId, SessionModeState,
    SetSessionConfigOptionRequest, SetSessionModeRequest,
};
use agent_client_protocol::{Agent, Error};
use domain::api::{EntryKind, LogEntry};
use domain::tools;

use crate::executor::AgentEvent;
use crate::executor::session::Session;

struct Opened {
    id: SessionId,
    modes: Option<SessionModeState>,
    options: Option<Vec<SessionConfigOption>>,
}

/// `is_replaying` is set while a loaded session tells its history again.
pub(super) async fn open(
    agent: &ConnectionTo<Agent>,
    session: &Session<'_>,
    is_replaying: &AtomicBool,
) -> Result<SessionId, Error> {
    let note = async |text: String| session.say(LogEntry::new(EntryKind::Note, text)).await;
    let (job, dir) = (session.job, &session.room.dir);
    let hello = agent.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?;
    let header = HttpHeader::new("Authorization", format!("Bearer {}", job.tools.token));
    let server = McpServer::Http(McpServerHttp::new(tools::SERVER, &job.tools.url).headers(vec![header]));
    let servers = Vec::from_iter(hello.agent_capabilities.mcp_capabilities.http.then_some(server));

    let mut loaded = None;
    if let Some(earlier) = job.resume.as_ref().filter(|_| hello.agent_capabilities.load_session) {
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
    let earlier_cost_usd =
        job.resume.as_ref().filter(|_| loaded.is_some()).map_or(0.0, |it| it.earlier_cost_usd);
    session.notes().earlier_cost_usd = earlier_cost_usd;
    let Opened { id, modes, options } = match loaded {
        Some(loaded) => loaded,
        None => {
            let new =
                agent.send_request(NewSessionRequest::new(dir).mcp_servers(servers)).block_task().await?;
            Opened { id: new.session_id, modes: new.modes, options: new.config_options }
        }
    };
    let opened = session.opened_as(id.to_string(), earlier_cost_usd);
    session.tell(AgentEvent::Opened(opened)).await;

    // Several agents start in a mode in which a model, not the client, decides on permissions.
    if let Some(wanted) = job.launch.mode.as_deref() {
        let mut modes = modes.into_iter().flat_map(|modes| modes.available_modes);
        if let Some(mode) = modes.find(|mode| &*mode.id.0 == wanted) {
            agent.send_request(SetSessionModeRequest::new(id.clone(), mode.id)).block_task().await?;
        } else {
            note(format!("The agent has no `{wanted}` mode, so it may act without asking")).await;
        }
    }
    if let Some(model) = job.launch.model.as_deref().filter(|_| !job.launch.model_in_command) {
        let mut options = options.into_iter().flatten();
        let option = options.find(|option| option.category == Some(SessionConfigOptionCategory::Model));
        let option =
            option.ok_or_else(|| Error::new(-32602, "it offers no choice of model, so remove `model`"))?;
        let choice = SetSessionConfigOptionRequest::new(id.clone(), option.id, model);
        agent.send_request(choice).block_task().await.map_err(|mut error| {
            error.message = format!("it does not take the model `{model}` ({})", error.message);
            error
        })?;
    }
    is_replaying.store(false, Ordering::Relaxed);
    Ok(id)
}
