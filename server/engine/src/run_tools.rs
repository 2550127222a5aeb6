//! Routes an MCP call to the running agent that made it. A token names one run, and so one task in one workspace.

use std::collections::HashMap;
use std::sync::Arc;

use api::{ErrorCode, Result, Role};
use async_trait::async_trait;
use domain::tools::{Call, Tool};
use domain::{digest, tools};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::SetOnce;

#[async_trait]
pub(crate) trait ToolHandler: Send + Sync {
    fn role(&self) -> Role;

    async fn call(self: Arc<Self>, call: Call) -> anyhow::Result<Value>;
}

#[derive(Default)]
pub struct RunTools {
    url: SetOnce<String>,
    /// By a hash of the token, so that the time that a lookup takes says nothing about a token.
    handlers: Mutex<HashMap<String, Arc<dyn ToolHandler>>>,
}

impl RunTools {
    /// No agent starts before this, since each is told where its tools are.
    pub fn serve_at(&self, url: String) {
        self.url.set(url).ok();
    }

    pub fn offered(&self, token: &str) -> Result<Vec<Tool>> {
        Ok(tools::offered_to(self.handler(token)?.role()))
    }

    pub async fn call(&self, token: &str, tool: &str, arguments: Value) -> Result<Value> {
        let handler = self.handler(token)?;
        let call = Call::read(handler.role(), tool, arguments)?;
        Ok(handler.call(call).await?)
    }

    pub(crate) async fn url(&self) -> String {
        self.url.wait().await.clone()
    }

    pub(crate) fn grant(&self, token: &str, handler: Arc<dyn ToolHandler>) {
        self.handlers.lock().insert(digest(token), handler);
    }

    pub(crate) fn revoke(&self, token: &str) {
        self.handlers.lock().remove(&digest(token));
    }

    fn handler(&self, token: &str) -> Result<Arc<dyn ToolHandler>> {
        self.handlers.lock().get(&digest(token)).cloned().ok_or_else(|| {
            ErrorCode::Unauthorized.because(
                "These tools are for a running agent. Send its $SDLC_RUN_TOKEN as `Authorization: Bearer TOKEN`. \
                 Your own agent uses `sdlc mcp`.",
            )
        })
    }
}
