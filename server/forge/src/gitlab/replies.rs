//! The parts of GitLab's replies that are read.

use api::{CheckStatus, PullCheck, Thread};
use serde::Deserialize;

use crate::interface::{Check, OpenedThread, link, utc};

#[derive(Deserialize)]
pub(super) struct Project {
    pub id: u64,
    pub path_with_namespace: String,
    pub http_url_to_repo: String,
    /// Null while it has no commit.
    pub default_branch: Option<String>,
    pub visibility: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Branch {
    pub name: String,
}

/// An issue, or a merge request with its branches.
#[derive(Deserialize)]
pub(super) struct Item {
    iid: u64,
    web_url: String,
    updated_at: String,
    pub title: String,
    pub description: Option<String>,
    pub state: String,
    pub target_branch: Option<String>,
    pub source_project_id: Option<u64>,
}

impl Item {
    pub fn opened_in(&self, repository: &str) -> OpenedThread {
        let thread = Thread {
            is_merge_request: self.target_branch.is_some(),
            ..Thread::new(repository, self.iid, link(self.web_url.clone()))
        };
        OpenedThread { thread, updated_at: utc(&self.updated_at) }
    }
}

#[derive(Deserialize)]
pub(super) struct User {
    pub username: String,
    /// Of a project's member.
    #[serde(default)]
    pub access_level: u32,
}

#[derive(Deserialize)]
pub(super) struct Event {
    pub created_at: String,
    pub note: Option<Note>,
}

#[derive(Deserialize)]
pub(super) struct Note {
    pub id: i64,
    pub body: String,
    pub author: Option<User>,
    pub created_at: String,
    /// GitLab wrote it, to record something that was done.
    pub system: bool,
    pub noteable_type: Option<String>,
    pub noteable_iid: Option<u64>,
    pub resolved: Option<bool>,
    pub position: Option<Position>,
}

#[derive(Deserialize)]
pub(super) struct Position {
    pub new_path: Option<String>,
    pub new_line: Option<u32>,
}

#[derive(Deserialize)]
pub(super) struct Reviewer {
    pub user: User,
    pub state: String,
}

/// A job, or a status that another service has set.
#[derive(Deserialize)]
pub(super) struct Status {
    id: u64,
    name: String,
    status: String,
    #[serde(default)]
    allow_failure: bool,
    description: Option<String>,
    target_url: Option<String>,
}

impl From<Status> for Check {
    fn from(job: Status) -> Self {
        let status = match &*job.status {
            "success" => CheckStatus::Passed,
            "failed" if !job.allow_failure => CheckStatus::Failed,
            "failed" | "canceled" | "canceling" | "skipped" | "manual" => CheckStatus::Skipped,
            _ => CheckStatus::Pending,
        };
        let shown = PullCheck { name: job.name, status, url: link(job.target_url.unwrap_or_default()) };
        Self { shown, summary: job.description.unwrap_or_default(), job: Some(job.id) }
    }
}
