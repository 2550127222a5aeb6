//! Establishes who is calling, and refuses requests that another site made a browser send.

use std::sync::Arc;

use api::services::{Caller, Identity};
use api::{Error, ErrorCode};
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{AppendHeaders, Html, IntoResponse, Redirect, Response};
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::Cookie;
use engine::SignIn;
use serde::Deserialize;
use url::{Host, Url};

use crate::routes::{Params, Refusal};

const COOKIE_SECONDS: u32 = 365 * 24 * 60 * 60;
/// How long the page that a signed-out browser asked for is remembered.
const WANTED_PAGE_SECONDS: u32 = 60 * 60;
const SIGNED_OUT_PAGE: &str = include_str!("../../public/signed-out.html");

pub(crate) struct Auth {
    pub sign_in: Arc<SignIn>,
    pub public_url: Option<Url>,
    pub bound_name: Option<String>,
    pub is_loopback: bool,
}

fn header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    Some(header(headers, header::AUTHORIZATION)?.strip_prefix("Bearer ")?.trim())
}

impl Auth {
    fn check(&self, headers: &HeaderMap) -> Result<(), Error> {
        let host = header(headers, header::HOST).unwrap_or_default();
        if !Url::parse(&format!("http://{host}")).is_ok_and(|url| self.is_own_host(&url)) {
            let detail = format!(
                "This server does not answer to `{host}`. To use that name, start it with --public-url."
            );
            return Err(ErrorCode::Forbidden.because(detail));
        }
        let public = self.public_url.as_ref().map(|url| url.origin().ascii_serialization());
        match header(headers, header::ORIGIN) {
            Some(origin) if origin != format!("http://{host}") && Some(origin) != public.as_deref() => {
                let detail = format!(
                    "Requests from `{origin}` are refused. If it is this server, name it with --public-url."
                );
                Err(ErrorCode::Forbidden.because(detail))
            }
            _ => Ok(()),
        }
    }

    /// A foreign name may have been pointed at this machine by DNS rebinding. An address cannot be.
    fn is_own_host(&self, url: &Url) -> bool {
        self.public_url.as_ref().is_some_and(|public| public.host() == url.host())
            || match url.host() {
                Some(Host::Domain(name)) => name == "localhost" || self.bound_name.as_deref() == Some(name),
                Some(Host::Ipv4(address)) => address.is_loopback() || !self.is_loopback,
                Some(Host::Ipv6(address)) => address.is_loopback() || !self.is_loopback,
                None => false,
            }
    }

    async fn caller(&self, headers: &HeaderMap) -> Result<Option<Caller>, Error> {
        if let Some(token) = bearer(headers) {
            return Ok(self.sign_in.caller_with_token(token));
        }
        match CookieJar::from_headers(headers).get(&self.sign_in.cookie_name()) {
            Some(cookie) => self.sign_in.caller_with_cookie(cookie.value()).await,
            None => Ok(None),
        }
    }

    fn wanted_page_name(&self) -> String {
        format!("{}-page", self.sign_in.cookie_name())
    }

    fn wanted_page_cookie(&self, page: &str, seconds: u32) -> String {
        let cookie = Cookie::new(self.wanted_page_name(), page.to_owned());
        format!("{}; Path=/sign-in; HttpOnly; SameSite=Lax; Max-Age={seconds}", cookie.encoded())
    }
}

/// Nothing inline, and nothing from another origin. `scripts` adds what one page needs to start its wasm.
pub(crate) fn content_policy(scripts: &str) -> String {
    // cargo-leptos reloads the page through a socket on another port.
    let reload = if cfg!(cargo_leptos) { " ws:" } else { "" };
    format!(
        "default-src 'none'; script-src 'self'{scripts}; style-src 'self'; img-src 'self'; \
        connect-src 'self'{reload}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
}

pub(crate) async fn require_own_origin(
    State(auth): State<Arc<Auth>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    auth.check(request.headers())?;
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    if let Ok(policy) = HeaderValue::from_str(&content_policy("")) {
        headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(policy);
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    Ok(response)
}

pub(crate) async fn require_caller(
    State(auth): State<Arc<Auth>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if let Some(mut caller) = auth.caller(request.headers()).await? {
        let pin = request.headers().get("x-sdlc-pin").filter(|pin| !pin.is_empty());
        caller.pin = pin.map(|pin| String::from_utf8_lossy(pin.as_bytes()).into_owned());
        request.extensions_mut().insert(caller);
        return Ok(next.run(request).await);
    }
    if header(request.headers(), header::ACCEPT).is_some_and(|accepted| accepted.contains("text/html")) {
        let page =
            request.uri().path_and_query().map(|page| page.as_str()).filter(|page| is_dashboard_page(page));
        let remember =
            page.map(|page| [(header::SET_COOKIE, auth.wanted_page_cookie(page, WANTED_PAGE_SECONDS))]);
        return Ok((remember, signed_out()).into_response());
    }
    let detail = "Not signed in. In a browser, open the link that `sdlc open` prints. In a script, send the `token` \
                  file of the data directory as `Authorization: Bearer TOKEN`.";
    Err(ErrorCode::Unauthorized.because(detail).into())
}

#[derive(Deserialize)]
pub(crate) struct SignInLink {
    #[serde(default)]
    key: String,
    /// The id of the workspace to open.
    workspace: Option<String>,
}

pub(crate) async fn sign_in(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Params(link): Params<SignInLink>,
) -> Result<Response, Refusal> {
    let is_signed_in =
        matches!(auth.caller(&headers).await?, Some(Caller { identity: Identity::Browser { .. }, .. }));
    let id = link.workspace.filter(|id| id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'));
    let wanted = CookieJar::from_headers(&headers)
        .get(&auth.wanted_page_name())
        .map(|cookie| cookie.value().to_owned());
    let forget = AppendHeaders(wanted.as_ref().map(|_| (header::SET_COOKIE, auth.wanted_page_cookie("", 0))));
    let page = wanted.filter(|page| is_dashboard_page(page)).or(id.map(|id| format!("/w/{id}/now")));
    let onward = (forget, Redirect::to(page.as_deref().unwrap_or("/")));
    if is_signed_in {
        return Ok(onward.into_response());
    }
    let Some(session) = auth.sign_in.start_session(&link.key).await? else { return Ok(signed_out()) };
    let is_https = auth.public_url.as_ref().is_some_and(|url| url.scheme() == "https");
    let (name, secure) = (auth.sign_in.cookie_name(), if is_https { "; Secure" } else { "" });
    let cookie =
        format!("{name}={session}; Path=/; HttpOnly; SameSite=Lax; Max-Age={COOKIE_SECONDS}{secure}");
    Ok((AppendHeaders([(header::SET_COOKIE, cookie)]), onward).into_response())
}

fn signed_out() -> Response {
    (StatusCode::UNAUTHORIZED, Html(SIGNED_OUT_PAGE)).into_response()
}

/// Any port of this host can set the cookie that names a page, so it must not lead elsewhere.
fn is_dashboard_page(page: &str) -> bool {
    page.starts_with("/w/") && page.bytes().all(|byte| byte.is_ascii_graphic())
}
