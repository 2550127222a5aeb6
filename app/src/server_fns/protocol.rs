//! JSON in a POST, as with Leptos's `input = Json`. Here all calls share the code that sends them, which keeps the
//! wasm small.

use futures::FutureExt;
use futures::future::BoxFuture;
use leptos::server_fn::client::Client;
use leptos::server_fn::codec::{Encoding, Json};
use leptos::server_fn::request::ClientReq;
use leptos::server_fn::response::ClientRes;
use leptos::server_fn::server::Server;
use leptos::server_fn::{ContentType, Http, Protocol};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::{ApiError, ApiResult};
use crate::json;

pub(crate) struct JsonCall;

impl<Input, Output, C, S> Protocol<Input, Output, C, S, ApiError> for JsonCall
where
    Http<Json, Json>: Protocol<Input, Output, C, S, ApiError>,
    Input: Serialize,
    Output: DeserializeOwned,
    C: Client<ApiError>,
    S: Server<ApiError>,
{
    const METHOD: http::Method = Json::METHOD;

    fn run_server<F, Fut>(request: S::Request, call: F) -> impl Future<Output = ApiResult<S::Response>> + Send
    where
        F: Fn(Input) -> Fut + Send,
        Fut: Future<Output = ApiResult<Output>> + Send,
    {
        <Http<Json, Json>>::run_server(request, call)
    }

    fn run_client(path: &str, input: Input) -> impl Future<Output = ApiResult<Output>> + Send {
        // A body that cannot be written is sent empty, and the server refuses it.
        let answer = post::<C>(path, serde_json::to_string(&input).unwrap_or_default());
        answer.map(|text| json::parse(&text?).ok_or_else(ApiError::unreadable))
    }
}

fn post<C: Client<ApiError>>(path: &str, body: String) -> BoxFuture<'_, ApiResult<String>> {
    Box::pin(async move {
        let request = C::Request::try_new_post(path, Json::CONTENT_TYPE, Json::CONTENT_TYPE, body)?;
        let response = C::send(request).await?;
        let (is_refusal, text) = (response.status() >= 400, response.try_into_string().await?);
        if is_refusal { Err(json::parse(&text).unwrap_or_else(ApiError::unreadable)) } else { Ok(text) }
    })
}
