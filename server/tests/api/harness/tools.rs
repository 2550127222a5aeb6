//! A running agent's MCP tools, called from the test while the agent holds still.

use reqwest::Method;
use reqwest::blocking::RequestBuilder;

use super::{Api, Project, Value, assert_mentions, json, text};

/// An agent's script that hands over its token, and goes on at [`Tools::release`].
pub const HOLD: &str = r#"signal "token-$SDLC_RUN_ID" "$SDLC_RUN_TOKEN"; await "go-$SDLC_RUN_ID""#;

pub struct Tools<'a> {
    pub token: String,
    run: String,
    api: Api,
    project: &'a Project,
}

impl Project {
    /// Waits until that run's agent has reached [`HOLD`].
    #[track_caller]
    pub fn tools(&self, api: &Api, run: &str) -> Tools<'_> {
        let token = self.await_signal(&format!("token-{run}"));
        Tools { token, run: run.to_owned(), api: api.clone(), project: self }
    }
}

impl Api {
    pub fn mcp(&self, method: &str, params: Value) -> RequestBuilder {
        let request = self.anonymous(Method::POST, "/mcp").header("mcp-protocol-version", "2025-06-18");
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        request.header("accept", "application/json, text/event-stream").json(&message)
    }
}

impl Tools<'_> {
    #[track_caller]
    fn result(&self, method: &str, params: Value) -> Value {
        let mut reply: Value =
            self.api.mcp(method, params).bearer_auth(&self.token).send().unwrap().json().unwrap();
        assert!(reply["result"].is_object(), "{reply:#}");
        reply["result"].take()
    }

    pub fn list(&self) -> Value {
        self.result("tools/list", json!({}))["tools"].take()
    }

    #[track_caller]
    pub fn call(&self, name: &str, arguments: Value) -> Value {
        let mut result = self.result("tools/call", json!({"name": name, "arguments": arguments}));
        assert_ne!(result["isError"], true, "{result:#}");
        result["structuredContent"].take()
    }

    #[track_caller]
    pub fn refuses(&self, name: &str, arguments: Value, cause: &str) {
        let result = self.result("tools/call", json!({"name": name, "arguments": arguments}));
        assert_eq!(result["isError"], true, "{result:#}");
        assert_mentions(text(&result["content"][0]["text"]), cause);
    }

    #[track_caller]
    pub fn tick(&self, id: &str, status: &str) -> Value {
        self.call("update_task", json!({"id": id, "status": status}))
    }

    pub fn release(&self) {
        self.project.signal(&format!("go-{}", self.run));
    }
}
