//! Each operation of a forge as requests to GitHub.

use std::time::Duration;

use api::{PullStatus, Repository, Thread};
use async_trait::async_trait;
use base64::prelude::*;
use domain::forge::{Credential, Label, Remote};
use reqwest::Method;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use url::form_urlencoded;

use super::client::GitHub;
use super::replies::{self, Item, Named};
use crate::error::{ForgeError, Result};
use crate::interface::{Comment, Forge, Issue, NewPull, OpenedThread};

/// A route with its parameters escaped, asking for the largest page.
fn listing(path: &str, query: &[(&str, &str)]) -> String {
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
    format!("{path}?{query}&per_page=100")
}

/// `kind` is `issues` or `pulls`.
fn route(thread: &Thread, kind: &str) -> String {
    format!("/repos/{}/{kind}/{}", thread.repository, thread.number)
}

#[async_trait]
impl Forge for GitHub {
    fn name(&self) -> &'static str {
        "GitHub"
    }

    fn poll_interval(&self) -> Duration {
        self.poll
    }

    fn hosts(&self, remote: &Remote) -> bool {
        self.web.host_str() == Some(&remote.host)
    }

    fn credential(&self) -> Credential {
        let secret = BASE64_STANDARD.encode(format!("x-access-token:{}", self.token));
        Credential { url_prefix: self.web.to_string(), header: format!("Authorization: Basic {secret}") }
    }

    async fn repositories(&self) -> Result<Vec<Repository>> {
        let all: Vec<replies::Repository> = self.all(&listing("/user/repos", &[("sort", "pushed")])).await?;
        let read = |it: replies::Repository| Repository {
            name: it.full_name,
            url: it.clone_url,
            default_branch: it.default_branch,
            is_private: it.private,
        };
        Ok(all.into_iter().map(read).collect())
    }

    async fn branches(&self, repository: &str) -> Result<Vec<String>> {
        let all: Vec<Named> = self.all(&listing(&format!("/repos/{repository}/branches"), &[])).await?;
        Ok(all.into_iter().map(|branch| branch.name).collect())
    }

    async fn clone_url(&self, repository: &str) -> Result<String> {
        Ok(self.get::<replies::CloneUrl>(&format!("/repos/{repository}")).await?.clone_url)
    }

    async fn open_issues(&self, repository: &str, label: &str) -> Result<Vec<Issue>> {
        let route = listing(&format!("/repos/{repository}/issues"), &[("labels", label), ("state", "open")]);
        let newest_first: Vec<replies::Issue> = self.all(&route).await?;
        let issues = newest_first.into_iter().rev().filter(|issue| issue.pull_request.is_none());
        let read = |issue: replies::Issue| Issue {
            opened: issue.item.opened_in(repository),
            title: issue.title,
            body: issue.body.unwrap_or_default().replace("\r\n", "\n"),
        };
        Ok(issues.map(read).collect())
    }

    async fn comments_since(&self, repository: &str, since: &str) -> Result<Vec<Comment>> {
        let query = [("since", since), ("sort", "updated"), ("direction", "asc")];
        let route = listing(&format!("/repos/{repository}/issues/comments"), &query);
        let read = |comment: replies::Comment| Comment {
            id: comment.id,
            thread: comment.issue_url.rsplit('/').next().and_then(|last| last.parse().ok()).unwrap_or(0),
            author: comment.user.map(|user| user.login),
            body: comment.body.unwrap_or_default(),
            created_at: comment.created_at,
            updated_at: comment.updated_at,
        };
        Ok(self.all(&route).await?.into_iter().map(read).collect())
    }

    async fn may_write(&self, repository: &str, user: &str) -> Result<bool> {
        let user: String = form_urlencoded::byte_serialize(user.as_bytes()).collect();
        let route = format!("/repos/{repository}/collaborators/{user}/permission");
        match self.get::<replies::Access>(&route).await {
            Err(ForgeError::Gone(_)) => Ok(false),
            access => Ok(matches!(&*access?.permission, "admin" | "write")),
        }
    }

    async fn comment(&self, thread: &Thread, text: &str) -> Result<()> {
        let comments = format!("{}/comments", route(thread, "issues"));
        self.send::<IgnoredAny>(Method::POST, &comments, json!({"body": text})).await.map(drop)
    }

    async fn set_label(&self, issue: &Thread, wanted: Option<Label>) -> Result<()> {
        let labels = format!("{}/labels", route(issue, "issues"));
        let present: Vec<Named> = match wanted {
            Some(label) => self.send(Method::POST, &labels, json!({"labels": [label]})).await?,
            None => self.all(&listing(&labels, &[])).await?,
        };
        let ours = present.iter().filter_map(|label| label.name.parse::<Label>().ok());
        for stale in ours.filter(|&label| Some(label) != wanted) {
            match self.send::<IgnoredAny>(Method::DELETE, &format!("{labels}/{stale}"), Value::Null).await {
                Ok(_) | Err(ForgeError::Gone(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    async fn open_pull_request(&self, repository: &str, pull: NewPull<'_>) -> Result<OpenedThread> {
        let NewPull { title, body, branch, base } = pull;
        let pulls = format!("/repos/{repository}/pulls");
        let head = format!("{}:{branch}", repository.split('/').next().unwrap_or_default());
        let item = match self.all::<Item>(&listing(&pulls, &[("head", &head)])).await?.pop() {
            Some(earlier) => earlier,
            None => {
                let request = json!({"title": title, "head": branch, "base": base, "body": body});
                self.send(Method::POST, &pulls, request).await?
            }
        };
        Ok(item.opened_in(repository))
    }

    async fn pull_status(&self, pull: &Thread) -> Result<PullStatus> {
        let replies::Pull { state, merged } = self.get(&route(pull, "pulls")).await?;
        Ok(match (&*state, merged) {
            ("open", _) => PullStatus::Open,
            (_, true) => PullStatus::Merged,
            (_, false) => PullStatus::Closed,
        })
    }

    async fn close_pull_request(&self, pull: &Thread) -> Result<()> {
        self.send::<IgnoredAny>(Method::PATCH, &route(pull, "pulls"), json!({"state": "closed"}))
            .await
            .map(drop)
    }

    async fn delete_branch(&self, repository: &str, branch: &str) -> Result<()> {
        let reference = format!("/repos/{repository}/git/refs/heads/{branch}");
        self.send::<IgnoredAny>(Method::DELETE, &reference, Value::Null).await.map(drop)
    }
}
