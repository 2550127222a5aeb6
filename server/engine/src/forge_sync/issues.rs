//! Labelled issues become tasks, and their labels follow those tasks.

use anyhow::Result;
use domain::board::issues;
use domain::forge::HANDOVER_LABEL;
use forge::{Forge, ForgeError, OpenedThread};

use crate::bootstrap::Toolchain;
use crate::workspace::{Database, Workspace};
use crate::{bootstrap, detection};

pub(super) async fn take_new(workspace: &Workspace, forge: &dyn Forge, repository: &str) -> Result<()> {
    let db = &workspace.db;
    if db.state().await?.protected {
        return Ok(());
    }
    for issue in forge.open_issues(repository, HANDOVER_LABEL).await? {
        let OpenedThread { thread, updated_at } = issue.opened;
        let sequence = forge.sequence_of(&thread);
        if db.read().await?.is_taken(&sequence, thread.number)? {
            continue;
        }
        bootstrap::run(workspace, Toolchain::Required).await?;
        let inferred = detection::infer(workspace).await?;
        let text = format!("{}\n\n{}", issue.title, issue.body);

        let (tx, mut board) = db.begin_creating(&[]).await?;
        if tx.is_taken(&sequence, thread.number)? {
            continue;
        }
        let task = issues::add_issue(&mut board, thread.clone(), &text, &workspace.path, &inferred)?;
        board.workspace.forge.read_comments_from(&updated_at);
        tx.put_thread(&sequence, thread.number, task, &updated_at)?;
        db.store(tx, board).await?;
    }
    Ok(())
}

pub(super) async fn update_labels(db: &Database, forge: &dyn Forge) -> Result<()> {
    let given = db.state().await?.forge.labels;
    if given.is_empty() {
        return Ok(());
    }
    let board = {
        let tx = db.read().await?;
        let families = tx.families(&Vec::from_iter(given.keys().copied()))?;
        tx.board(&families)?
    };
    let mut outcome = Ok(());
    for (id, given) in given {
        let (wanted, issue) = (issues::label(&board.tasks, id)?, board.tasks.get(id)?.origin.issue());
        let Some(issue) = issue.filter(|_| wanted != given || wanted.is_none()) else { continue };
        let is_gone = match forge.set_label(issue, wanted).await {
            Ok(()) => false,
            Err(ForgeError::Gone(_)) => true,
            Err(error) => {
                outcome = Err(error.into());
                continue;
            }
        };
        let recorded = db.edit_state(|state| match wanted.filter(|_| !is_gone) {
            Some(_) => _ = state.forge.labels.insert(id, wanted),
            None => _ = state.forge.labels.remove(&id),
        });
        recorded.await?;
    }
    outcome
}
