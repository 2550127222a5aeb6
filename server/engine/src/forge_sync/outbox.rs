//! Does what the rules have queued for the forge, in order. An action leaves the queue only once it is done.

use anyhow::Result;
use api::Thread;
use domain::forge::{ForgeAction, Label};
use forge::ForgeError;

use crate::workspace::{Connection, Database};

pub(super) async fn send(db: &Database, connection: &Connection) -> Result<()> {
    let forge = &connection.forge;
    while let Some(action) = db.state().await?.forge.outbox.into_iter().next() {
        let (text, mut warnings) = match &action {
            ForgeAction::Reply { text, .. } => (text.clone(), Vec::new()),
            ForgeAction::CleanUp { task, issue, pull, branch } => {
                let (done, warnings) =
                    clean_up(connection, issue.as_ref(), pull.as_ref().zip(branch.as_deref())).await?;
                let lines = done.iter().chain(&warnings).map(|line| format!("\n- {line}."));
                (format!("The plan of {task} was set aside.\n{}", lines.collect::<String>()), warnings)
            }
        };
        if let Some(thread) = action.thread() {
            match forge.comment(thread, &text).await {
                Ok(()) => {}
                Err(error @ (ForgeError::Unavailable(_) | ForgeError::Failed(_))) => return Err(error.into()),
                Err(error) => warnings.push(format!("Warning: no comment on {thread} ({error})")),
            }
        }
        let removed = db.edit(&[], |board| {
            warnings.into_iter().for_each(|warning| board.events.note(warning));
            let state = &mut board.workspace.forge;
            if let ForgeAction::CleanUp { task, issue: Some(_), .. } = state.outbox.remove(0) {
                // The label is now unknown, so the next pass sets it again.
                state.labels.insert(task, None);
            }
            Ok(())
        });
        removed.await?;
    }
    Ok(())
}

/// Returns what was done, and a warning for each step that was not.
async fn clean_up(
    Connection { forge, repository, .. }: &Connection,
    issue: Option<&Thread>,
    pull: Option<(&Thread, &str)>,
) -> Result<(Vec<String>, Vec<String>)> {
    let mut steps = Vec::new();
    if let Some((pull, branch)) = pull {
        let closed = forge.close_pull_request(pull).await;
        steps.push((format!("Closed {pull}"), format!("{pull} is not closed"), closed));
        let deleted = forge.delete_branch(repository, branch).await;
        steps.push((format!("Deleted `{branch}`"), format!("`{branch}` is not deleted"), deleted));
    }
    if let Some(issue) = issue {
        let labelled = forge.set_label(issue, Some(Label::InRefinement)).await;
        let did = format!("Labelled this `{}`, since the Architect plans it afresh", Label::InRefinement);
        steps.push((did, "the labels are not changed".to_owned(), labelled));
    }

    let (mut done, mut warnings) = (Vec::new(), Vec::new());
    for (did, did_not, outcome) in steps {
        match outcome {
            // Both errors mean that it was closed or deleted already.
            Ok(()) | Err(ForgeError::Gone(_) | ForgeError::Invalid(_)) => done.push(did),
            Err(error @ ForgeError::Unavailable(_)) => return Err(error.into()),
            Err(error) => warnings.push(format!("Warning: {did_not} ({error})")),
        }
    }
    Ok((done, warnings))
}
