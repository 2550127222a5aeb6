//! `sdlc move-tags`: takes the names of merged tasks out of the way of `git describe`.

use anyhow::Result;
use api::{ActionOutcome, text};
use git::refs::{self, Update};
use serde_json::json;

use crate::workspace::{Workspace, config_changes};

pub(crate) async fn move_all(workspace: &Workspace) -> Result<ActionOutcome> {
    workspace.config.change(|_| Ok(config_changes([("history.tags", json!(false))]))).await?;
    let tags = workspace.repo.accepted_tags().await?;
    let names = Vec::from_iter(
        tags.iter().map(|&(task, _)| [true, false].map(|is_tag| refs::accepted(task, is_tag))),
    );
    let moves = names
        .iter()
        .zip(&tags)
        .flat_map(|([tag, plain], (_, commit))| [Update::Set(plain, commit), Update::DeleteAt(tag, commit)]);
    workspace.repo.update_refs("move the tags", &Vec::from_iter(moves)).await?;
    let message = format!(
        "Moved {} to refs/sdlc/accepted, and set history.tags to false. Tags that you have pushed stay on the remote.",
        text::count(tags.len(), "tag")
    );
    Ok(ActionOutcome { message, ..ActionOutcome::default() })
}
