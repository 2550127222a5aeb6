//! A document that is no list of tasks, from which the Architect makes one.

use api::{Attachment, BY_ARCHITECT, Error, Imported, PlanFile, Result, TaskSpec, text};
use domain::BaseBranch;
use domain::board::planning;

use crate::detection;
use crate::workspace::Workspace;

/// A longer document is only attached, since a prompt may be passed as one argument.
const MAX_QUOTED_BYTES: usize = 48 * 1024;

pub(super) async fn give_to_architect(
    workspace: &Workspace,
    files: Vec<PlanFile>,
    base_branch: &BaseBranch,
    dry_run: bool,
) -> Result<Imported> {
    let Some(first) = files.iter().find(|file| !file.content.trim().is_empty()) else {
        return Err(Error::bad_request("The document is empty. Choose one that describes the work."));
    };
    if files.len() > api::MAX_ATTACHMENTS {
        return Err(Attachment::too_many());
    }
    let title = text::title(first.content.trim_start_matches(['\u{feff}', '#', ' ', '\r', '\n']));
    let (mut objective, mut attached) =
        (format!("{title}\n\nPlan all the work that this document describes."), Vec::new());
    match &files[..] {
        [only] if only.content.len() <= MAX_QUOTED_BYTES => {
            objective += &format!("\n\n{}", only.content.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
        }
        all => {
            objective += " It is attached.";
            for PlanFile { name, content } in all.iter().filter(|_| !dry_run) {
                attached.push(
                    workspace
                        .attachments
                        .store(if name.is_empty() { "plan.txt" } else { name }, content.as_bytes())?,
                );
            }
        }
    }
    let (inferred, spec) = (
        detection::infer(workspace).await?,
        TaskSpec { workspace: workspace.path.clone(), objective, ..TaskSpec::default() },
    );
    let (tx, mut board) = workspace.db.begin_creating(&[]).await?;
    let parent_id = planning::add_spec(&mut board, spec, &inferred)?;
    planning::attach(&mut board.tasks, parent_id, &attached)?;
    board.set_base_branch(parent_id, base_branch)?;
    if !dry_run {
        workspace.db.store(tx, board).await?;
    }
    let format = BY_ARCHITECT.to_owned();
    Ok(Imported {
        format,
        parent_id,
        title,
        tasks: Vec::new(),
        edges: Vec::new(),
        warnings: Vec::new(),
        existing: 0,
        left_out: 0,
    })
}
