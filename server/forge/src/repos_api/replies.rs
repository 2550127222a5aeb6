//! The parts of their replies that are read.

use api::Thread;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::interface::{OpenedThread, link, utc};
use serde_json::Value;

/// The fields that issues and pull requests share.
#[derive(Deserialize)]
pub struct Item {
    number: u64,
    html_url: String,
    updated_at: String,
}

impl Item {
    pub fn opened_in(self, repository: &str) -> OpenedThread {
        OpenedThread {
            thread: Thread::new(repository, self.number, link(self.html_url)),
            updated_at: utc(&self.updated_at),
        }
    }
}

#[derive(Deserialize)]
pub struct Issue {
    #[serde(flatten)]
    pub item: Item,
    pub title: String,
    pub body: Option<String>,
    #[serde(default)]
    pub labels: Vec<Value>,
    /// GitHub lists pull requests among the issues.
    pub pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Pull {
    pub state: String,
    pub merged: bool,
    #[serde(default)]
    pub base: Value,
}

#[derive(Deserialize)]
pub struct Comment {
    pub id: i64,
    pub body: Option<String>,
    pub user: Option<User>,
    pub issue_url: String,
    /// Gitea gives this one instead, for a comment on a pull request.
    #[serde(default)]
    pub pull_request_url: String,
    pub created_at: String,
    pub updated_at: String,
}

#[derive(Deserialize)]
pub struct User {
    pub login: String,
}

#[derive(Default, Deserialize)]
pub struct Access {
    /// `write` for a maintainer too, and `read` for someone who may only triage.
    pub permission: String,
}

#[derive(Deserialize)]
pub struct Repository {
    pub full_name: String,
    pub clone_url: String,
    pub default_branch: String,
    pub private: bool,
}

#[derive(Deserialize)]
pub struct CloneUrl {
    pub clone_url: String,
}

/// A branch or a label.
#[derive(Deserialize)]
pub struct Named {
    pub name: String,
}

#[derive(Deserialize)]
pub struct Statuses {
    pub statuses: Option<Vec<Status>>,
}

#[derive(Deserialize)]
pub struct Status {
    pub context: String,
    #[serde(alias = "status")]
    pub state: String,
    pub description: Option<String>,
    pub target_url: Option<String>,
}

#[derive(Deserialize)]
pub struct Review {
    pub id: i64,
    pub user: Option<User>,
    pub state: String,
    pub body: Option<String>,
    /// GitHub has a state for this instead.
    #[serde(default)]
    pub dismissed: bool,
}

#[derive(Deserialize)]
pub struct ReviewComment {
    pub path: String,
    #[serde(default)]
    pub diff_hunk: String,
    pub body: String,
}
