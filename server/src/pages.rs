//! The server-rendered dashboard and its server functions.

use std::net::SocketAddr;

use api::services::{Caller, Services};
use axum::Router;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use leptos_axum::{LeptosRoutes, ResponseOptions, generate_route_list};

use crate::routes::Refusal;
use crate::{assets, auth, body_limit};

pub(crate) fn router(services: Services, address: SocketAddr) -> Router {
    let options = LeptosOptions::builder().output_name(assets::BUNDLE).site_addr(address).build();
    let context = move || {
        provide_context(services.clone());
        if let Some((response, nonce)) = use_context::<ResponseOptions>().zip(leptos::nonce::use_nonce())
            && let Ok(policy) = HeaderValue::from_str(&page_policy(&nonce))
        {
            response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
        }
        if let Some(caller) =
            use_context::<Parts>().and_then(|request| request.extensions.get::<Caller>().cloned())
        {
            provide_context(caller);
        }
    };
    let shell = {
        let options = options.clone();
        move || app::shell(options.clone())
    };
    Router::new()
        .leptos_routes_with_context(&options, generate_route_list(app::App), context, shell)
        .with_state(options)
        .layer(from_fn(restore_status))
        .layer(from_fn(body_limit::bound_body))
}

/// A page may start its wasm, and frame a preview. A frame on the page's own host would be sent its cookie.
fn page_policy(nonce: &str) -> String {
    let host = use_context::<Parts>()
        .and_then(|request| Some(request.headers.get(header::HOST)?.to_str().ok()?.to_owned()));
    let previews =
        api::preview_host(host.as_deref().and_then(|host| host.split(':').next()).unwrap_or_default());
    format!(
        "{}; frame-src http://{previews}:*",
        auth::content_policy(&format!(" 'nonce-{nonce}' 'wasm-unsafe-eval'"))
    )
}

/// Leptos answers every refusal of a server function with 500.
async fn restore_status(request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    if response.status() != StatusCode::INTERNAL_SERVER_ERROR {
        return response;
    }
    let (parts, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.unwrap_or_default();
    match serde_json::from_slice::<api::Error>(&bytes) {
        Ok(error) => Refusal::from(error).into_response(),
        Err(_) => (parts, bytes).into_response(),
    }
}
