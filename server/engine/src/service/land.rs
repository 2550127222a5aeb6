//! Fast-forwards the user's base branch to the integration branch. Nothing is pushed.

use std::time::Duration;

use anyhow::Result;
use api::config::Config;
use api::{Action, ActionOutcome, CommitId, Error, text};
use domain::board::merge_queue;
use domain::{BaseBranch, Task};
use git::refs::Update;
use git::{Operation, Repo, refs};

use crate::shared::Mode;
use crate::workspace::{BranchTips, Workspace};
use crate::{history, sync};

/// How long `land` waits for the user's new commits to pass the merge queue.
const SYNC_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) async fn run(workspace: &Workspace, action: &Action) -> Result<ActionOutcome> {
    let config = workspace.config.load()?;
    let of = workspace.branches.choose(&config, action.base_branch.as_deref()).await?;
    require_no_operation(workspace, &workspace.branches.name_of(&config, &of).await?)?;
    let tips = wait_for_sync(workspace, &config, &of).await?;
    let BranchTips { base_name, base, integration, .. } = &tips;

    let outcome =
        |message, commit| ActionOutcome { message, commit: Some(commit), ..ActionOutcome::default() };
    let (from, to) = (&base.commit, &integration.commit);
    if workspace.repo.is_ancestor(to, from).await? {
        let board = workspace.db.read().await?.board(&[])?;
        let queued: Vec<_> = merge_queue::members(&board.tasks)
            .filter(|task| task.base_branch == of)
            .map(|task| task.id)
            .collect();
        let message = match &queued[..] {
            [] => format!("{base_name} already has everything."),
            ids => format!(
                "Nothing landed. Still to be merged, which needs `sdlc serve` running: {}. Then land again.",
                text::list(ids)
            ),
        };
        return Ok(outcome(message, from.clone()));
    }
    if !workspace.repo.is_ancestor(from, to).await? {
        return Err(Error::refused(format!("{base_name} has just got new commits. Land again.")).into());
    }
    let to = if let Some(seen) = &action.commit { up_to(&workspace.repo, seen, from, to).await? } else { to };
    let to = &history::landing::prepare(workspace, &config, &tips, to).await?;
    // The sync and the signing may each have taken a minute.
    require_no_operation(workspace, base_name)?;
    let changes = text::count(workspace.repo.task_merges(to, &[from]).await?.len(), "change");
    match &base.checkout {
        Some(checkout) => Repo::fast_forward(checkout, to).await?.map_err(|reason| explain(&reason))?,
        None => {
            workspace
                .repo
                .update_refs("land", &[Update::Swap { name: &refs::branch(base_name), from, to }])
                .await?
        }
    }
    let message = format!("Landed {changes} on {base_name}, now at {}.", to.short());
    workspace.db.note(message.clone()).await?;
    // Records that nothing is unlanded, in case the branch is deleted or rewritten before the next tick.
    sync::run(workspace, &config, &of).await?;
    Ok(outcome(message, to.clone()))
}

/// The commit that lands the changes of `seen` and no later ones. That is the `tip` if only a sync has come since.
async fn up_to<'a>(
    repo: &Repo,
    seen: &'a CommitId,
    base: &CommitId,
    tip: &'a CommitId,
) -> Result<&'a CommitId> {
    let is_hash = seen.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_commit = is_hash && repo.resolve(&format!("{seen}^{{commit}}")).await?.as_ref() == Some(seen);
    if is_commit && repo.is_ancestor(seen, tip).await? {
        if repo.task_merges(tip, &[seen, base]).await?.is_empty() {
            return Ok(tip);
        }
        if seen != base && repo.is_ancestor(base, seen).await? {
            return Ok(seen);
        }
    }
    Err(Error::refused("What there is to land has changed since you looked, so nothing landed. Look again.")
        .into())
}

/// A branch that moves under a rebase or the like loses what was landed when that ends.
fn require_no_operation(workspace: &Workspace, base: &str) -> api::Result<()> {
    let Some(Operation { command, give_up, checkout }) = workspace.repo.unfinished_operation(base) else {
        return Ok(());
    };
    Err(Error::refused(format!(
        "A `git {command}` is in progress in {}, so nothing landed. Finish it or run `git {command} {give_up}`, then \
         land again.",
        checkout.display()
    )))
}

async fn wait_for_sync(workspace: &Workspace, config: &Config, of: &BaseBranch) -> Result<BranchTips> {
    // Landing needs the sync, so one that was cancelled is offered again.
    workspace.db.edit_state(|state| state.base_mut(of).sync_offered = None).await?;
    let mut stored = workspace.db.subscribe();
    let deadline = tokio::time::Instant::now() + SYNC_TIMEOUT;
    loop {
        sync::run(workspace, config, of).await?;
        let board = workspace.db.read().await?.board(&[])?;
        let Some(Task { id, title, .. }) =
            board.tasks.open().find(|task| task.kind.is_system() && task.base_branch == *of)
        else {
            return workspace.branches.tips(config, of).await;
        };
        let is_scheduled = workspace.shared.mode == Mode::Schedule;
        let may_finish = is_scheduled && board.tasks.get(*id)?.progress().is_in_flight();
        if !may_finish || tokio::time::timeout_at(deadline, stored.changed()).await.is_err() {
            let next = if is_scheduled {
                "Land again once it is done."
            } else {
                "Run `sdlc serve`, then land again."
            };
            return Err(Error::refused(format!("{id} must finish first: {title}. {next}")).into());
        }
    }
}

/// Git lists the files that are in the way on lines that start with a tab.
fn explain(reason: &str) -> Error {
    let files: Vec<_> = reason.lines().filter_map(|line| line.strip_prefix('\t')).collect();
    Error::refused(match files.is_empty() {
        true => format!("Git would not fast-forward, and nothing changed: {}", reason.trim()),
        false => format!(
            "Landing would overwrite your uncommitted changes to {}. Commit, stash or move them, then land again.",
            text::list(files)
        ),
    })
}
