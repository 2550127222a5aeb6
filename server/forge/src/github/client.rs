//! GitHub's REST API: conditional requests, paging, and its rate limits.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use anyhow::Context;
use parking_lot::Mutex;
use reqwest::header::{self, HeaderMap};
use reqwest::{Client, Method, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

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

pub(crate) struct GitHub {
    /// It obeys the proxy variables.
    http: Client,
    api: Url,
    pub(super) token: String,
    /// Where its repositories are, as opposed to its API.
    pub(super) web: Url,
    pub(super) poll: Duration,
    pages: Mutex<HashMap<String, Page>>,
    limited_until: AtomicI64,
}

impl GitHub {
    pub fn from_environment() -> anyhow::Result<Option<Self>> {
        let variable =
            |name| std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let Some(token) = variable("GITHUB_TOKEN") else { return Ok(None) };
        let api = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".to_owned());
        let api = Url::parse(&api)
            .ok()
            .filter(|url| url.has_host())
            .context("GITHUB_API_URL is not a URL. Give one such as https://github.example.com/api/v3")?;
        let mut web = api.clone();
        let host = web.host_str().unwrap_or_default().trim_start_matches("api.").to_owned();
        web.set_host(Some(&host))?;
        web.set_path("/");
        let seconds =
            variable("GITHUB_POLL_SECONDS").map_or(Some(60), |text| text.parse().ok().filter(|&it| it > 0));
        let poll = Duration::from_secs(seconds.context("GITHUB_POLL_SECONDS must be a whole number from 1")?);
        anyhow::ensure!(
            token.chars().all(|c| c.is_ascii_graphic()),
            "GITHUB_TOKEN holds a space or an odd character"
        );
        let http = Client::builder().user_agent("sdlc").timeout(REQUEST_TIMEOUT).build()?;
        Ok(Some(Self {
            http,
            api,
            token,
            web,
            poll,
            pages: Mutex::default(),
            limited_until: AtomicI64::new(0),
        }))
    }

    pub async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        read(&self.page(route).await?.body)
    }

    /// Follows the `Link` header for up to 3,000 items.
    pub async fn all<T: DeserializeOwned>(&self, route: &str) -> Result<Vec<T>> {
        let (mut items, mut next) = (Vec::new(), Some(route.to_owned()));
        for _ in 0..MAX_PAGES {
            let Some(route) = next else { break };
            let page = self.page(&route).await?;
            items.extend(read::<Vec<T>>(&page.body)?);
            next = page.next;
        }
        Ok(items)
    }

    pub async fn send<T: DeserializeOwned>(&self, method: Method, route: &str, body: Value) -> Result<T> {
        let request = self.request(method, route);
        let (_, _, text) = self.exchange(if body.is_null() { request } else { request.json(&body) }).await?;
        read(if text.is_empty() { "null" } else { &text })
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
        request.header(header::ACCEPT, "application/vnd.github+json")
    }

    async fn exchange(&self, request: RequestBuilder) -> Result<(u16, HeaderMap, String)> {
        let limited = |until: i64| {
            ForgeError::Unavailable(format!("GitHub's rate limit holds for {} s", (until - now()) / 1000 + 1))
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
            return Err(ForgeError::Unavailable(format!("GitHub at {} does not answer", self.web)));
        };
        if status < 300 || status == 304 {
            return Ok((status, headers, text));
        }
        if status < 400 {
            let message = "The repository has moved. Point the remote `origin` at its new name".to_owned();
            return Err(refusal(status, &message));
        }
        let message = explanation(&text).replace(&self.token, "[hidden]");
        if let Some(until) = end_of_limit(status, &headers, &message) {
            self.limited_until.store(until, Ordering::Relaxed);
            return Err(limited(until));
        }
        Err(refusal(status, &message))
    }
}

fn refusal(status: u16, message: &str) -> ForgeError {
    let said = format!("GitHub answered {status}: {message}");
    match status {
        404 | 410 => ForgeError::Gone(said),
        422 => ForgeError::Invalid(said),
        500.. => ForgeError::Failed(said),
        _ => ForgeError::Refused(said),
    }
}

/// In milliseconds since 1970.
fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|error| ForgeError::Unavailable(format!("GitHub's answer cannot be read ({error})")))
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
    let details =
        body["errors"].as_array().into_iter().flatten().filter_map(|error| error["message"].as_str());
    let words: Vec<_> = body["message"].as_str().into_iter().chain(details).collect();
    api::text::cut(words.join(": ").trim_end_matches('.'), 500)
}

/// In the order that GitHub prescribes: `retry-after`, then the reset of a spent limit, then a minute.
fn end_of_limit(status: u16, headers: &HeaderMap, message: &str) -> Option<i64> {
    let number = |name| value(headers, name)?.parse::<i64>().ok();
    let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
    let stated =
        number("retry-after").map(|seconds| now() + seconds * 1000).or(reset.map(|time| time * 1000));
    let unstated = (status == 429 || message.contains("rate limit")).then(|| now() + 60_000);
    stated.or(unstated).filter(|_| matches!(status, 403 | 429))
}
