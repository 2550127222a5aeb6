//! Requests in and answers out, so that every failure has the contract's one shape.

use api::services::{Caller, Services};
use api::{Error, ErrorCode};
use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) type Answer<T> = Result<Reply<T>, Refusal>;

#[derive(Serialize)]
struct Envelope<T> {
    ok: bool,
    #[serde(flatten)]
    body: T,
}

pub(super) struct Reply<T>(pub T);

impl<T: Serialize> IntoResponse for Reply<T> {
    fn into_response(self) -> Response {
        Json(Envelope { ok: true, body: self.0 }).into_response()
    }
}

pub(crate) struct Refusal(Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status =
            StatusCode::from_u16(self.0.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let retry = self.0.retry_after_seconds.map(|seconds| [(header::RETRY_AFTER, seconds.to_string())]);
        (status, retry, Json(Envelope { ok: false, body: self.0 })).into_response()
    }
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct InWorkspace {
    /// An id or an absolute path. Without it, the default workspace.
    workspace: Option<String>,
}

/// What every handler needs: the services, who calls, and in which workspace.
pub(super) struct Call {
    pub services: Services,
    pub caller: Caller,
    pub workspace: String,
}

impl<S: Send + Sync> FromRequestParts<S> for Call {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let Params(InWorkspace { workspace }) = Params::from_request_parts(parts, state).await?;
        let known = parts.extensions.get().cloned().zip(parts.extensions.get().cloned());
        let (services, caller) =
            known.ok_or_else(|| ErrorCode::Internal.because("This route lacks the sign-in check."))?;
        Ok(Self { services, caller, workspace: workspace.unwrap_or_default() })
    }
}

pub(crate) struct Params<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let explain =
            |cause: String| Error::bad_request(format!("{cause}. /api/openapi.json lists the parameters."));
        Ok(Self(Query::try_from_uri(&parts.uri).map_err(|rejection| explain(rejection.body_text()))?.0))
    }
}

pub(crate) fn too_large() -> Error {
    ErrorCode::TooLarge
        .because("The body is over 2 MB (64 MB for a plan, and 10 MB for an attached file). Send less.")
}

/// A JSON body, whatever its `Content-Type`: the Origin check, not that header, keeps other sites out.
/// Its `pin`, if any, goes to the caller, so that it reaches no error message.
pub(super) struct Posted<T>(pub Call, pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Posted<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        let (mut parts, body) = request.into_parts();
        let mut call = Call::from_request_parts(&mut parts, state).await?;
        let bytes =
            Bytes::from_request(Request::from_parts(parts, body), state).await.map_err(|rejection| {
                match rejection.status() {
                    StatusCode::PAYLOAD_TOO_LARGE => too_large(),
                    _ => Error::bad_request(rejection.body_text()),
                }
            })?;
        let explain =
            |cause: String| Error::bad_request(format!("{cause}. /api/openapi.json describes the body."));
        let Json(mut fields) =
            Json::<serde_json::Map<_, _>>::from_bytes(if bytes.is_empty() { b"{}" } else { &bytes })
                .map_err(|r| explain(r.body_text()))?;
        match fields.remove("pin") {
            Some(Value::String(pin)) if !pin.is_empty() => call.caller.pin = Some(pin),
            None | Some(Value::Null | Value::String(_)) => {}
            Some(_) => return Err(Error::bad_request("`pin` is not a string. Put it in quotes.").into()),
        }
        let typed = serde_path_to_error::deserialize(Value::Object(fields));
        Ok(Self(call, typed.map_err(|error| explain(format!("The body is not valid: {error}")))?))
    }
}
