//! The parts of GitHub's replies that are read.

use api::Thread;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::interface::OpenedThread;

/// The fields that issues and pull requests share.
#[derive(Deserialize)]
pub(super) struct Item {
    number: u64,
    html_url: String,
    updated_at: String,
}

impl Item {
    pub fn opened_in(self, repository: &str) -> OpenedThread {
        // The dashboard links to it, so it must not be a `javascript:` URL.
        let url = Some(self.html_url).filter(|url| url.starts_with("http")).unwrap_or_default();
        let thread = Thread { repository: repository.to_owned(), number: self.number, url };
        OpenedThread { thread, updated_at: self.updated_at }
    }
}

#[derive(Deserialize)]
pub(super) struct Issue {
    #[serde(flatten)]
    pub item: Item,
    pub title: String,
    pub body: Option<String>,
    /// GitHub lists pull requests among the issues.
    pub pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Pull {
    pub state: String,
    pub merged: bool,
}

#[derive(Deserialize)]
pub(super) struct Comment {
    pub id: i64,
    pub body: Option<String>,
    pub user: Option<User>,
    pub issue_url: String,
    pub created_at: String,
    pub updated_at: String,
}

#[derive(Deserialize)]
pub(super) struct User {
    pub login: String,
}

#[derive(Deserialize)]
pub(super) struct Access {
    /// `write` for a maintainer too, and `read` for someone who may only triage.
    pub permission: String,
}

#[derive(Deserialize)]
pub(super) struct Repository {
    pub full_name: String,
    pub clone_url: String,
    pub default_branch: String,
    pub private: bool,
}

#[derive(Deserialize)]
pub(super) struct CloneUrl {
    pub clone_url: String,
}

/// A branch or a label.
#[derive(Deserialize)]
pub(super) struct Named {
    pub name: String,
}
