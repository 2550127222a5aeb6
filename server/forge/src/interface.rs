//! What the engine needs from a forge. A `repository` is `owner/name`, and times are by the forge's clock, as [`utc`] gives them.

use api::{CommitId, PullCheck, PullStatus, Repository, ReviewStatus, Thread};
use async_trait::async_trait;
use domain::forge::{Credential, Label, Remote};
use url::Url;

use crate::error::Result;

#[async_trait]
pub trait Forge: Send + Sync {
    /// As messages name it.
    fn name(&self) -> &'static str;

    fn site(&self) -> &Url;

    fn repository_of(&self, remote: &Remote) -> String {
        remote.repository.clone()
    }

    /// A name for the sequence that the thread's number is from, which no other forge or repository shares.
    fn sequence_of(&self, thread: &Thread) -> String {
        format!("{}{}{}", self.site(), thread.repository, thread.sign())
    }

    /// For git to fetch and push with.
    fn credential(&self) -> Credential;

    /// Those of the token's user, the most recently pushed first.
    async fn repositories(&self) -> Result<Vec<Repository>>;

    async fn branches(&self, repository: &str) -> Result<Vec<String>>;

    async fn clone_url(&self, repository: &str) -> Result<String>;

    /// The repository that it is a fork of.
    async fn parent_of(&self, repository: &str) -> Result<Option<String>>;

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

    async fn pull(&self, pull: &Thread) -> Result<PullState>;

    async fn set_pull_base(&self, pull: &Thread, base: &str) -> Result<()>;

    async fn close_pull_request(&self, pull: &Thread) -> Result<()>;

    async fn delete_branch(&self, repository: &str, branch: &str) -> Result<()>;

    async fn checks(&self, at: PushedCommit<'_>) -> Result<Vec<Check>>;

    /// Empty if the forge did not run the check itself.
    async fn check_log(&self, at: PushedCommit<'_>, check: &Check) -> Result<String>;

    /// Where each reviewer stands.
    async fn reviews(&self, pull: &Thread) -> Result<Vec<Review>>;

    /// With its comments on lines.
    async fn review_text(&self, pull: &Thread, review: &Review) -> Result<String>;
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
    pub thread: Thread,
    /// `None` for an account that was deleted.
    pub author: Option<String>,
    pub body: String,
    pub created_at: String,
    pub updated_at: String,
}

pub struct NewPull<'a> {
    pub title: &'a str,
    pub body: &'a str,
    /// The repository that has `branch`, which may be a fork.
    pub source: &'a str,
    pub branch: &'a str,
    pub base: &'a str,
}

pub struct PullState {
    /// Open, merged or closed.
    pub status: PullStatus,
    pub base: Option<String>,
}

/// The newest commit of a pull request.
#[derive(Clone, Copy)]
pub struct PushedCommit<'a> {
    pub pull: &'a Thread,
    /// As for a new pull request.
    pub source: &'a str,
    pub commit: &'a CommitId,
}

pub struct Check {
    pub shown: PullCheck,
    /// What it says beside its log.
    pub summary: String,
    pub(crate) job: Option<u64>,
}

pub struct Review {
    /// Changes when its author reviews again.
    pub id: i64,
    pub author: String,
    pub status: ReviewStatus,
    pub(crate) text: String,
}

impl Issue {
    pub(crate) fn new(opened: OpenedThread, title: String, body: Option<String>) -> Self {
        Self { opened, title, body: body.unwrap_or_default().replace("\r\n", "\n") }
    }
}

impl NewPull<'_> {
    pub(crate) fn owner_and_branch(&self) -> String {
        format!("{}:{}", self.source.split('/').next().unwrap_or_default(), self.branch)
    }
}

/// Times are compared as text, and a self-hosted forge gives them in its own zone.
pub(crate) fn utc(time: &str) -> String {
    time.parse::<jiff::Timestamp>().map_or_else(|_| time.to_owned(), |time| format!("{time:.0}"))
}

/// The dashboard links to it, so it must not be a `javascript:` URL.
pub(crate) fn link(url: String) -> String {
    if url.starts_with("http") { url } else { String::new() }
}
