//! The MCP tools of a running agent. Its token names one run, and so one task in one workspace.

use std::sync::Arc;

use async_trait::async_trait;
use domain::services::RunTools;
use domain::tools::{self, Call, Tool};
use domain::{ErrorCode, Result};
use serde_json::Value;

use crate::Engine;
use crate::pipeline::LiveRun;

impl Engine {
    /// Agents start only once they can be told where their tools are.
    pub fn serve_tools_at(&self, url: String) {
        self.shared.tools_url.set(url).ok();
    }

    fn live_run(&self, token: &str) -> Result<Arc<LiveRun>> {
        self.shared.live_runs.find(token).ok_or_else(|| {
            ErrorCode::Unauthorized.because(
                "These tools are for a running agent. Send its $SDLC_RUN_TOKEN as `Authorization: Bearer TOKEN`. \
                 Your own agent uses `sdlc mcp`.",
            )
        })
    }
}

#[async_trait]
impl RunTools for Engine {
    fn tools(&self, token: &str) -> Result<Vec<Tool>> {
        Ok(tools::offered_to(self.live_run(token)?.role))
    }

    async fn call(&self, token: &str, tool: &str, arguments: Value) -> Result<Value> {
        let run = self.live_run(token)?;
        let call = Call::read(run.role, tool, arguments)?;
        Ok(run.call(call).await?)
    }
}
