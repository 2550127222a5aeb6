//! Attachments and pictures.

use anyhow::Result;
use api::{AttachmentQuery, ImageQuery, ScreenshotQuery, Upload, Uploaded};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use super::extract::{Answer, Call, InWorkspace, Params, Posted, Refusal, Reply};

/// Only a picture is shown. An SVG that is opened by itself must run no script in the dashboard's origin.
fn served(name: &str, content: Vec<u8>) -> Response {
    let (media_type, disposition) =
        api::picture_type(name).map_or(("application/octet-stream", "attachment"), |it| (it, "inline"));
    let policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";
    (
        [(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, disposition), (CONTENT_SECURITY_POLICY, policy)],
        content,
    )
        .into_response()
}

/// Keep a file of up to 10 MB, to attach to a goal, a message or a comment
#[utoipa::path(
    post, path = "/api/sdlc.attach", params(InWorkspace), request_body = Upload,
    responses((status = OK, body = Uploaded))
)]
pub(super) async fn attach(Posted(call, body): Posted<Upload>) -> Answer<Uploaded> {
    Ok(Reply(call.services.files.attach(&call.caller, &call.workspace, body).await?))
}

/// An attached file
#[utoipa::path(
    get, path = "/api/sdlc.attachment", params(InWorkspace, AttachmentQuery),
    responses((status = OK, description = "Its bytes", content_type = "application/octet-stream"))
)]
pub(super) async fn attachment(
    call: Call,
    Params(query): Params<AttachmentQuery>,
) -> Result<Response, Refusal> {
    Ok(served(
        &query.id.0.clone(),
        call.services.files.attachment(&call.caller, &call.workspace, query).await?,
    ))
}

/// A picture that an agent or a gate left in a run's folder
#[utoipa::path(
    get, path = "/api/sdlc.screenshot", params(InWorkspace, ScreenshotQuery),
    responses((status = OK, description = "Its bytes", content_type = "image/*"))
)]
pub(super) async fn screenshot(
    call: Call,
    Params(query): Params<ScreenshotQuery>,
) -> Result<Response, Refusal> {
    Ok(served(
        &query.name.clone(),
        call.services.files.screenshot(&call.caller, &call.workspace, query).await?,
    ))
}

/// A picture in a commit
#[utoipa::path(
    get, path = "/api/sdlc.image", params(InWorkspace, ImageQuery),
    responses((status = OK, description = "Its bytes", content_type = "image/*"))
)]
pub(super) async fn image(call: Call, Params(query): Params<ImageQuery>) -> Result<Response, Refusal> {
    Ok(served(&query.path.clone(), call.services.files.image(&call.caller, &call.workspace, query).await?))
}
