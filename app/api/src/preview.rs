//! The project's own app, run on a task's tree or on `sdlc/proposed`.

use serde::{Deserialize, Serialize};

use crate::{CommitId, RunId, TaskId};

string_enums! {
    pub enum PreviewStatus { Off = "off", Starting = "starting", Running = "running", Failed = "failed" }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct PreviewQuery {
    /// Without it, `sdlc/proposed`.
    pub task: Option<TaskId>,
    /// One of the task's runs. Without it, the task's latest work.
    pub run: Option<RunId>,
}

camel_case_types! {
    pub struct Preview {
        pub status: PreviewStatus,
        /// `preview.command`.
        pub command: Option<String>,
        /// While that is not set: what detection proposes for it.
        pub proposed_command: Option<String>,
        /// What runs, or ran last.
        pub commit: Option<CommitId>,
        /// That commit is the one that was asked about.
        pub is_current: bool,
        pub port: Option<u16>,
        pub url: Option<String>,
        /// The step that it is at, or why it has stopped.
        pub note: Option<String>,
        /// The end of what setup and the command printed.
        pub log: String,
    }
}

/// The name under which a browser opens previews. Cookies ignore ports, so it must differ from the dashboard's.
pub fn preview_host(dashboard_host: &str) -> &'static str {
    if dashboard_host == "localhost" { "127.0.0.1" } else { "localhost" }
}

pub fn preview_url(dashboard_host: &str, port: u16) -> String {
    format!("http://{}:{port}/", preview_host(dashboard_host))
}
