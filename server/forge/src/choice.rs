//! The forges that the server's variables give a token for, and which of them hosts a repository.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use domain::forge::Remote;
use url::Url;

use crate::gitea::Gitea;
use crate::github::GitHub;
use crate::gitlab::GitLab;
use crate::interface::Forge;
use crate::rest::Rest;

#[derive(Clone, Default)]
pub struct Forges {
    pub all: Vec<Arc<dyn Forge>>,
    pub poll_interval: Duration,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

fn token(name: &str) -> Result<Option<String>> {
    let token = variable(name);
    anyhow::ensure!(
        token.iter().all(|it| it.chars().all(|c| c.is_ascii_graphic())),
        "{name} holds a space or an odd character"
    );
    Ok(token)
}

fn url(name: &str, default: &str, example: &str) -> Result<Url> {
    let url = Url::parse(&variable(name).unwrap_or_else(|| default.to_owned())).ok().filter(Url::has_host);
    url.with_context(|| format!("{name} is not a URL. Give one such as {example}"))
}

/// For a forge whose API lies under its site. People give the address of either.
fn under_site(name: &'static str, token: String, given: &Url, api: &str) -> Result<Rest> {
    let site = given.as_str().trim_end_matches('/').trim_end_matches(api);
    Rest::new(name, token, format!("{site}/").parse()?, format!("{site}{api}").parse()?)
}

impl Forges {
    pub fn from_environment() -> Result<Self> {
        let mut all = Vec::<Arc<dyn Forge>>::new();
        if let Some(token) = token("GITHUB_TOKEN")? {
            let api = url("GITHUB_API_URL", "https://api.github.com", "https://github.example.com/api/v3")?;
            let mut web = api.join("/")?;
            web.set_host(api.host_str().map(|host| host.trim_start_matches("api.")))?;
            all.push(Arc::new(GitHub(Rest::new(GitHub::NAME, token, web, api)?)));
        }
        if let Some(token) = token("GITLAB_TOKEN")? {
            let site = url("GITLAB_URL", "https://gitlab.com", "https://gitlab.example.com")?;
            all.push(Arc::new(GitLab(under_site(GitLab::NAME, token, &site, "/api/v4")?)));
        }
        if let Some(token) = token("GITEA_TOKEN")? {
            let site = url("GITEA_URL", "https://gitea.com", "https://codeberg.org")?;
            all.push(Arc::new(Gitea(under_site(Gitea::NAME, token, &site, "/api/v1")?)));
        }
        let mut intervals = Vec::new();
        for name in ["GITHUB_POLL_SECONDS", "GITLAB_POLL_SECONDS", "GITEA_POLL_SECONDS"] {
            let Some(text) = variable(name).filter(|_| !all.is_empty()) else { continue };
            let seconds = text.parse::<u64>().ok().filter(|&seconds| seconds > 0);
            intervals.push(seconds.with_context(|| format!("{name} must be a whole number from 1"))?);
        }
        Ok(Self { all, poll_interval: Duration::from_secs(intervals.into_iter().min().unwrap_or(60)) })
    }

    /// Two forges may share a host, so one on the remote's port goes first.
    pub fn hosting(&self, remote: &Remote) -> Option<Arc<dyn Forge>> {
        // GitHub and GitLab also take SSH on port 443, under these names.
        let hosts = [&*remote.host, remote.host.trim_start_matches("altssh.").trim_start_matches("ssh.")];
        let on_host =
            self.all.iter().filter(|forge| forge.site().host_str().is_some_and(|host| hosts.contains(&host)));
        on_host.min_by_key(|forge| forge.site().port() != remote.port).cloned()
    }
}
