//! From a TaskSpec, or a conversation that fills one, to a task for the Architect.

use api::{Conversation, NewConversation, Submission, Submitted, TaskSpec, Turn};
use axum::extract::Path;

use super::extract::{Answer, Call, Posted, Reply};

/// Send a TaskSpec to the Architect. Inference and the checklist apply
#[utoipa::path(post, path = "/tasks", request_body = TaskSpec, responses((status = OK, body = Submitted)))]
pub(super) async fn submit_spec(Posted(call, spec): Posted<TaskSpec>) -> Answer<Submitted> {
    Ok(Reply(call.services.planner.submit_spec(&call.caller, spec).await?))
}

/// Start a conversation with the Planner
#[utoipa::path(post, path = "/tasks/plan", request_body = NewConversation, responses((status = OK, body = Conversation)))]
pub(super) async fn open(Posted(call, new): Posted<NewConversation>) -> Answer<Conversation> {
    Ok(Reply(call.services.planner.open(&call.caller, &new.workspace).await?))
}

/// A conversation as it stands
#[utoipa::path(
    get, path = "/tasks/plan/{session_id}", params(("session_id" = String, Path)),
    responses((status = OK, body = Conversation))
)]
pub(super) async fn conversation(call: Call, Path(id): Path<String>) -> Answer<Conversation> {
    Ok(Reply(call.services.planner.conversation(&call.caller, &id).await?))
}

/// Say something to the Planner, or edit the spec directly
#[utoipa::path(
    post, path = "/tasks/plan/{session_id}/message", params(("session_id" = String, Path)), request_body = Turn,
    responses((status = OK, body = Conversation))
)]
pub(super) async fn message(
    Path(id): Path<String>,
    Posted(call, turn): Posted<Turn>,
) -> Answer<Conversation> {
    Ok(Reply(call.services.planner.turn(&call.caller, &id, turn).await?))
}

/// Send the conversation's spec to the Architect
#[utoipa::path(
    post, path = "/tasks/plan/{session_id}/submit", params(("session_id" = String, Path)), request_body = Submission,
    responses((status = OK, body = Submitted))
)]
pub(super) async fn submit(
    Path(id): Path<String>,
    Posted(call, body): Posted<Submission>,
) -> Answer<Submitted> {
    Ok(Reply(call.services.planner.submit(&call.caller, &id, body).await?))
}
