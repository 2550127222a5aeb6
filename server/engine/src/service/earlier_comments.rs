//! The comments on a task's earlier runs, each followed to the run that is being read.

use api::{Comment, EarlierComment, Result, Run, RunId};

use crate::workspace::Workspace;

pub(super) async fn for_run(workspace: &Workspace, id: RunId) -> Result<Vec<EarlierComment>> {
    let tx = workspace.db.read().await?;
    let (shown, task, runs) = (tx.run(id)?, tx.task(id.task)?, tx.runs(id.task)?);
    // A run that only moved a change has a copy of its comments.
    let (mut seen, mut found) = (tx.draft(id)?.comments, Vec::new());
    for run in runs.iter().filter(|run| run.id < id) {
        for comment in tx.draft(run.id)?.comments {
            let was_sent = task.next_run.feedback.contains(&comment.to_string());
            let is_on_rival = !was_sent
                && run.candidate.is_some()
                && shown.candidate.is_some()
                && run.profile != shown.profile;
            if !seen.contains(&comment) && !is_on_rival {
                seen.push(comment.clone());
                found.push((run, comment, was_sent));
            }
        }
    }
    drop(tx);
    let mut followed = Vec::new();
    for (run, comment, was_sent) in found {
        let unplaced = EarlierComment {
            run: run.id,
            comment,
            was_sent,
            line_text: None,
            line_now: None,
            has_changed: None,
        };
        followed.push(follow(workspace, unplaced, run, &shown).await?);
    }
    Ok(followed)
}

async fn follow(
    workspace: &Workspace,
    mut earlier: EarlierComment,
    then: &Run,
    now: &Run,
) -> Result<EarlierComment> {
    let Comment { path, line, removed, .. } = &earlier.comment;
    let (Some(path), Some(old), Some(new)) = (path, &then.commit, &now.commit) else { return Ok(earlier) };
    let (old, new) =
        tokio::try_join!(workspace.repo.file_text(old, path), workspace.repo.file_text(new, path))?;
    let Some(line) = *line else { return Ok(EarlierComment { has_changed: Some(old != new), ..earlier }) };
    let written = if *removed { workspace.repo.file_text(&then.base, path).await? } else { old };
    let line_now = render::follow_line(&written, &new, line);
    // A line that was removed has changed if it is back.
    earlier.has_changed = Some(line_now.is_some() == *removed);
    earlier.line_text =
        written.lines().nth((line as usize).wrapping_sub(1)).map(|text| api::text::cut(text, 500));
    Ok(EarlierComment { line_now, ..earlier })
}
