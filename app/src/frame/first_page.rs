//! Fetches all that the first render of a workspace needs, as one value.

use api::{BoardQuery, Flow, FlowQuery, TaskId, WorkspaceEntry};
use serde::{Deserialize, Serialize};

use crate::panel::Panel;
use crate::preloaded::Preloaded;
use crate::server_fns;
use crate::server_fns::ApiResult;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FirstPage {
    pub workspaces: Vec<WorkspaceEntry>,
    pub flow: ApiResult<Flow>,
    pub preloaded: Preloaded,
}

pub(super) async fn first_page(
    workspace: String,
    panel: Option<Panel>,
    task: Option<TaskId>,
    search: BoardQuery,
) -> FirstPage {
    let flow = server_fns::flow(workspace.clone(), FlowQuery::default()).await;
    let waiting = flow
        .iter()
        .flat_map(|flow| &flow.tasks)
        .find(|task| task.progress().waits_for_review())
        .map(|task| task.id);
    let mut preloaded = Preloaded { task: None, board: None };
    if let Some(id) = task.or(waiting.filter(|_| panel == Some(Panel::Review))) {
        preloaded.task = server_fns::task(workspace.clone(), id).await.ok();
    }
    if panel == Some(Panel::Tasks) {
        preloaded.board =
            server_fns::board(workspace, search.clone()).await.ok().map(|columns| (search, columns));
    }
    let workspaces = server_fns::workspaces().await.map(|list| list.workspaces).unwrap_or_default();
    FirstPage { workspaces, flow, preloaded }
}

impl std::fmt::Display for FirstPage {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}

/// Parses from bytes, as server functions do, so that the wasm holds only one deserializer per type.
impl std::str::FromStr for FirstPage {
    type Err = serde_json::Error;

    fn from_str(json: &str) -> Result<Self, Self::Err> {
        serde_json::from_slice(json.as_bytes())
    }
}
