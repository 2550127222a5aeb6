//! A forge's REST API: conditional requests, paging, and its rate limits.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use base64::prelude::*;
use domain::forge::Credential;
use parking_lot::Mutex;
use reqwest::header::{self, HeaderMap};
use reqwest::{Client, Method, RequestBuilder};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use url::{Url, form_urlencoded};

use crate::error::{ForgeError, Result};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_PAGES: usize = 30;
const MAX_CACHED: usize = 200;

#[derive(Clone)]
struct Page {
    etag: Option<String>,
    body: String,
    next: Option<String>,
}

pub(crate) struct Rest {
    name: &'static str,
    /// It obeys the proxy variables.
    http: Client,
    api: Url,
    token: String,
    /// Where its repositories are, as opposed to its API.
    pub web: Url,
    pages: Mutex<HashMap<String, Page>>,
    limited_until: AtomicI64,
}

/// A route with its parameters escaped, asking for the largest page. Gitea calls that `limit`.
pub(crate) fn listing(path: &str, query: &[(&str, &str)]) -> String {
    let mut pairs = form_urlencoded::Serializer::new(String::new());
    format!(
        "{path}?{}",
        pairs.extend_pairs(query).extend_pairs([("per_page", "100"), ("limit", "100")]).finish()
    )
}

/// Text as one part of a route's path.
pub(crate) fn escaped(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

impl Rest {
    pub fn new(name: &'static str, token: String, web: Url, api: Url) -> anyhow::Result<Self> {
        let http = Client::builder().user_agent("sdlc").timeout(REQUEST_TIMEOUT).build()?;
        Ok(Self { name, http, api, token, web, pages: Mutex::default(), limited_until: AtomicI64::new(0) })
    }

    /// `user` is the name under which this forge takes a token as a password.
    pub fn credential(&self, user: &str) -> Credential {
        let secret = BASE64_STANDARD.encode(format!("{user}:{}", self.token));
        Credential { url_prefix: self.web.to_string(), header: format!("Authorization: Basic {secret}") }
    }

    /// A log, which is not cached.
    pub async fn text(&self, route: &str) -> Result<String> {
        Ok(self.exchange(self.request(Method::GET, route)).await?.2.replace(&self.token, "[hidden]"))
    }

    /// For a change whose answer is not needed.
    pub async fn change(&self, method: Method, route: &str, body: Value) -> Result<()> {
        self.send::<IgnoredAny>(method, route, body).await.map(drop)
    }

    pub async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        self.read(&self.page(route).await?.body)
    }

    /// Follows the `Link` header for up to 3,000 items.
    pub async fn all<T: DeserializeOwned>(&self, route: &str) -> Result<Vec<T>> {
        self.all_of(route, |page: Vec<T>| (page, true)).await
    }

    /// Like [`Self::all`]. `items_of` also says whether further pages are wanted.
    pub async fn all_of<P: DeserializeOwned, T>(
        &self,
        route: &str,
        items_of: impl Fn(P) -> (Vec<T>, bool),
    ) -> Result<Vec<T>> {
        let (mut items, mut next) = (Vec::new(), Some(route.to_owned()));
        for _ in 0..MAX_PAGES {
            let Some(route) = next else { break };
            let page = self.page(&route).await?;
            let (more, goes_on) = items_of(self.read(&page.body)?);
            items.extend(more);
            next = page.next.filter(|_| goes_on);
        }
        Ok(items)
    }

    pub async fn send<T: DeserializeOwned>(&self, method: Method, route: &str, body: Value) -> Result<T> {
        let request = self.request(method, route);
        let (_, _, text) = self.exchange(if body.is_null() { request } else { request.json(&body) }).await?;
        self.read(if text.is_empty() { "null" } else { &text })
    }

    /// An answer of 304 does not count against the rate limit.
    async fn page(&self, route: &str) -> Result<Page> {
        let known = self.pages.lock().get(route).cloned();
        let mut request = self.request(Method::GET, route);
        if let Some(etag) = known.as_ref().and_then(|page| page.etag.as_ref()) {
            request = request.header(header::IF_NONE_MATCH, etag);
        }
        let (status, headers, body) = self.exchange(request).await?;
        if let Some(page) = known.filter(|_| status == 304) {
            return Ok(Page { next: next_page(&headers).or(page.next), ..page });
        }
        let page = Page { etag: value(&headers, "etag").map(str::to_owned), body, next: next_page(&headers) };
        let mut pages = self.pages.lock();
        if pages.len() >= MAX_CACHED {
            pages.clear();
        }
        pages.insert(route.to_owned(), page.clone());
        Ok(page)
    }

    /// A route from a `Link` header already starts with the API's own path, such as `/api/v3`.
    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let (origin, prefix) =
            (&self.api[..url::Position::BeforePath], self.api.path().trim_end_matches('/'));
        let route = route.strip_prefix(prefix).unwrap_or(route);
        let request = self.http.request(method, format!("{origin}{prefix}{route}")).bearer_auth(&self.token);
        request.header(header::ACCEPT, "application/json")
    }

    async fn exchange(&self, request: RequestBuilder) -> Result<(u16, HeaderMap, String)> {
        let limited = |until: i64| {
            ForgeError::Unavailable(format!(
                "{}'s rate limit holds for {} s",
                self.name,
                (until - now()) / 1000 + 1
            ))
        };
        let until = self.limited_until.load(Ordering::Relaxed);
        if until > now() {
            return Err(limited(until));
        }
        let call = async {
            let response = request.send().await?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            reqwest::Result::Ok((status, headers, response.text().await?))
        };
        let Ok((status, headers, text)) = call.await else {
            return Err(ForgeError::Unavailable(format!("{} at {} does not answer", self.name, self.web)));
        };
        if status < 300 || status == 304 {
            return Ok((status, headers, text));
        }
        if status < 400 {
            let message = "The repository has moved. Point the remote `origin` at its new name".to_owned();
            return Err(self.refusal(status, &message));
        }
        let message = explanation(&text).replace(&self.token, "[hidden]");
        if let Some(until) = end_of_limit(status, &headers, &message) {
            self.limited_until.store(until, Ordering::Relaxed);
            return Err(limited(until));
        }
        Err(self.refusal(status, &message))
    }

    fn refusal(&self, status: u16, message: &str) -> ForgeError {
        let said = format!("{} answered {status}: {message}", self.name);
        match status {
            404 | 410 => ForgeError::Gone(said),
            409 | 422 => ForgeError::Invalid(said),
            500.. => ForgeError::Failed(said),
            _ => ForgeError::Refused(said),
        }
    }

    fn read<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        serde_json::from_str(text).map_err(|error| {
            ForgeError::Unavailable(format!("{}'s answer cannot be read ({error})", self.name))
        })
    }
}

/// In milliseconds since 1970.
fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

fn value<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Only the path and query are kept, so that the token follows no link to another host.
fn next_page(headers: &HeaderMap) -> Option<String> {
    let link = value(headers, "link")?.split(',').find(|link| link.contains(r#"rel="next""#))?;
    let url = Url::parse(link.split(['<', '>']).nth(1)?).ok()?;
    Some(url[url::Position::BeforePath..].to_owned())
}

fn explanation(body: &str) -> String {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    let details = body["errors"].as_array().into_iter().flatten().map(|error| &error["message"]);
    let parts = [&body["message"], &body["error"]].into_iter().chain(details).map(api::text::of_json);
    let words = Vec::from_iter(parts.filter(|part| !part.is_empty()));
    api::text::cut(words.join(": ").trim_end_matches('.'), 500)
}

/// In the order that GitHub prescribes, of which the others send only the first: `retry-after`, then the reset of a spent limit, then a minute.
fn end_of_limit(status: u16, headers: &HeaderMap, message: &str) -> Option<i64> {
    let number = |name| value(headers, name)?.parse::<i64>().ok();
    let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
    let stated =
        number("retry-after").map(|seconds| now() + seconds * 1000).or(reset.map(|time| time * 1000));
    let unstated = (status == 429 || message.contains("rate limit")).then(|| now() + 60_000);
    stated.or(unstated).filter(|_| matches!(status, 403 | 429))
}
