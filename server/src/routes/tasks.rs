//! Reading, creating and acting on tasks.

use api::{Preview, PreviewQuery, Report, ReportQuery, *};
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::IntoResponse;

use super::extract::{Answer, Call, InWorkspace, Params, Posted, Refusal, Reply};

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct TaskQuery {
    id: api::TaskId,
}

/// Totals and the next action
#[utoipa::path(get, path = "/api/sdlc.status", params(InWorkspace), responses((status = OK, body = Status)))]
pub(super) async fn status(call: Call) -> Answer<Status> {
    Ok(Reply(call.services.tasks.status(&call.caller, &call.workspace).await?))
}

/// A bounded snapshot, or the news since a cursor
#[utoipa::path(get, path = "/api/sdlc.flow", params(InWorkspace, FlowQuery), responses((status = OK, body = Flow)))]
pub(super) async fn flow(call: Call, Params(query): Params<FlowQuery>) -> Answer<Flow> {
    Ok(Reply(call.services.tasks.flow(&call.caller, &call.workspace, query).await?))
}

/// What has merged since some time, and what waits, is stuck or has not started
#[utoipa::path(get, path = "/api/sdlc.report", params(InWorkspace, ReportQuery), responses((status = OK, body = Report)))]
pub(super) async fn report(call: Call, Params(query): Params<ReportQuery>) -> Answer<Report> {
    Ok(Reply(call.services.tasks.report(&call.caller, &call.workspace, query).await?))
}

/// Tasks by state, searched and paged
#[utoipa::path(get, path = "/api/sdlc.board", params(InWorkspace, BoardQuery), responses((status = OK, body = Columns)))]
pub(super) async fn board(call: Call, Params(query): Params<BoardQuery>) -> Answer<Columns> {
    Ok(Reply(call.services.tasks.columns(&call.caller, &call.workspace, query).await?))
}

/// One task with its runs, events and escalations
#[utoipa::path(get, path = "/api/sdlc.task", params(InWorkspace, TaskQuery), responses((status = OK, body = TaskDetail)))]
pub(super) async fn task(call: Call, Params(query): Params<TaskQuery>) -> Answer<TaskDetail> {
    Ok(Reply(call.services.tasks.task(&call.caller, &call.workspace, query.id).await?))
}

/// A page of a transcript or gate log
#[utoipa::path(get, path = "/api/sdlc.log", params(InWorkspace, LogQuery), responses((status = OK, body = LogPage)))]
pub(super) async fn log(call: Call, Params(query): Params<LogQuery>) -> Answer<LogPage> {
    Ok(Reply(call.services.tasks.log(&call.caller, &call.workspace, query).await?))
}

/// Start one worker on a goal
#[utoipa::path(
    post, path = "/api/sdlc.tasks.run", params(InWorkspace), request_body = Goal,
    responses((status = OK, body = Launched))
)]
pub(super) async fn run(Posted(call, body): Posted<Goal>) -> Answer<Launched> {
    Ok(Reply(call.services.tasks.run(&call.caller, &call.workspace, body).await?))
}

/// Act on tasks. No action approves
#[utoipa::path(
    post, path = "/api/sdlc.action", params(InWorkspace), request_body = Action,
    responses((status = OK, body = ActionOutcome))
)]
pub(super) async fn action(Posted(call, body): Posted<Action>) -> Answer<ActionOutcome> {
    Ok(Reply(call.services.tasks.act(&call.caller, &call.workspace, body).await?))
}

/// Add a plan to the backlog
#[utoipa::path(
    post, path = "/api/sdlc.import", params(InWorkspace), request_body = Import,
    responses((status = OK, body = Imported))
)]
pub(super) async fn import(Posted(call, body): Posted<Import>) -> Answer<Imported> {
    Ok(Reply(call.services.tasks.import(&call.caller, &call.workspace, body).await?))
}

/// A task's plan, as a plan file or as Markdown
#[utoipa::path(
    get, path = "/api/sdlc.export", params(InWorkspace, ExportQuery), responses((status = OK, body = Exported))
)]
pub(super) async fn export(call: Call, Params(query): Params<ExportQuery>) -> Answer<Exported> {
    Ok(Reply(call.services.tasks.export(&call.caller, &call.workspace, query).await?))
}

/// The same plan, as a file to save
#[utoipa::path(
    get, path = "/api/sdlc.download", params(InWorkspace, ExportQuery),
    responses((status = OK, body = String, content_type = "text/plain"))
)]
pub(super) async fn download(call: Call, query: Params<ExportQuery>) -> Result<impl IntoResponse, Refusal> {
    let Reply(plan) = export(call, query).await?;
    Ok(([(CONTENT_DISPOSITION, format!("attachment; filename={}", plan.file_name))], plan.content))
}

/// How the preview of a task or of `sdlc/proposed` stands, with its log
#[utoipa::path(get, path = "/api/sdlc.preview", params(InWorkspace, PreviewQuery), responses((status = OK, body = Preview)))]
pub(super) async fn preview(call: Call, Params(query): Params<PreviewQuery>) -> Answer<Preview> {
    Ok(Reply(call.services.tasks.preview(&call.caller, &call.workspace, query).await?))
}
