//! Records verdicts, all of a request or none.

use crate::history::messages;
use api::{ActionOutcome, Error, Result, Review, RunId, Verdict, text};
use domain::board::{candidates, verdict};
use domain::commit_message;
use serde_json::json;

use crate::workspace::{Workspace, config_changes};
use crate::{person_commits, versions};

pub(super) async fn record(workspace: &Workspace, mut reviews: Vec<Review>) -> Result<ActionOutcome> {
    let mut same_as = Vec::new();
    for review in &reviews {
        // A rejection keeps the branch, with whatever is on it.
        if review.verdict != Verdict::Reject
            && let Some(news) = person_commits::take_before_acting(workspace, review.task_id).await?
        {
            return Err(Error::refused(news));
        }
        require_usable_message(workspace, review).await?;
        same_as.push(offered_run_like(workspace, review).await?);
    }

    let tx = workspace.db.write().await?;
    let ids = Vec::from_iter(reviews.iter().map(|review| review.task_id));
    let mut board = tx.board(&ids)?;
    let mut messages = Vec::new();
    for (review, same_as) in reviews.iter_mut().zip(same_as) {
        let finished = candidates::finished_work(board.tasks.get(review.task_id)?);
        if let Some(run) =
            finished.iter().find(|work| work.commit == review.commit).map(|work| work.run).or(same_as)
        {
            let mut draft = tx.draft(run)?;
            draft.comments.retain(|comment| !review.comments.contains(comment));
            review.comments.append(&mut draft.comments);
            // The review of the next run shows them again.
            if review.verdict == Verdict::Changes {
                draft.comments =
                    review.comments.iter().filter(|comment| !comment.is_empty()).cloned().collect();
                tx.put_draft(run, &draft)?;
            }
        }
        let name_the_task = |mut error: Error| {
            error.detail.insert_str(0, &format!("Nothing was approved, because of {}. ", review.task_id));
            error
        };
        let recorded = verdict::review(&mut board, review, same_as);
        messages.push(if ids.len() > 1 { recorded.map_err(name_the_task) } else { recorded }?);
    }
    let message = match &messages[..] {
        [only] => only.clone(),
        all => format!("Approved {}: {}.", text::count(all.len(), "change"), text::list(&ids)),
    };
    let mut outcome = workspace.db.store_action(tx, board, message).await?;
    if let Err(error) = keep_rules(workspace, &reviews).await {
        outcome.message += &format!(" No rule was kept: {error}");
    }
    Ok(outcome)
}

async fn require_usable_message(workspace: &Workspace, review: &Review) -> Result<()> {
    let Some(edited) = review.commit_message.as_ref().filter(|_| review.verdict == Verdict::Approve) else {
        return Ok(());
    };
    let id = review.task_id;
    let empty = || {
        Error::bad_request(format!("The commit message of {id} is empty. Write one, or keep the agent's."))
    };
    let message = commit_message::clean(edited).ok_or_else(empty)?;
    let checked = messages::checked(&workspace.repo, &workspace.config.load()?, message).await?;
    checked.map(drop).map_err(|refusal| {
        Error::refused(format!("{id}: {}\n{}", refusal.detail, refusal.evidence.unwrap_or_default()))
    })
}

/// The run that is offered for review, if the verdict's commit is one of the task's and makes the same change.
async fn offered_run_like(workspace: &Workspace, review: &Review) -> Result<Option<RunId>> {
    let tx = workspace.db.read().await?;
    let (task, runs) = (tx.task(review.task_id)?, tx.runs(review.task_id)?);
    drop(tx);
    let offered = runs.iter().find(|run| Some(run.id) == task.offered_run());
    let read = runs.iter().rfind(|run| run.commit.as_ref() == Some(&review.commit));
    // A report is not in its diff, and among candidates the commit is the pick.
    let is_judged_by_diff = !task.spec.is_report() && task.candidates.is_empty();
    let Some((offered, read)) = offered.zip(read).filter(|_| is_judged_by_diff) else { return Ok(None) };
    let is_same = offered.id == read.id || versions::are_same(&workspace.repo, read, offered).await?;
    Ok(is_same.then_some(offered.id))
}

async fn keep_rules(workspace: &Workspace, reviews: &[Review]) -> Result<()> {
    let kept = reviews.iter().flat_map(|review| &review.comments).filter(|comment| comment.keep_as_rule);
    let kept = kept.map(|comment| Vec::from_iter(comment.text.split_whitespace()).join(" "));
    let kept = Vec::from_iter(kept.filter(|rule| !rule.is_empty()));
    if kept.is_empty() {
        return Ok(());
    }
    let add = |text: &str| {
        let mut rules = config_file::parse(text)?.rules;
        rules.retain(|rule| !kept.contains(rule));
        Ok(config_changes([("rules", json!([rules, kept].concat()))]))
    };
    workspace.config.change(add).await.map(drop)
}
