//! Every JSON route. One registration gives both the route and its entry in the OpenAPI document.

use std::sync::LazyLock;

use api::Error;
use axum::extract::DefaultBodyLimit;
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::IntoResponse;
use axum::routing::{MethodFilter, get, on};
use axum::{Json, Router};
use serde_json::json;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{OpenApi, Path};
use utoipa_axum::PathItemExt;

use super::extract::Refusal;
use super::{files, planner, remotes, reviews, settings, tasks, upkeep, watch, workspaces};

/// Enough for the largest plan once it is escaped as a JSON string.
pub(crate) const LARGEST_IMPORT: usize = 2 * plans::MAX_BYTES;
/// Enough for the largest attachment in base64, and for saying by name that a somewhat larger one is too large.
pub(crate) const LARGEST_UPLOAD: usize = 2 * api::MAX_FILE_BYTES;

/// Defines `Document` and `handlers`. A limit on the body's size goes in brackets.
macro_rules! routes {
    ($($module:ident::$handler:ident $([$limit:expr])?,)*) => {
        #[derive(OpenApi)]
        #[openapi(
            info(title = "SDLC Flow", description = "Every JSON answer also has `ok`: true, or false for an error. \
                A change to a protected workspace needs the PIN, as `pin` in the body or as the header X-SDLC-PIN."),
            paths(health, $($module::$handler),*),
            components(schemas(Error, api::Event, api::Filter, api::ExportFormat)),
            security(("token" = []))
        )]
        struct Document;

        fn handlers() -> Router {
            Router::new()$(.route(&<description!($module, $handler)>::path(), {
                let handler = on(method::<description!($module, $handler)>(), $module::$handler);
                handler$(.layer(DefaultBodyLimit::max($limit)))?
            }))*
        }
    };
}

/// The type that `#[utoipa::path]` defines beside a handler.
macro_rules! description {
    ($module:ident, $handler:ident) => {
        pastey::paste!($module::[<__path_ $handler>])
    };
}

routes! {
    files::attach [LARGEST_UPLOAD],
    tasks::import [LARGEST_IMPORT],
    tasks::status,
    tasks::flow,
    tasks::report,
    tasks::board,
    tasks::task,
    tasks::log,
    tasks::run,
    tasks::action,
    tasks::export,
    tasks::download,
    tasks::preview,
    files::attachment,
    files::screenshot,
    files::image,
    upkeep::doctor,
    upkeep::base_check,
    workspaces::starting_point,
    upkeep::storage,
    upkeep::gc,
    upkeep::backup,
    remotes::repositories,
    remotes::branches,
    remotes::all_repositories,
    remotes::branches_on,
    reviews::diff,
    reviews::compare,
    reviews::review,
    reviews::approve,
    reviews::edit_line,
    settings::config,
    settings::save_config,
    settings::host,
    settings::use_host,
    settings::try_notifications,
    settings::set_pin,
    watch::metrics,
    watch::events,
    workspaces::list,
    workspaces::add,
    workspaces::remove,
    workspaces::protect,
    workspaces::verify,
    planner::submit_spec,
    planner::open,
    planner::conversation,
    planner::message,
    planner::submit,
}

fn method<P: Path>() -> MethodFilter {
    P::methods()[0].to_method_filter()
}

/// Built when it is first asked for, since that takes several megabytes which most servers never need.
static DOCUMENT: LazyLock<String> = LazyLock::new(|| {
    let mut document = Document::openapi();
    describe_shared_parts(&mut document);
    document.to_json().expect("the document is plain data")
});

pub(crate) fn router() -> Router {
    let document = async || ([(header::CONTENT_TYPE, "application/json")], DOCUMENT.as_str());
    handlers().route("/api/openapi.json", get(document))
}

fn describe_shared_parts(document: &mut utoipa::openapi::OpenApi) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let error = ResponseBuilder::new().description("The cause, and the next step");
    let error = error.content("application/json", Content::new(Some(Ref::from_schema_name("Error")))).build();
    for operation in document
        .paths
        .paths
        .values_mut()
        .flat_map(|path| path.get.iter_mut().chain(&mut path.post).chain(&mut path.delete))
    {
        // These would be the names of the Rust modules.
        operation.tags = None;
        operation.responses.responses.insert("default".to_owned(), error.clone().into());
    }
}

/// Whether the server is up
#[utoipa::path(get, path = "/health", security(()), responses((status = OK, description = "It is")))]
pub(crate) async fn health() -> impl IntoResponse {
    Json(json!({"ok": true, "version": env!("CARGO_PKG_VERSION")}))
}

pub(crate) async fn not_found(uri: Uri) -> Refusal {
    Error::not_found(format!(
        "Nothing is at {}. The dashboard is at /, and /api/openapi.json lists the routes.",
        uri.path()
    ))
    .into()
}

pub(crate) async fn wrong_method(method: Method, uri: Uri) -> impl IntoResponse {
    let error = Error::bad_request(format!(
        "{} does not take {method}. /api/openapi.json lists the routes.",
        uri.path()
    ));
    (StatusCode::METHOD_NOT_ALLOWED, Refusal::from(error))
}
