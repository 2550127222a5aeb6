//! Diffs, comparisons and verdicts.

use api::{Approvals, LineEdit, *};

use super::extract::{Answer, Call, InWorkspace, Params, Posted, Reply};

/// A run's files, or a page of one file's diff
#[utoipa::path(get, path = "/api/sdlc.diff", params(InWorkspace, DiffQuery), responses((status = OK, body = DiffPage)))]
pub(super) async fn diff(call: Call, Params(query): Params<DiffQuery>) -> Answer<DiffPage> {
    Ok(Reply(call.services.reviews.diff(&call.caller, &call.workspace, query).await?))
}

/// Two runs of a task side by side
#[utoipa::path(get, path = "/api/sdlc.compare", params(InWorkspace, CompareQuery), responses((status = OK, body = Comparison)))]
pub(super) async fn compare(call: Call, Params(query): Params<CompareQuery>) -> Answer<Comparison> {
    Ok(Reply(call.services.reviews.compare(&call.caller, &call.workspace, query).await?))
}

/// Record a verdict on the change that a commit makes
#[utoipa::path(
    post, path = "/api/sdlc.review", params(InWorkspace), request_body = Review,
    responses((status = OK, body = ActionOutcome))
)]
pub(super) async fn review(Posted(call, body): Posted<Review>) -> Answer<ActionOutcome> {
    Ok(Reply(call.services.reviews.review(&call.caller, &call.workspace, body).await?))
}

/// Approve several changes, all or none
#[utoipa::path(
    post, path = "/api/sdlc.approve", params(InWorkspace),
    request_body = Approvals, responses((status = OK, body = ActionOutcome))
)]
pub(super) async fn approve(Posted(call, body): Posted<Approvals>) -> Answer<ActionOutcome> {
    Ok(Reply(call.services.reviews.approve(&call.caller, &call.workspace, body).await?))
}

/// Edit one line of a waiting change. That is a person's run, which is gated and then needs a verdict
#[utoipa::path(
    post, path = "/api/sdlc.editLine", params(InWorkspace), request_body = LineEdit,
    responses((status = OK, body = ActionOutcome))
)]
pub(super) async fn edit_line(Posted(call, body): Posted<LineEdit>) -> Answer<ActionOutcome> {
    Ok(Reply(call.services.reviews.edit_line(&call.caller, &call.workspace, body).await?))
}
