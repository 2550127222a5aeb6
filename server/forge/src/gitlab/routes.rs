//! Each operation of a forge as requests to GitLab.

use api::{PullStatus, Repository, ReviewStatus, Thread};
use async_trait::async_trait;
use domain::forge::{Credential, Label, Remote};
use reqwest::Method;
use serde_json::{Value, json};
use strum::VariantArray;
use url::Url;

use super::replies::{Branch, Event, Item, Note, Project, Reviewer, Status, User};
use crate::error::{Result, or_nothing};
use crate::interface::{
    Check, Comment, Forge, Issue, NewPull, OpenedThread, PullState, PushedCommit, Review, utc,
};
use crate::rest::{Rest, escaped, listing};

/// The lowest role that may push.
const DEVELOPER: u32 = 30;

pub(crate) struct GitLab(pub Rest);

fn project(repository: &str) -> String {
    format!("/projects/{}", escaped(repository))
}

fn route(thread: &Thread) -> String {
    let kind = if thread.is_merge_request { "merge_requests" } else { "issues" };
    format!("{}/{kind}/{}", project(&thread.repository), thread.number)
}

impl GitLab {
    pub const NAME: &str = "GitLab";

    /// A request for changes has no text of its own on GitLab. Its words are the reviewer's unresolved notes.
    async fn request_for_changes(&self, pull: &Thread, author: String) -> Result<Review> {
        let mut notes: Vec<Note> =
            self.0.all(&listing(&format!("{}/notes", route(pull)), &[("sort", "asc")])).await?;
        notes.retain(|note| note.author.as_ref().is_some_and(|it| it.username == author));
        // Only GitLab's own note of the request tells a second one from the first.
        let id = notes
            .iter()
            .rfind(|note| note.system && note.body.starts_with("requested changes"))
            .map_or(0, |note| note.id);
        let quote = |note: Note| match note.position.and_then(|at| Some((at.new_path?, at.new_line))) {
            Some((path, Some(line))) => format!("{path}:{line}\n{}", note.body),
            Some((path, None)) => format!("{path}\n{}", note.body),
            None => note.body,
        };
        let text = Vec::from_iter(
            notes.into_iter().filter(|note| !note.system && note.resolved != Some(true)).map(quote),
        )
        .join("\n\n");
        Ok(Review { id, author, status: ReviewStatus::ChangesRequested, text })
    }
}

#[async_trait]
impl Forge for GitLab {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn site(&self) -> &Url {
        &self.0.web
    }

    fn credential(&self) -> Credential {
        self.0.credential("oauth2")
    }

    /// Groups nest, so the whole path counts.
    fn repository_of(&self, remote: &Remote) -> String {
        remote.path.strip_prefix(&self.0.web.path()[1..]).unwrap_or(&remote.path).to_owned()
    }

    async fn repositories(&self) -> Result<Vec<Repository>> {
        let all: Vec<Project> = self
            .0
            .all(&listing("/projects", &[("membership", "true"), ("order_by", "last_activity_at")]))
            .await?;
        let read = |it: Project| Repository {
            forge: Self::NAME.to_owned(),
            name: it.path_with_namespace,
            url: it.http_url_to_repo,
            default_branch: it.default_branch.unwrap_or_default(),
            is_private: it.visibility.as_deref() != Some("public"),
        };
        Ok(all.into_iter().map(read).collect())
    }

    async fn branches(&self, repository: &str) -> Result<Vec<String>> {
        let all: Vec<Branch> =
            self.0.all(&listing(&format!("{}/repository/branches", project(repository)), &[])).await?;
        Ok(all.into_iter().map(|branch| branch.name).collect())
    }

    async fn clone_url(&self, repository: &str) -> Result<String> {
        Ok(self.0.get::<Project>(&project(repository)).await?.http_url_to_repo)
    }

    async fn parent_of(&self, repository: &str) -> Result<Option<String>> {
        Ok(self.0.get::<Value>(&project(repository)).await?["forked_from_project"]["path_with_namespace"]
            .as_str()
            .map(str::to_owned))
    }

    async fn open_issues(&self, repository: &str, label: &str) -> Result<Vec<Issue>> {
        let query = [("labels", label), ("state", "opened"), ("sort", "asc")];
        let all: Vec<Item> = self.0.all(&listing(&format!("{}/issues", project(repository)), &query)).await?;
        Ok(all.into_iter().map(|it| Issue::new(it.opened_in(repository), it.title, it.description)).collect())
    }

    /// Only the project's events list the notes of all issues and merge requests. An edit makes no event.
    async fn comments_since(&self, repository: &str, since: &str) -> Result<Vec<Comment>> {
        let recent = |mut newest_first: Vec<Event>| {
            let count = newest_first.len();
            newest_first.retain(|event| *utc(&event.created_at) >= *since);
            let may_be_more = newest_first.len() == count;
            (newest_first, may_be_more)
        };
        let events = self
            .0
            .all_of(&listing(&format!("{}/events", project(repository)), &[("action", "commented")]), recent)
            .await?;
        let read = |Event { note, created_at }| {
            let note = note.filter(|note| !note.system)?;
            let is_merge_request = note.noteable_type? == "MergeRequest";
            Some(Comment {
                id: note.id,
                thread: Thread {
                    is_merge_request,
                    ..Thread::new(repository, note.noteable_iid?, String::new())
                },
                author: note.author.map(|user| user.username),
                body: note.body,
                created_at: utc(&note.created_at),
                updated_at: utc(&created_at),
            })
        };
        Ok(events.into_iter().rev().filter_map(read).collect())
    }

    async fn may_write(&self, repository: &str, user: &str) -> Result<bool> {
        let similar: Vec<User> =
            self.0.all(&listing(&format!("{}/members/all", project(repository)), &[("query", user)])).await?;
        Ok(similar.iter().any(|member| member.username == user && member.access_level >= DEVELOPER))
    }

    async fn comment(&self, thread: &Thread, text: &str) -> Result<()> {
        self.0.change(Method::POST, &format!("{}/notes", route(thread)), json!({"body": text})).await
    }

    async fn set_label(&self, issue: &Thread, wanted: Option<Label>) -> Result<()> {
        let stale = Vec::from_iter(
            Label::VARIANTS.iter().filter(|&&label| Some(label) != wanted).map(Label::to_string),
        );
        let labels = json!({"add_labels": wanted.map(|label| label.to_string()).unwrap_or_default(), "remove_labels": stale.join(",")});
        self.0.change(Method::PUT, &route(issue), labels).await
    }

    async fn open_pull_request(&self, repository: &str, pull: NewPull<'_>) -> Result<OpenedThread> {
        let NewPull { title, body, source, branch, base } = pull;
        let (from, into): (Project, Project) =
            (self.0.get(&project(source)).await?, self.0.get(&project(repository)).await?);
        let query = [("state", "opened"), ("source_branch", branch)];
        let open: Vec<Item> =
            self.0.all(&listing(&format!("{}/merge_requests", project(repository)), &query)).await?;
        let item = match open.into_iter().find(|it| it.source_project_id == Some(from.id)) {
            Some(earlier) => earlier,
            None => {
                let request = json!({"title": title, "description": body, "source_branch": branch, "target_branch": base, "target_project_id": into.id});
                self.0.send(Method::POST, &format!("{}/merge_requests", project(source)), request).await?
            }
        };
        Ok(item.opened_in(repository))
    }

    async fn pull(&self, pull: &Thread) -> Result<PullState> {
        let Item { state, target_branch, .. } = self.0.get(&route(pull)).await?;
        let status = match &*state {
            "merged" => PullStatus::Merged,
            "closed" => PullStatus::Closed,
            _ => PullStatus::Open,
        };
        Ok(PullState { status, base: target_branch })
    }

    async fn set_pull_base(&self, pull: &Thread, base: &str) -> Result<()> {
        self.0.change(Method::PUT, &route(pull), json!({"target_branch": base})).await
    }

    async fn close_pull_request(&self, pull: &Thread) -> Result<()> {
        self.0.change(Method::PUT, &route(pull), json!({"state_event": "close"})).await
    }

    async fn delete_branch(&self, repository: &str, branch: &str) -> Result<()> {
        self.0
            .change(
                Method::DELETE,
                &format!("{}/repository/branches/{}", project(repository), escaped(branch)),
                Value::Null,
            )
            .await
    }

    /// A fork's pipelines run in the fork.
    async fn checks(&self, at: PushedCommit<'_>) -> Result<Vec<Check>> {
        let route =
            listing(&format!("{}/repository/commits/{}/statuses", project(at.source), at.commit), &[]);
        Ok(or_nothing(self.0.all::<Status>(&route).await)?.into_iter().map(Check::from).collect())
    }

    async fn check_log(&self, at: PushedCommit<'_>, check: &Check) -> Result<String> {
        let Some(job) = check.job else { return Ok(String::new()) };
        or_nothing(self.0.text(&format!("{}/jobs/{job}/trace", project(at.source))).await)
    }

    async fn reviews(&self, pull: &Thread) -> Result<Vec<Review>> {
        let mut reviews = Vec::new();
        for Reviewer { user, state } in
            or_nothing(self.0.get::<Vec<_>>(&format!("{}/reviewers", route(pull))).await)?
        {
            let plain = |status| Review { id: 0, author: user.username.clone(), status, text: String::new() };
            reviews.push(match &*state {
                "approved" => plain(ReviewStatus::Approved),
                "reviewed" => plain(ReviewStatus::Commented),
                "requested_changes" => self.request_for_changes(pull, user.username).await?,
                _ => continue,
            });
        }
        Ok(reviews)
    }

    async fn review_text(&self, _: &Thread, review: &Review) -> Result<String> {
        Ok(review.text.clone())
    }
}
