//! GitHub and GitHub Enterprise Server.

use api::{CheckStatus, PullCheck, Repository, Thread};
use async_trait::async_trait;
use domain::forge::{Credential, Label};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::error::{ForgeError, Result, or_nothing};
use crate::interface::{
    Check, Comment, Forge, Issue, NewPull, OpenedThread, PullState, PushedCommit, Review, link,
};
use crate::repos_api::replies::{Item, Named};
use crate::repos_api::routes::{self, route};
use crate::rest::{Rest, listing};

pub(crate) struct GitHub(pub Rest);

impl GitHub {
    pub const NAME: &str = api::GITHUB;

    /// Those of GitHub Actions, which have the fields of a check run.
    async fn jobs(&self, at: PushedCommit<'_>) -> Result<Vec<CheckRun>> {
        let runs = format!("/repos/{}/actions/runs", at.pull.repository);
        let (of_commit, mut jobs) =
            (self.0.get::<Value>(&listing(&runs, &[("head_sha", at.commit)])).await?, Vec::new());
        for run in of_commit["workflow_runs"].as_array().into_iter().flatten() {
            jobs.extend(
                self.0
                    .all_of(&listing(&format!("{runs}/{}/jobs", run["id"]), &[]), |page: CheckRuns| {
                        (page.check_runs, true)
                    })
                    .await?,
            );
        }
        Ok(jobs)
    }
}

#[derive(Deserialize)]
struct CheckRuns {
    #[serde(alias = "jobs")]
    check_runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    name: String,
    /// Null until it has ended.
    conclusion: Option<String>,
    html_url: Option<String>,
    #[serde(default)]
    output: Value,
}

impl From<CheckRun> for Check {
    fn from(run: CheckRun) -> Self {
        let status = match run.conclusion.as_deref() {
            None | Some("action_required") => CheckStatus::Pending,
            Some("success" | "neutral") => CheckStatus::Passed,
            Some("failure" | "timed_out") => CheckStatus::Failed,
            Some(_) => CheckStatus::Skipped,
        };
        let summary =
            Vec::from_iter(["title", "summary", "text"].iter().filter_map(|part| run.output[part].as_str()))
                .join("\n");
        // A job of GitHub Actions has the id of its check run.
        Self {
            shown: PullCheck { name: run.name, status, url: link(run.html_url.unwrap_or_default()) },
            summary,
            job: Some(run.id),
        }
    }
}

#[async_trait]
impl Forge for GitHub {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn site(&self) -> &Url {
        &self.0.web
    }

    fn credential(&self) -> Credential {
        self.0.credential("x-access-token")
    }

    /// As the first release stored it.
    fn sequence_of(&self, thread: &Thread) -> String {
        thread.repository.clone()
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

    async fn open_issues(&self, repository: &str, label: &str) -> Result<Vec<Issue>> {
        Ok(routes::open_issues(&self.0, repository, &[("labels", label)])
            .await?
            .into_iter()
            .map(|(issue, _)| issue)
            .collect())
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
        let present: Vec<Named> = match wanted {
            Some(label) => self.0.send(Method::POST, &labels, json!({"labels": [label]})).await?,
            None => self.0.all(&listing(&labels, &[])).await?,
        };
        let ours = present.iter().filter_map(|label| label.name.parse::<Label>().ok());
        for stale in ours.filter(|&label| Some(label) != wanted) {
            or_nothing(self.0.change(Method::DELETE, &format!("{labels}/{stale}"), Value::Null).await)?;
        }
        Ok(())
    }

    async fn open_pull_request(&self, repository: &str, pull: NewPull<'_>) -> Result<OpenedThread> {
        let pulls = format!("/repos/{repository}/pulls");
        let item =
            match self.0.all::<Item>(&listing(&pulls, &[("head", &pull.owner_and_branch())])).await?.pop() {
                Some(earlier) => earlier,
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
        self.0
            .change(Method::DELETE, &format!("/repos/{repository}/git/refs/heads/{branch}"), Value::Null)
            .await
    }

    async fn checks(&self, at: PushedCommit<'_>) -> Result<Vec<Check>> {
        let route = listing(&format!("/repos/{}/commits/{}/check-runs", at.pull.repository, at.commit), &[]);
        let runs = match self.0.all_of(&route, |page: CheckRuns| (page.check_runs, true)).await {
            // A fine-grained token cannot be given the right to check runs.
            Err(ForgeError::Refused(_)) => self.jobs(at).await?,
            runs => or_nothing(runs)?,
        };
        Ok(runs.into_iter().map(Check::from).chain(routes::statuses(&self.0, at).await?).collect())
    }

    async fn check_log(&self, at: PushedCommit<'_>, check: &Check) -> Result<String> {
        let Some(job) = check.job else { return Ok(String::new()) };
        routes::job_log(&self.0, &at.pull.repository, job).await
    }

    async fn reviews(&self, pull: &Thread) -> Result<Vec<Review>> {
        routes::reviews(&self.0, pull).await
    }

    async fn review_text(&self, pull: &Thread, review: &Review) -> Result<String> {
        routes::review_text(&self.0, pull, review).await
    }
}
