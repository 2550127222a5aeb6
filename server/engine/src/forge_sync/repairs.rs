//! Starts the next repair of an open pull request, and pushes one that has merged.

use super::refusals::Refusals;
use anyhow::Result;
use api::config::Config;
use api::{CheckStatus, CommitId, ReviewStatus, TaskId};
use domain::BaseBranch;
use domain::board::pull_repairs;
use domain::forge::{Complaint, Followed};
use forge::{Check, PushedCommit, Review};
use git::Hosted;
use git::refs::{self, Update};

use super::pulls::is_passing;
use crate::sync;
use crate::workspace::{BranchTips, Connection, Workspace};

/// A pull request as one poll has found it.
pub(super) struct Look<'a> {
    pub workspace: &'a Workspace,
    pub connection: &'a Connection,
    pub config: Config,
    pub task: TaskId,
    pub branch: &'a str,
    pub source: Hosted,
    pub at: PushedCommit<'a>,
    pub base_name: String,
    pub base: CommitId,
    /// In a chain.
    pub branch_before: Option<String>,
    pub refusals: Refusals,
}

pub(super) async fn go_on(look: &Look<'_>, checks: &[Check], reviews: &[Review]) -> Result<()> {
    let Look { workspace, task, branch, .. } = *look;
    let mut state = workspace.db.state().await?;
    let followed = state.forge.followed.remove(branch).unwrap_or_else(|| Followed::of(task));
    let max_repairs = look.config.pull_requests.max_repairs;
    match &followed.under_way {
        _ if followed.waits_for_person => Ok(()),
        Some(repair) => push_and_answer(look, repair.task).await,
        // As with directives, nobody without the PIN starts work in a protected workspace.
        None if state.protected || max_repairs == 0 => Ok(()),
        None if catch_up(look, &followed).await? => Ok(()),
        None => {
            let complaints = new_complaints(look, &followed, checks, reviews).await?;
            if complaints.is_empty() {
                return Ok(());
            }
            start_from_head(look).await?;
            workspace
                .db
                .edit(&[task], |board| pull_repairs::repair(board, task, branch, &complaints, max_repairs))
                .await
        }
    }
}

async fn start_from_head(look: &Look<'_>) -> Result<()> {
    let (of, head) = (BaseBranch::named(look.branch), look.at.commit);
    let names = [refs::integration(&of), refs::synced_base(&of)];
    look.workspace
        .repo
        .update_refs("repair a pull request", &names.each_ref().map(|name| Update::Set(name, head)))
        .await
}

/// The branch that it must take in, with its tip: the one before it in its chain, or a base that conflicts.
async fn to_take_in<'a>(look: &'a Look<'_>) -> Result<Option<(&'a str, CommitId)>> {
    let (repo, head) = (&look.workspace.repo, look.at.commit);
    if let Some(name) = &look.branch_before
        && let Some(tip) = repo.resolve(&refs::pushed(name)).await?
        && !repo.already_has(head, &repo.merge_base(head, &tip).await?, &tip).await?
    {
        return Ok(Some((name, tip)));
    }
    Ok(repo.are_in_conflict(head, &look.base).await?.then(|| (&*look.base_name, look.base.clone())))
}

/// Returns whether it is being brought up to date now.
async fn catch_up(look: &Look<'_>, followed: &Followed) -> Result<bool> {
    let (Look { workspace, task, branch, .. }, head) = (look, look.at.commit);
    let Some((name, base)) = &to_take_in(look).await? else { return Ok(false) };
    let key = format!("catch up {head} {base}");
    if followed.handled.contains(&key) {
        return Ok(false);
    }
    let commits = [workspace.repo.merge_base(head, base).await?, base.clone()];
    start_from_head(look).await?;
    // The ref that it was fetched into moves at the next poll.
    workspace
        .repo
        .update_refs(
            "keep a base",
            &[Update::Set(&refs::saved(task, &format!("base-{}", base.short())), base)],
        )
        .await?;
    let folder = |run| workspace.run_folders.text_of(run);
    workspace
        .db
        .edit(&[*task], |board| pull_repairs::catch_up(board, *task, branch, (name, key), commits, folder))
        .await?;
    Ok(true)
}

async fn new_complaints(
    look: &Look<'_>,
    followed: &Followed,
    checks: &[Check],
    reviews: &[Review],
) -> Result<Vec<Complaint>> {
    let (forge, at, mut complaints) = (&look.connection.forge, look.at, Vec::new());
    for check in checks.iter().filter(|check| check.shown.status == CheckStatus::Failed) {
        let key = Complaint::key_of_check(at.commit, &check.shown.name);
        if !followed.handled.contains(&key) {
            let [summary, log] = [&check.summary, &look.refusals.note(forge.check_log(at, check).await)?]
                .map(|text| runner::logs::without_colours(text));
            complaints.push(Complaint::failed_check(key, &check.shown.name, &summary, &log));
        }
    }
    for review in reviews.iter().filter(|review| review.status == ReviewStatus::ChangesRequested) {
        let key = Complaint::key_of_review(&review.author, review.id);
        if !followed.handled.contains(&key)
            && look.refusals.note(forge.may_write(&at.pull.repository, &review.author).await)?
        {
            complaints.push(Complaint::requested_changes(
                key,
                &review.author,
                forge.review_text(at.pull, review).await?,
            ));
        }
    }
    Ok(complaints)
}

async fn push_and_answer(look: &Look<'_>, repair: TaskId) -> Result<()> {
    let (Look { workspace, task, branch, .. }, of) = (look, BaseBranch::named(look.branch));
    // What a person has pushed meanwhile is merged in and gated first.
    sync::run(workspace, &look.config, &of).await?;
    let board = workspace.db.read().await?.board(&[repair])?;
    if pull_repairs::is_being_worked_on(&board, branch) {
        return Ok(());
    }
    let repaired = board.tasks.get(repair)?;
    let pushed = match push(look, &workspace.branches.tips(&look.config, &of).await?).await {
        Ok(commit) => commit.filter(|_| repaired.merge.has_started() || repaired.is_parent()),
        Err(error) if is_passing(&error) => return Err(error),
        Err(error) => {
            let cause = format!("Its repair {repair} could not be pushed. {error:#}.");
            return workspace
                .db
                .edit(&[*task], |board| pull_repairs::ask_person(board, *task, branch, cause))
                .await;
        }
    };
    let summary =
        if let Some(run) = repaired.work_run() { workspace.db.read().await?.run(run)?.summary } else { None };
    workspace
        .db
        .edit(&[*task, repair], |board| {
            pull_repairs::answer(board, *task, branch, pushed.as_ref(), summary.as_deref())
        })
        .await?;
    workspace.branches.delete_gathered(&of).await
}

/// The commit on the forge that holds all that has gathered for it. `None` if that lacks a person's commits, since their
/// merge was cancelled.
async fn push(look: &Look<'_>, tips: &BranchTips) -> Result<Option<CommitId>> {
    let (repo, head, gathered) = (&look.workspace.repo, &tips.base.commit, &tips.integration.commit);
    // A push that was cut off may have arrived.
    if repo.is_ancestor(gathered, head).await? {
        return Ok(Some(head.clone()));
    }
    if !repo.is_ancestor(head, gathered).await? {
        return Ok(None);
    }
    let signed = repo.sign_all(&repo.user().await?, gathered, &[head, &look.base]).await?;
    repo.update_refs(
        "sign",
        &[Update::Swap { name: &refs::integration(&tips.of), from: gathered, to: &signed }],
    )
    .await?;
    repo.push(&look.source, head, &signed, look.branch).await?;
    repo.update_refs("push", &[Update::Set(&refs::pushed(look.branch), &signed)]).await.map(|()| Some(signed))
}
