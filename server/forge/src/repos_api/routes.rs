//! Requests that are the same on GitHub and on Gitea.

use api::{CheckStatus, PullCheck, PullStatus, Repository, ReviewStatus, Thread};
use reqwest::Method;
use serde_json::{Value, json};

use super::replies::{self, Named};
use crate::error::{Result, or_nothing};
use crate::interface::{Check, Comment, Issue, NewPull, PullState, PushedCommit, Review, link, utc};
use crate::rest::{Rest, escaped, listing};

/// `kind` is `issues` or `pulls`.
pub fn route(thread: &Thread, kind: &str) -> String {
    format!("/repos/{}/{kind}/{}", thread.repository, thread.number)
}

pub async fn repositories(rest: &Rest, forge: &str) -> Result<Vec<Repository>> {
    let all: Vec<replies::Repository> = rest.all(&listing("/user/repos", &[("sort", "pushed")])).await?;
    let read = |it: replies::Repository| Repository {
        forge: forge.to_owned(),
        name: it.full_name,
        url: it.clone_url,
        default_branch: it.default_branch,
        is_private: it.private,
    };
    Ok(all.into_iter().map(read).collect())
}

pub async fn branches(rest: &Rest, repository: &str) -> Result<Vec<String>> {
    let all: Vec<Named> = rest.all(&listing(&format!("/repos/{repository}/branches"), &[])).await?;
    Ok(all.into_iter().map(|branch| branch.name).collect())
}

pub async fn clone_url(rest: &Rest, repository: &str) -> Result<String> {
    Ok(rest.get::<replies::CloneUrl>(&format!("/repos/{repository}")).await?.clone_url)
}

pub async fn parent_of(rest: &Rest, repository: &str) -> Result<Option<String>> {
    Ok(rest.get::<Value>(&format!("/repos/{repository}")).await?["parent"]["full_name"]
        .as_str()
        .map(str::to_owned))
}

/// Oldest first, each with the names of its labels.
pub async fn open_issues(
    rest: &Rest,
    repository: &str,
    query: &[(&str, &str)],
) -> Result<Vec<(Issue, Vec<String>)>> {
    let route = listing(&format!("/repos/{repository}/issues"), &[query, &[("state", "open")]].concat());
    let newest_first: Vec<replies::Issue> = rest.all(&route).await?;
    let read = |issue: replies::Issue| {
        let labels =
            issue.labels.iter().filter_map(|label| label["name"].as_str()).map(str::to_owned).collect();
        (Issue::new(issue.item.opened_in(repository), issue.title, issue.body), labels)
    };
    Ok(newest_first.into_iter().rev().filter(|issue| issue.pull_request.is_none()).map(read).collect())
}

pub async fn comments_since(rest: &Rest, repository: &str, since: &str) -> Result<Vec<Comment>> {
    let query = [("since", since), ("sort", "updated"), ("direction", "asc")];
    let route = listing(&format!("/repos/{repository}/issues/comments"), &query);
    let read = |comment: replies::Comment| {
        let url = if comment.issue_url.is_empty() { &comment.pull_request_url } else { &comment.issue_url };
        let number = url.rsplit('/').next().and_then(|last| last.parse().ok()).unwrap_or(0);
        Comment {
            id: comment.id,
            thread: Thread::new(repository, number, String::new()),
            author: comment.user.map(|user| user.login),
            body: comment.body.unwrap_or_default(),
            created_at: utc(&comment.created_at),
            updated_at: utc(&comment.updated_at),
        }
    };
    Ok(rest.all(&route).await?.into_iter().map(read).collect())
}

pub async fn may_write(rest: &Rest, repository: &str, user: &str) -> Result<bool> {
    let route = format!("/repos/{repository}/collaborators/{}/permission", escaped(user));
    let access: replies::Access = or_nothing(rest.get(&route).await)?;
    Ok(matches!(&*access.permission, "owner" | "admin" | "write"))
}

pub async fn comment(rest: &Rest, thread: &Thread, text: &str) -> Result<()> {
    rest.change(Method::POST, &format!("{}/comments", route(thread, "issues")), json!({"body": text})).await
}

pub fn new_pull(repository: &str, pull: &NewPull) -> Value {
    let head = if pull.source == repository { pull.branch.to_owned() } else { pull.owner_and_branch() };
    json!({"title": pull.title, "head": head, "base": pull.base, "body": pull.body})
}

pub async fn pull(rest: &Rest, pull: &Thread) -> Result<PullState> {
    let replies::Pull { state, merged, base } = rest.get(&route(pull, "pulls")).await?;
    let status = match (&*state, merged) {
        ("open", _) => PullStatus::Open,
        (_, true) => PullStatus::Merged,
        (_, false) => PullStatus::Closed,
    };
    Ok(PullState { status, base: base["ref"].as_str().map(str::to_owned) })
}

/// The latest status that each service has set on the commit.
pub async fn statuses(rest: &Rest, at: PushedCommit<'_>) -> Result<Vec<Check>> {
    let route = listing(&format!("/repos/{}/commits/{}/status", at.pull.repository, at.commit), &[]);
    let all = rest.all_of(&route, |page: replies::Statuses| (page.statuses.unwrap_or_default(), true)).await;
    let read = |it: replies::Status| {
        let status = match &*it.state {
            "pending" => CheckStatus::Pending,
            "success" | "warning" => CheckStatus::Passed,
            "failure" | "error" => CheckStatus::Failed,
            _ => CheckStatus::Skipped,
        };
        let shown = PullCheck { name: it.context, status, url: link(it.target_url.unwrap_or_default()) };
        Check { shown, summary: it.description.unwrap_or_default(), job: None }
    };
    Ok(or_nothing(all)?.into_iter().map(read).collect())
}

pub async fn job_log(rest: &Rest, repository: &str, job: u64) -> Result<String> {
    or_nothing(rest.text(&format!("/repos/{repository}/actions/jobs/{job}/logs")).await)
}

pub async fn reviews(rest: &Rest, pull: &Thread) -> Result<Vec<Review>> {
    let all: Vec<replies::Review> =
        or_nothing(rest.all(&listing(&format!("{}/reviews", route(pull, "pulls")), &[])).await)?;
    let mut latest = Vec::<Review>::new();
    for replies::Review { id, user, state, body, dismissed } in all {
        let status = match &*state {
            _ if dismissed => ReviewStatus::Commented,
            "APPROVED" => ReviewStatus::Approved,
            "CHANGES_REQUESTED" | "REQUEST_CHANGES" => ReviewStatus::ChangesRequested,
            "COMMENTED" | "COMMENT" | "DISMISSED" => ReviewStatus::Commented,
            _ => continue,
        };
        let Some(author) = user.map(|user| user.login) else { continue };
        // A mere comment leaves its author's verdict standing.
        let is_verdict = status != ReviewStatus::Commented || dismissed || state == "DISMISSED";
        if is_verdict || latest.iter().all(|earlier| earlier.author != author) {
            latest.retain(|earlier| earlier.author != author);
            latest.push(Review { id, author, status, text: body.unwrap_or_default() });
        }
    }
    Ok(latest)
}

pub async fn review_text(rest: &Rest, pull: &Thread, review: &Review) -> Result<String> {
    let route = listing(&format!("{}/reviews/{}/comments", route(pull, "pulls"), review.id), &[]);
    let on_lines: Vec<replies::ReviewComment> = or_nothing(rest.all(&route).await)?;
    // A hunk ends at the line that the comment is on.
    let quote = |it: replies::ReviewComment| {
        format!(
            "\n\n{}, at the line\n{}\n{}",
            it.path,
            it.diff_hunk.lines().last().unwrap_or_default(),
            it.body
        )
    };
    Ok(review.text.clone() + &String::from_iter(on_lines.into_iter().map(quote)))
}
