//! The files that are embedded in the binary.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get};

const STYLESHEET: &str = concat!(
    include_str!("../../style/tokens.css"),
    include_str!("../../style/base.css"),
    include_str!("../../style/widgets.css"),
    include_str!("../../style/frame.css"),
    include_str!("../../style/now.css"),
    include_str!("../../style/flow.css"),
    include_str!("../../style/tasks.css"),
    include_str!("../../style/review.css"),
    include_str!("../../style/planner.css"),
    include_str!("../../style/settings.css"),
);

/// What the signed-out page needs.
pub(crate) fn public() -> Router {
    Router::new()
        .route("/sdlc.css", embedded("text/css; charset=utf-8", STYLESHEET.as_bytes()))
        .route("/theme.js", embedded("text/javascript", include_bytes!("../../public/theme.js")))
        .route("/icon.svg", embedded("image/svg+xml", include_bytes!("../../public/icon.svg")))
}

#[cfg(not(cargo_leptos))]
pub(crate) fn dashboard() -> Router {
    Router::new()
        .route(
            "/pkg/sdlc.js",
            embedded("text/javascript", include_bytes!(concat!(env!("OUT_DIR"), "/sdlc.js"))),
        )
        .route(
            "/pkg/sdlc_bg.wasm",
            embedded("application/wasm", include_bytes!(concat!(env!("OUT_DIR"), "/sdlc_bg.wasm"))),
        )
}

#[cfg(cargo_leptos)]
pub(crate) fn dashboard() -> Router {
    let site = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/site");
    let options = leptos::config::LeptosOptions::builder().output_name("sdlc").site_root(site).build();
    Router::new().route_service("/pkg/{*file}", leptos_axum::site_pkg_dir_service(&options))
}

fn embedded(content_type: &'static str, bytes: &'static [u8]) -> MethodRouter {
    let tag = concat!("\"", env!("SDLC_BUILD"), "\"");
    get(async move |request: HeaderMap| {
        let is_cached = request.get(header::IF_NONE_MATCH).is_some_and(|cached| cached == tag);
        let headers =
            [(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "no-cache"), (header::ETAG, tag)];
        if is_cached {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else {
            (headers, bytes).into_response()
        }
    })
}
