//! The Model Context Protocol, around a set of tools. The protocol's crate stays in this module.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use domain::tools::{self, Tool};
use engine::RunTools;
use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::auth;
use crate::routes::Refusal;

pub(crate) const PATH: &str = "/mcp";

pub(crate) trait Toolbox: Send + Sync + 'static {
    fn tools(&self) -> Vec<Tool>;
    fn call(&self, tool: &str, arguments: Value) -> impl Future<Output = api::Result<Value>> + Send;
}

struct Handler<T>(T);

impl<T: Toolbox> ServerHandler for Handler<T> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(tools::SERVER, env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |Tool { name, description, input, is_read_only }| {
            let hints = ToolAnnotations::new().read_only(is_read_only).destructive(false).open_world(false);
            model::Tool::new(name, description, input).with_annotations(hints)
        };
        Ok(ListToolsResult::with_all_items(self.0.tools().into_iter().map(describe).collect()))
    }

    /// A refusal is a result and not a protocol error, so that the model reads it and can do better.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match self.0.call(&request.name, request.arguments.unwrap_or_default().into()).await {
            Ok(answer) => CallToolResult::structured(answer),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{}: {error}", error.code))]),
        };
        Ok(result.into())
    }
}

/// Serves until standard input closes.
pub(crate) async fn serve_stdio(toolbox: impl Toolbox) -> anyhow::Result<()> {
    Handler(toolbox).serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}

#[derive(Clone)]
struct OfRun {
    tools: Arc<RunTools>,
    token: String,
    offered: Vec<Tool>,
}

impl Toolbox for OfRun {
    fn tools(&self) -> Vec<Tool> {
        self.offered.clone()
    }

    async fn call(&self, tool: &str, arguments: Value) -> api::Result<Value> {
        self.tools.call(&self.token, tool, arguments).await
    }
}

/// Keeps no sessions: every request carries its run's token, and is refused once that run has ended.
pub(crate) fn router(tools: Arc<RunTools>) -> Router {
    let answer = async move |request: Request| -> Result<Response, Refusal> {
        let token = auth::bearer(request.headers()).unwrap_or_default().to_owned();
        let run = OfRun { offered: tools.offered(&token)?, tools, token };
        // Host and Origin are checked for the whole server.
        let mut config = StreamableHttpServerConfig::default().disable_allowed_hosts();
        (config.legacy_session_mode, config.json_response) = (false, true);
        let sessions = Arc::new(NeverSessionManager::default());
        let service = StreamableHttpService::new(move || Ok(Handler(run.clone())), sessions, config);
        Ok(service.handle(request).await.into_response())
    };
    Router::new().route(PATH, any(answer)).layer(axum::middleware::from_fn(crate::body_limit::bound_body))
}
