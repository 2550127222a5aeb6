//! Cloning, fetching and pushing. A credential reaches git through its environment, never in a file or a URL.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use api::CommitId;
use domain::forge::{Credential, Remote};

use crate::command::Git;
use crate::{Repo, refs};

const SSH_TIMEOUT: Duration = Duration::from_secs(5);

/// What git and Git LFS say when the same command may well work later.
const SIGNS_OF_AN_OUTAGE: [&str; 12] = [
    "returned error: 5",
    "returned error: 429",
    "HTTP 5",
    "Server error",
    "Could not resolve",
    "Failed to connect",
    "Connection reset",
    "Empty reply",
    "too slow",
    "dial tcp",
    // Someone else has pushed first.
    "(fetch first)",
    "(non-fast-forward)",
];

/// A fetch or a push that is worth trying again later.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TryLater(String);

/// A repository on a forge.
pub struct Hosted {
    pub url: String,
    pub credential: Credential,
}

async fn over_network(git: Git) -> Result<String> {
    git.text().await.map_err(|error| match error.to_string() {
        said if SIGNS_OF_AN_OUTAGE.iter().any(|sign| said.contains(sign)) => TryLater(said).into(),
        _ => error,
    })
}

fn network_command(dir: &Path, credential: Option<&Credential>) -> Git {
    let mut settings = vec![("http.lowSpeedLimit".to_owned(), "1"), ("http.lowSpeedTime".to_owned(), "60")];
    if let Some(Credential { url_prefix, header }) = credential {
        // Git would send the header on to wherever it is redirected.
        settings.push(("http.followRedirects".to_owned(), "false"));
        settings.push((format!("http.{url_prefix}.extraHeader"), header));
    }
    // With no terminal to ask on, ssh must fail instead of waiting for a passphrase.
    let git = Git::new(dir).kill_on_drop().env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
    let git = git.env("GIT_CONFIG_COUNT", settings.len().to_string());
    settings.iter().enumerate().fold(git, |git, (index, (key, value))| {
        git.env(&format!("GIT_CONFIG_KEY_{index}"), key).env(&format!("GIT_CONFIG_VALUE_{index}"), value)
    })
}

impl Repo {
    pub async fn clone_into(
        dir: &Path,
        remote: &Remote,
        credential: Option<&Credential>,
        progress: impl FnMut(&str),
    ) -> Result<()> {
        let branch = remote.branch.iter().map(|name| format!("--branch={name}"));
        let clone =
            network_command(dir, credential).args(["clone", "--progress", "--origin=origin"]).args(branch);
        clone.args(["--", &remote.url, "."]).run_with_progress(progress).await
    }

    /// The remote's URL as it is written, and as `url.*.insteadOf` rewrites it. An SSH alias may have no user.
    pub async fn remote(&self, name: &str) -> Vec<Remote> {
        let written = self.git().args(["config", "--get", &format!("remote.{name}.url")]).text();
        let urls = <[_; 2]>::from(tokio::join!(written, self.git().args(["remote", "get-url", name]).text()));
        urls.into_iter()
            .flatten()
            .filter_map(|url| Remote::parse(&url).or_else(|| Remote::parse(&format!("git@{url}"))))
            .collect()
    }

    /// The host that the user's SSH settings give for `alias`. This connects to nothing.
    pub async fn ssh_host(&self, alias: &str) -> Option<String> {
        let configured = self.git().args(["config", "--get", "core.sshCommand"]).text().await.ok();
        // By itself, ssh finds its settings through the password database and not through HOME.
        let usual = r#"if [ -f ~/.ssh/config ]; then set -- -F ~/.ssh/config "$@"; fi; ssh"#;
        let ssh = std::env::var("GIT_SSH_COMMAND").ok().or(configured).unwrap_or_else(|| usual.to_owned());
        let mut command = tokio::process::Command::new("sh");
        command
            .args(["-c", &format!(r#"{ssh} "$@""#), "sh", "-G", alias])
            .current_dir(&self.root)
            .kill_on_drop(true);
        let output = tokio::time::timeout(SSH_TIMEOUT, command.stdin(std::process::Stdio::null()).output())
            .await
            .ok()?
            .ok()?;
        String::from_utf8_lossy(&output.stdout)
            .lines()
            .find_map(|line| Some(line.strip_prefix("hostname ")?.to_lowercase()))
    }

    fn at(&self, hosted: &Hosted) -> Git {
        network_command(&self.root, Some(&hosted.credential))
    }

    /// Puts the branch's commit under the ref `into`.
    pub async fn fetch(&self, from: &Hosted, branch: &str, into: &str) -> Result<CommitId> {
        let options = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--",
            &from.url,
        ];
        self.wait_out_lock(into).await;
        over_network(self.at(from).args(options).args([format!("+refs/heads/{branch}:{into}")])).await?;
        self.resolve(into).await?.context("The fetch left no commit")
    }

    pub async fn has_remote_branch(&self, hosted: &Hosted, branch: &str) -> Result<bool> {
        Ok(!over_network(self.at(hosted).args(["ls-remote", "--", &hosted.url, &refs::branch(branch)]))
            .await?
            .is_empty())
    }

    /// Never forces, so nobody's commit is overwritten. The forge has `since` already.
    pub async fn push(&self, to: &Hosted, since: &CommitId, commit: &CommitId, branch: &str) -> Result<()> {
        let name = refs::branch(branch);
        // Git LFS uploads its files from a hook, and hooks are off.
        if self.git_dir.join("lfs/objects").read_dir().is_ok_and(|mut objects| objects.next().is_some()) {
            // Otherwise it would note in the user's settings whether the forge has locks.
            let lfs = self.at(to).settings(["lfs.locksverify=false", "lfs.allowincompletepush=false"]);
            over_network(
                lfs.args(["lfs", "pre-push", &to.url, &to.url])
                    .input(format!("{commit} {commit} {name} {since}\n")),
            )
            .await?;
        }
        let options =
            ["push", "--quiet", "--no-signed", "--no-follow-tags", "--recurse-submodules=no", "--", &to.url];
        over_network(self.at(to).args(options).args([format!("{commit}:{name}")])).await.map(drop)
    }
}
