//! Fetches all that the first render of a workspace needs, as one value.

use api::{FlowQuery, WorkspaceEntry};
use serde::{Deserialize, Serialize};

use crate::navigation::Navigation;
use crate::preloaded::Preloaded;
use crate::server_fns;
use crate::server_fns::{ApiResult, NestedFlow};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FirstPage {
    pub workspaces: Vec<WorkspaceEntry>,
    pub flow: ApiResult<NestedFlow>,
    pub preloaded: Preloaded,
}

pub(super) async fn first_page(nav: Navigation) -> FirstPage {
    let flow = server_fns::flow(nav.workspace(), FlowQuery::default()).await;
    #[cfg(feature = "ssr")]
    let preloaded = preload(nav, flow.as_ref().ok().map(|it| &it.0)).await;
    #[cfg(not(feature = "ssr"))]
    let preloaded = Preloaded::default();
    let workspaces = server_fns::workspaces().await.map(|list| list.workspaces).unwrap_or_default();
    FirstPage { workspaces, flow, preloaded }
}

#[cfg(feature = "ssr")]
async fn preload(nav: Navigation, flow: Option<&api::Flow>) -> Preloaded {
    use leptos::prelude::*;

    use crate::panel::Panel;

    let (panel, task, search) = untrack(|| (nav.panel.get(), nav.task(), crate::tasks::query(nav)));
    let waiting = flow.iter().flat_map(|flow| &flow.tasks).find(|task| task.progress().waits_for_review());
    let (mut detail, mut board) = (None, None);
    if let Some(id) = task.or(waiting.map(|task| task.id).filter(|_| panel == Some(Panel::Review))) {
        detail = server_fns::task(nav.workspace(), id).await.ok();
    }
    if panel == Some(Panel::Tasks) {
        board = server_fns::board(nav.workspace(), search).await.ok();
    }
    Preloaded::new(detail, board)
}

impl std::fmt::Display for FirstPage {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}

impl std::str::FromStr for FirstPage {
    type Err = &'static str;

    fn from_str(json: &str) -> Result<Self, Self::Err> {
        crate::json::parse(json).ok_or("The page's data cannot be read")
    }
}
