//! Serves an app that is being previewed on a port of its own, and keeps the dashboard's cookie from it.
//!
//! The app is code that nobody has reviewed. Browsers send a cookie to every port of its host, so they open previews
//! under another host name. This is the second line, for a browser that is signed in under that name too.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::Result;
use axum::body::Body;
use axum::extract::Request;
use axum::handler::HandlerWithoutStateExt;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use engine::{COOKIE_PREFIX, PreviewProxy};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

/// Keeps a page from calling another port of its host, to which the browser would send the cookie.
const OWN_PORT_ONLY: &str =
    "default-src 'self' https: data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self' https:";

pub(crate) struct LoopbackProxy;

impl PreviewProxy for LoopbackProxy {
    fn start(&self, app_port: u16, on_request: Arc<Notify>, stop: CancellationToken) -> Result<u16> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let (port, listener) = (listener.local_addr()?.port(), TcpListener::from_std(listener)?);
        let answer = async move |request: Request| {
            if !is_for_loopback(request.headers()) {
                return (StatusCode::FORBIDDEN, "A preview answers only to localhost and 127.0.0.1.")
                    .into_response();
            }
            on_request.notify_one();
            let no_answer =
                |error| (StatusCode::BAD_GATEWAY, format!("The app does not answer: {error}. Read its log."));
            forward(request, app_port).await.map_err(no_answer).into_response()
        };
        let serving =
            axum::serve(listener, answer.into_make_service()).with_graceful_shutdown(stop.cancelled_owned());
        tokio::spawn(serving.into_future());
        Ok(port)
    }
}

/// Another name may have been pointed at this machine by DNS rebinding.
fn is_for_loopback(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()?.split(':').next());
    matches!(host, Some("localhost" | "127.0.0.1"))
}

async fn forward(mut request: Request, app_port: u16) -> Result<Response> {
    let is_ours = |part: &str| part.starts_with(COOKIE_PREFIX);
    let is_signed_in = remove_parts(request.headers_mut(), header::COOKIE, is_ours);
    let browser = hyper::upgrade::on(&mut request);
    let stream = TokioIo::new(TcpStream::connect(("localhost", app_port)).await?);
    let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
    tokio::spawn(connection.with_upgrades());
    let mut response = sender.send_request(request).await?;
    // A development server reloads its page through a WebSocket.
    if response.status() == StatusCode::SWITCHING_PROTOCOLS {
        let app = hyper::upgrade::on(&mut response);
        tokio::spawn(async {
            let (browser, app) = tokio::try_join!(browser, app).ok()?;
            tokio::io::copy_bidirectional(&mut TokioIo::new(browser), &mut TokioIo::new(app)).await.ok()
        });
    }
    let headers = response.headers_mut();
    // Review shows the app in a frame.
    headers.remove(header::X_FRAME_OPTIONS);
    remove_parts(headers, header::CONTENT_SECURITY_POLICY, |directive| {
        directive.starts_with("frame-ancestors")
    });
    let for_frame = Vec::from_iter(headers.get_all(header::SET_COOKIE).iter().filter_map(cookie_for_frame));
    for_frame.into_iter().for_each(|cookie| _ = headers.append(header::SET_COOKIE, cookie));
    if is_signed_in {
        headers.append(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(OWN_PORT_ONLY));
    }
    Ok(response.map(Body::new))
}

/// The frame is another site than the dashboard, so browsers accept only partitioned cookies in it. The app's own
/// header stays too, for a tab of its own in a browser that takes no `Secure` cookie from loopback.
fn cookie_for_frame(cookie: &HeaderValue) -> Option<HeaderValue> {
    // Of two attributes with one name, the last counts.
    HeaderValue::from_bytes(&[cookie.as_bytes(), b"; SameSite=None; Secure; Partitioned"].concat()).ok()
}

/// For a header whose parts are separated by semicolons. Returns whether any was removed.
fn remove_parts(headers: &mut HeaderMap, name: HeaderName, is_unwanted: impl Fn(&str) -> bool) -> bool {
    let values = Vec::from_iter(
        headers.get_all(&name).iter().map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned()),
    );
    headers.remove(&name);
    let mut has_removed = false;
    for value in values {
        let (removed, kept): (Vec<_>, _) =
            value.split(';').map(str::trim).partition(|part| is_unwanted(part));
        has_removed |= !removed.is_empty();
        headers.extend(
            HeaderValue::from_str(&kept.join("; "))
                .ok()
                .filter(|it| !it.is_empty())
                .map(|it| (name.clone(), it)),
        );
    }
    has_removed
}
