//! The tags of merged tasks, and the project's own.

use anyhow::Result;
use api::{CommitId, TaskId};

use crate::repo::Repo;

impl Repo {
    pub async fn accepted_tags(&self) -> Result<Vec<(TaskId, CommitId)>> {
        let list = ["for-each-ref", "--format=%(refname:lstrip=4) %(objectname)", "refs/tags/sdlc/accepted"];
        let tag = |line: &str| {
            let (task, commit) = line.split_once(' ')?;
            Some((task.parse().ok()?, CommitId(commit.to_owned())))
        };
        Ok(self.git().args(list).text().await?.lines().filter_map(tag).collect())
    }

    pub async fn newest_project_tag(&self) -> Result<Option<String>> {
        let list = ["for-each-ref", "--sort=-creatordate", "--format=%(refname:lstrip=2)", "refs/tags"];
        Ok(self
            .git()
            .args(list)
            .text()
            .await?
            .lines()
            .find(|name| !name.starts_with("sdlc/"))
            .map(str::to_owned))
    }
}
