//! The branch `sdlc/task/ID` of each task. It is never moved off a commit that a person has made there.

use anyhow::Result;
use api::{CommitId, TaskId};

use crate::command::OWN_EMAIL;
use crate::refs::{self, Update};
use crate::repo::Repo;

struct TaskBranch {
    task: TaskId,
    commit: CommitId,
    is_checked_out: bool,
    /// A person made its commit, and no run has taken that yet.
    has_new_commit: bool,
}

impl Repo {
    /// Those of the tasks' branches that exist.
    async fn task_branches(&self, tasks: &[TaskId]) -> Result<Vec<TaskBranch>> {
        let format =
            "--format=%(refname:lstrip=4)%00%(objectname)%00%(committeremail:trim)%00%(worktreepath)%00";
        let names = tasks.iter().copied().map(refs::task_branch);
        let listing = self.git().args(["for-each-ref", format]).args(names).text().await?;
        let (mut branches, has_operation) = (Vec::new(), self.has_any_operation());
        for [task, commit, committer, checkout] in Vec::from_iter(listing.split('\0')).as_chunks().0 {
            let Ok(task) = task.trim_start().parse() else { continue };
            let commit = CommitId((*commit).to_owned());
            let has_new_commit =
                *committer != OWN_EMAIL && self.resolve(&refs::taken(task, &commit)).await?.is_none();
            let is_checked_out =
                !checkout.is_empty() || (has_operation && self.is_in_operation(&format!("sdlc/task/{task}")));
            branches.push(TaskBranch { task, commit, is_checked_out, has_new_commit });
        }
        Ok(branches)
    }

    /// The commits that people have made on these tasks' branches, unless [`refs::taken`] names them.
    pub async fn person_commits(&self, tasks: &[TaskId]) -> Result<Vec<(TaskId, CommitId)>> {
        if tasks.is_empty() {
            return Ok(Vec::new());
        }
        let branches = self.task_branches(tasks).await?.into_iter();
        Ok(branches
            .filter(|branch| branch.has_new_commit)
            .map(|branch| (branch.task, branch.commit))
            .collect())
    }

    /// Those of these tasks whose branch the user has checked out.
    pub async fn checked_out_tasks(&self, tasks: &[TaskId]) -> Result<Vec<TaskId>> {
        if !self.may_have_task_branch_checked_out() {
            return Ok(Vec::new());
        }
        let branches = self.task_branches(tasks).await?.into_iter();
        Ok(branches.filter(|branch| branch.is_checked_out).map(|branch| branch.task).collect())
    }

    /// Leaves the branch as it is if the user has checked it out, or has committed on it.
    pub async fn point_task_branch(&self, task: TaskId, at: &CommitId) -> Result<()> {
        let name = refs::task_branch(task);
        if self.update_refs("latest run", &[Update::Create(&name, at)]).await.is_ok()
            || self.task_branches(&[task]).await?.iter().any(TaskBranch::is_the_users)
        {
            return Ok(());
        }
        self.update_refs("latest run", &[Update::Set(&name, at)]).await
    }

    /// Keeps those that the user has checked out, or has committed on.
    pub async fn delete_task_branches(&self, tasks: &[TaskId]) -> Result<()> {
        let mut free = if tasks.is_empty() { Vec::new() } else { self.task_branches(tasks).await? };
        free.retain(|branch| !branch.is_the_users());
        let names = Vec::from_iter(free.iter().map(|branch| refs::task_branch(branch.task)));
        let updates = Vec::from_iter(names.iter().map(|name| Update::Delete(name)));
        if updates.is_empty() { Ok(()) } else { self.update_refs("task ended", &updates).await }
    }
}

impl TaskBranch {
    fn is_the_users(&self) -> bool {
        self.is_checked_out || self.has_new_commit
    }
}
