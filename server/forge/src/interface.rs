//! What the engine needs from a forge. A `repository` is `owner/name`, and times are the forge's own, in RFC 3339.

use std::time::Duration;

use api::{PullStatus, Repository, Thread};
use async_trait::async_trait;
use domain::forge::{Credential, Label, Remote};

use crate::error::Result;

#[async_trait]
pub trait Forge: Send + Sync {
    /// As messages name it.
    fn name(&self) -> &'static str;

    fn poll_interval(&self) -> Duration;

    fn hosts(&self, remote: &Remote) -> bool;

    /// For git to fetch and push with.
    fn credential(&self) -> Credential;

    /// Those of the token's user, the most recently pushed first.
    async fn repositories(&self) -> Result<Vec<Repository>>;

    async fn branches(&self, repository: &str) -> Result<Vec<String>>;

    async fn clone_url(&self, repository: &str) -> Result<String>;

    /// The open issues with this label, oldest first.
    async fn open_issues(&self, repository: &str, label: &str) -> Result<Vec<Issue>>;

    /// The comments on issues and pull requests that were written or edited since then, oldest first.
    async fn comments_since(&self, repository: &str, since: &str) -> Result<Vec<Comment>>;

    async fn may_write(&self, repository: &str, user: &str) -> Result<bool>;

    async fn comment(&self, thread: &Thread, text: &str) -> Result<()>;

    /// Takes off our other labels, and leaves everyone else's.
    async fn set_label(&self, issue: &Thread, label: Option<Label>) -> Result<()>;

    /// If the branch has an open pull request already, that one is returned.
    async fn open_pull_request(&self, repository: &str, pull: NewPull<'_>) -> Result<OpenedThread>;

    /// Open, merged or closed.
    async fn pull_status(&self, pull: &Thread) -> Result<PullStatus>;

    async fn close_pull_request(&self, pull: &Thread) -> Result<()>;

    async fn delete_branch(&self, repository: &str, branch: &str) -> Result<()>;
}

/// An open issue or pull request.
pub struct OpenedThread {
    pub thread: Thread,
    pub updated_at: String,
}

pub struct Issue {
    pub opened: OpenedThread,
    pub title: String,
    pub body: String,
}

pub struct Comment {
    pub id: i64,
    /// The number of its issue or pull request.
    pub thread: u64,
    /// `None` for an account that was deleted.
    pub author: Option<String>,
    pub body: String,
    pub created_at: String,
    pub updated_at: String,
}

pub struct NewPull<'a> {
    pub title: &'a str,
    pub body: &'a str,
    pub branch: &'a str,
    pub base: &'a str,
}
