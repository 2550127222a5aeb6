//! Bounds the bodies that libraries read for themselves, as axum does for the JSON routes.

use axum::body::to_bytes;
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;

use crate::routes::{LARGEST_IMPORT, LARGEST_UPLOAD, Refusal, too_large};

const LARGEST_BODY: usize = 2 * 1024 * 1024;

pub(crate) async fn bound_body(request: Request, next: Next) -> Result<Response, Refusal> {
    let most = match request.uri().path() {
        "/fn/import" => LARGEST_IMPORT,
        "/fn/attach" => LARGEST_UPLOAD,
        _ => LARGEST_BODY,
    };
    let (parts, body) = request.into_parts();
    let bytes = to_bytes(body, most).await.map_err(|_| too_large())?;
    Ok(next.run(Request::from_parts(parts, bytes.into())).await)
}
