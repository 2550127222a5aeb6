//! The files that are embedded in the binary.

use axum::Router;
use axum::http::{HeaderMap, Uri, header};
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
    include_str!("../../style/import.css"),
    include_str!("../../style/settings.css"),
);

/// `sdlc-HASH/sdlc`, with a hash of every file here. A URL that holds it never changes its content.
pub(crate) const BUNDLE: &str = env!("SDLC_BUNDLE");

/// A file's compressed forms, the smallest first. An empty one was not built.
type Packed = &'static [(&'static str, &'static [u8])];

/// What the signed-out page needs.
pub(crate) fn public() -> Router {
    Router::new()
        .route("/sdlc.css", embedded("text/css; charset=utf-8", STYLESHEET.as_bytes(), &[]))
        .route("/theme.js", embedded("text/javascript", include_bytes!("../../public/theme.js"), &[]))
        .route("/icon.svg", embedded("image/svg+xml", include_bytes!("../../public/icon.svg"), &[]))
}

#[cfg(not(cargo_leptos))]
pub(crate) fn dashboard() -> Router {
    const FILES: &[(&str, &[u8], Packed)] = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));
    FILES.iter().fold(Router::new(), |router, &(name, plain, packed)| {
        let content_type = if name.ends_with(".js") { "text/javascript" } else { "application/wasm" };
        router.route(&format!("/pkg/{}/{name}", folder()), embedded(content_type, plain, packed))
    })
}

#[cfg(cargo_leptos)]
pub(crate) fn dashboard() -> Router {
    let site = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/site");
    let options = leptos::config::LeptosOptions::builder().output_name("sdlc").site_root(site).build();
    Router::new().route_service("/pkg/{*file}", leptos_axum::site_pkg_dir_service(&options))
}

fn folder() -> &'static str {
    BUNDLE.trim_end_matches("/sdlc")
}

fn embedded(content_type: &'static str, plain: &'static [u8], packed: Packed) -> MethodRouter {
    get(async move |uri: Uri, request: HeaderMap| {
        let is_fixed = uri.to_string().contains(folder()) && !cfg!(cargo_leptos);
        let caching = if is_fixed { "private, max-age=31536000, immutable" } else { "no-cache" };
        let headers = [
            (header::CONTENT_TYPE, content_type),
            (header::CACHE_CONTROL, caching),
            (header::VARY, "accept-encoding"),
        ];
        let accepted =
            request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let is_accepted = |name: &str| accepted.split(',').any(|offer| offer.trim() == name);
        match packed.iter().find(|(name, bytes)| !bytes.is_empty() && is_accepted(name)) {
            Some(&(name, bytes)) => (headers, [(header::CONTENT_ENCODING, name)], bytes).into_response(),
            None => (headers, plain).into_response(),
        }
    })
}
