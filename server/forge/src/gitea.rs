//! Gitea and Forgejo.

use api::{Repository, Thread};
use async_trait::async_trait;
use domain::forge::{Credential, Label};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::error::{Result, or_nothing};
use crate::interface::{
    Check, Comment, Forge, Issue, NewPull, OpenedThread, PullState, PushedCommit, Review,
};
use crate::repos_api::replies::Item;
use crate::repos_api::routes::{self, route};
use crate::rest::{Rest, listing};

const LABEL_COLOUR: &str = "#6e7781";

pub(crate) struct Gitea(pub Rest);

#[derive(Deserialize)]
struct KnownLabel {
    id: u64,
    name: String,
}

#[derive(Deserialize)]
struct OpenPull {
    #[serde(flatten)]
    item: Item,
    head: Value,
}

impl Gitea {
    pub const NAME: &str = "Gitea";

    /// Gitea gives an issue only labels that its repository has.
    async fn label_id(&self, repository: &str, label: Label) -> Result<u64> {
        let labels = format!("/repos/{repository}/labels");
        let known: Vec<KnownLabel> = self.0.all(&listing(&labels, &[])).await?;
        let found = match known.into_iter().find(|known| known.name.parse() == Ok(label)) {
            Some(found) => found,
            None => self.0.send(Method::POST, &labels, json!({"name": label, "color": LABEL_COLOUR})).await?,
        };
        Ok(found.id)
    }
}

#[async_trait]
impl Forge for Gitea {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn site(&self) -> &Url {
        &self.0.web
    }

    fn credential(&self) -> Credential {
        self.0.credential("oauth2")
    }

    async fn repositories(&self) -> Result<Vec<Repository>> {
        routes::repositories(&self.0, Self::NAME).await
    }

    async fn branches(&self, repository: &str) -> Result<Vec<String>> {
        routes::branches(&self.0, repository).await
    }

    async fn clone_url(&self, repository: &str) -> Result<String> {
        routes::clone_url(&self.0, repository).await
    }

    async fn parent_of(&self, repository: &str) -> Result<Option<String>> {
        routes::parent_of(&self.0, repository).await
    }

    /// Gitea ignores a label that the repository does not have, and then lists every issue.
    async fn open_issues(&self, repository: &str, label: &str) -> Result<Vec<Issue>> {
        let all = or_nothing(
            routes::open_issues(&self.0, repository, &[("labels", label), ("type", "issues")]).await,
        )?;
        let has_label =
            |(_, labels): &(Issue, Vec<String>)| labels.iter().any(|name| name.eq_ignore_ascii_case(label));
        Ok(all.into_iter().filter(has_label).map(|(issue, _)| issue).collect())
    }

    async fn comments_since(&self, repository: &str, since: &str) -> Result<Vec<Comment>> {
        routes::comments_since(&self.0, repository, since).await
    }

    async fn may_write(&self, repository: &str, user: &str) -> Result<bool> {
        routes::may_write(&self.0, repository, user).await
    }

    async fn comment(&self, thread: &Thread, text: &str) -> Result<()> {
        routes::comment(&self.0, thread, text).await
    }

    async fn set_label(&self, issue: &Thread, wanted: Option<Label>) -> Result<()> {
        let labels = format!("{}/labels", route(issue, "issues"));
        let present: Vec<KnownLabel> = match wanted {
            Some(label) => {
                let id = self.label_id(&issue.repository, label).await?;
                self.0.send(Method::POST, &labels, json!({"labels": [id]})).await?
            }
            None => self.0.get(&labels).await?,
        };
        for stale in present.iter().filter(|it| it.name.parse().is_ok_and(|ours: Label| Some(ours) != wanted))
        {
            or_nothing(self.0.change(Method::DELETE, &format!("{labels}/{}", stale.id), Value::Null).await)?;
        }
        Ok(())
    }

    async fn open_pull_request(&self, repository: &str, pull: NewPull<'_>) -> Result<OpenedThread> {
        let pulls = format!("/repos/{repository}/pulls");
        let open: Vec<OpenPull> = self.0.all(&listing(&pulls, &[("state", "open")])).await?;
        let is_from_source = |it: &OpenPull| {
            it.head["repo"]["full_name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case(pull.source))
        };
        let item = match open.into_iter().find(|it| it.head["ref"] == pull.branch && is_from_source(it)) {
            Some(earlier) => earlier.item,
            None => self.0.send(Method::POST, &pulls, routes::new_pull(repository, &pull)).await?,
        };
        Ok(item.opened_in(repository))
    }

    async fn pull(&self, pull: &Thread) -> Result<PullState> {
        routes::pull(&self.0, pull).await
    }

    async fn set_pull_base(&self, pull: &Thread, base: &str) -> Result<()> {
        self.0.change(Method::PATCH, &route(pull, "pulls"), json!({"base": base})).await
    }

    async fn close_pull_request(&self, pull: &Thread) -> Result<()> {
        self.0.change(Method::PATCH, &route(pull, "pulls"), json!({"state": "closed"})).await
    }

    async fn delete_branch(&self, repository: &str, branch: &str) -> Result<()> {
        self.0.change(Method::DELETE, &format!("/repos/{repository}/branches/{branch}"), Value::Null).await
    }

    async fn checks(&self, at: PushedCommit<'_>) -> Result<Vec<Check>> {
        routes::statuses(&self.0, at).await
    }

    /// Gitea Actions names a status after its workflow and its job.
    async fn check_log(&self, at: PushedCommit<'_>, check: &Check) -> Result<String> {
        let runs = format!("/repos/{}/actions/runs", at.pull.repository);
        let of_commit: Value = or_nothing(self.0.get(&listing(&runs, &[("head_sha", at.commit)])).await)?;
        for run in of_commit["workflow_runs"].as_array().into_iter().flatten() {
            let route = listing(&format!("{runs}/{}/jobs", run["id"]), &[("status", "failure")]);
            let failed: Value = or_nothing(self.0.get(&route).await)?;
            let is_the_check =
                |job: &&Value| job["name"].as_str().is_some_and(|name| check.shown.name.contains(name));
            if let Some(job) =
                failed["jobs"].as_array().and_then(|jobs| jobs.iter().find(is_the_check)?["id"].as_u64())
            {
                return routes::job_log(&self.0, &at.pull.repository, job).await;
            }
        }
        Ok(String::new())
    }

    async fn reviews(&self, pull: &Thread) -> Result<Vec<Review>> {
        routes::reviews(&self.0, pull).await
    }

    async fn review_text(&self, pull: &Thread, review: &Review) -> Result<String> {
        routes::review_text(&self.0, pull, review).await
    }
}
