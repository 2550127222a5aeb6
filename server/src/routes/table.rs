//! Every JSON route. One registration gives both the route and its entry in the OpenAPI document.

use api::Error;
use axum::extract::DefaultBodyLimit;
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::extract::Refusal;
use super::{files, planner, remotes, reviews, settings, tasks, upkeep, watch, workspaces};

/// Enough for the largest plan once it is escaped as a JSON string.
pub(crate) const LARGEST_IMPORT: usize = 2 * plans::MAX_BYTES;
/// Enough for the largest attachment in base64, and for saying by name that a somewhat larger one is too large.
pub(crate) const LARGEST_UPLOAD: usize = 2 * api::MAX_FILE_BYTES;

#[derive(OpenApi)]
#[openapi(
    info(title = "SDLC Flow", description = "Every JSON answer also has `ok`: true, or false for an error. A change to a protected \
                       workspace needs the PIN, as `pin` in the body or as the header X-SDLC-PIN."),
    paths(health),
    components(schemas(Error, api::Event, api::Filter, api::ExportFormat)),
    security(("token" = []))
)]
struct Document;

pub(crate) fn router() -> Router {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(files::attach))
        .layer(DefaultBodyLimit::max(LARGEST_UPLOAD))
        .routes(routes!(tasks::import))
        .layer(DefaultBodyLimit::max(LARGEST_IMPORT))
        .routes(routes!(tasks::status))
        .routes(routes!(tasks::flow))
        .routes(routes!(tasks::report))
        .routes(routes!(tasks::board))
        .routes(routes!(tasks::task))
        .routes(routes!(tasks::log))
        .routes(routes!(tasks::run))
        .routes(routes!(tasks::action))
        .routes(routes!(tasks::export))
        .routes(routes!(tasks::download))
        .routes(routes!(tasks::preview))
        .routes(routes!(files::attachment))
        .routes(routes!(files::screenshot))
        .routes(routes!(files::image))
        .routes(routes!(upkeep::doctor))
        .routes(routes!(upkeep::base_check))
        .routes(routes!(workspaces::starting_point))
        .routes(routes!(upkeep::storage))
        .routes(routes!(upkeep::gc))
        .routes(routes!(upkeep::backup))
        .routes(routes!(remotes::repositories))
        .routes(routes!(remotes::branches))
        .routes(routes!(remotes::all_repositories))
        .routes(routes!(remotes::branches_on))
        .routes(routes!(reviews::diff))
        .routes(routes!(reviews::compare))
        .routes(routes!(reviews::review))
        .routes(routes!(reviews::approve))
        .routes(routes!(reviews::edit_line))
        .routes(routes!(settings::config, settings::save_config))
        .routes(routes!(settings::host, settings::use_host))
        .routes(routes!(settings::try_notifications))
        .routes(routes!(settings::set_pin))
        .routes(routes!(watch::metrics))
        .routes(routes!(watch::events))
        .routes(routes!(workspaces::list, workspaces::add, workspaces::remove))
        .routes(routes!(workspaces::protect))
        .routes(routes!(workspaces::verify))
        .routes(routes!(planner::submit_spec))
        .routes(routes!(planner::open))
        .routes(routes!(planner::conversation))
        .routes(routes!(planner::message))
        .routes(routes!(planner::submit))
        .split_for_parts();
    describe_shared_parts(&mut document);
    // As text it takes a small part of the memory, and is not copied along with the route.
    let text = axum::body::Bytes::from(document.to_json().expect("the document is plain data"));
    router.route("/api/openapi.json", get(async move || ([(header::CONTENT_TYPE, "application/json")], text)))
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
