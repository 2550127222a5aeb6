//! A reviewer's edit of one line, made in the diff. It becomes a run of the task.

use api::{ActionOutcome, Error, LineEdit, MAX_READABLE_BYTES, Result};
use domain::board::{person_commits, progress};
use git::refs::{self, Update};

use crate::workspace::Workspace;

pub(super) async fn apply(workspace: &Workspace, edit: LineEdit) -> Result<ActionOutcome> {
    let (repo, id, path) = (&workspace.repo, edit.task_id, &edit.path);
    if edit.reviewer.trim().is_empty() {
        return Err(Error::bad_request("An edit is recorded under a name. Give `reviewer`."));
    }
    if let Some(news) = crate::person_commits::take_before_acting(workspace, id).await? {
        return Err(Error::refused(news));
    }
    let task = workspace.db.read().await?.task(id)?;
    let work = person_commits::work_to_edit(&task, &edit.commit)?;
    let no_file =
        || Error::refused(format!("{path} is no plain file of that commit. Take the task over instead."));
    let mut file =
        repo.plain_file(&work.commit, path, MAX_READABLE_BYTES as usize).await?.ok_or_else(no_file)?;
    file.content = domain::line_edit::apply(&file.content, &edit)?;
    let commit =
        repo.amend(&work.commit, &repo.tree_with_file(&work.commit, path, file).await?, None).await?;

    let run = workspace.db.edit(&[id], |board| progress::next_run_id(&mut board.tasks, id)).await?;
    repo.update_refs("edit in the diff", &[Update::Set(&refs::run(run), &commit)]).await?;
    let mut run =
        crate::person_commits::new_run(workspace, run, (work.base, commit.clone()), Some(&edit.reviewer))
            .await?;
    let tx = workspace.db.write().await?;
    let edited = tx.run(work.run)?;
    (run.summary, run.warnings) = (edited.summary, edited.warnings);
    let mut board = tx.board(&[id])?;
    let message = person_commits::take_edit(&mut board, &work.commit, run, path)?;
    let outcome = workspace.db.store_action(tx, board, message).await?;
    repo.point_task_branch(id, &commit).await?;
    Ok(outcome)
}
