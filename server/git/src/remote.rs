//! Cloning, fetching and pushing. A credential reaches git through its environment, never in a file or a URL.

use std::path::Path;

use anyhow::{Context, Result};
use api::CommitId;
use domain::forge::{Credential, Remote};

use crate::Repo;
use crate::command::Git;

/// The base branch's commit on the forge when it was last fetched.
const FETCHED_BASE: &str = "refs/sdlc/github-base";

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

    pub async fn origin(&self) -> Option<Remote> {
        Remote::parse(&self.git().args(["config", "--get", "remote.origin.url"]).text().await.ok()?)
    }

    pub async fn fetch(&self, url: &str, branch: &str, credential: &Credential) -> Result<CommitId> {
        let options =
            ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", url];
        self.wait_out_lock(FETCHED_BASE).await;
        let refspec = format!("+refs/heads/{branch}:{FETCHED_BASE}");
        network_command(&self.root, Some(credential)).args(options).args([refspec]).run().await?;
        self.resolve(FETCHED_BASE).await?.context("The fetch left no commit")
    }

    /// Force-pushes. The branch belongs to the engine, and an interrupted push may have left a commit there.
    pub async fn push(
        &self,
        url: &str,
        commit: &CommitId,
        branch: &str,
        credential: &Credential,
    ) -> Result<()> {
        let options =
            ["push", "--quiet", "--no-signed", "--no-follow-tags", "--recurse-submodules=no", "--", url];
        network_command(&self.root, Some(credential))
            .args(options)
            .args([format!("+{commit}:refs/heads/{branch}")])
            .run()
            .await
    }
}
