//! The commits that reach the user's branch or a pull request. They are by the user, and signed if the user signs.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result};
use api::CommitId;

use crate::command::Git;
use crate::repo::Repo;
use crate::user::User;

/// A signer that takes longer is waiting for a passphrase or a touch.
const UNATTENDED_TIMEOUT: Duration = Duration::from_secs(5);
const ATTENDED_TIMEOUT: Duration = Duration::from_secs(60);
const HOOK_TIMEOUT: Duration = Duration::from_secs(60);

/// The signer refused, or gave no answer in time.
#[derive(Debug, thiserror::Error)]
#[error("Git could not sign a commit: {0}. Unlock your key, such as with `ssh-add`, and try again")]
pub struct CannotSign(String);

impl Repo {
    fn signed_commit(&self, user: &User, tree: &str, parents: &[&CommitId], message: &str) -> Git {
        let parents = parents.iter().flat_map(|parent| ["-p", parent]);
        let git = user.named_in(self.git());
        // The server has no terminal on which ssh-keygen could ask.
        git.env("SSH_ASKPASS_REQUIRE", "force")
            .args(["commit-tree", "-S", tree])
            .args(parents)
            .input(format!("{message}\n"))
    }

    /// Never waits for a person. If the signer needs one, this and later commits stay unsigned until [`Self::sign_all`].
    pub async fn commit_as(
        &self,
        user: &User,
        tree: &str,
        parents: &[&CommitId],
        message: &str,
    ) -> Result<CommitId> {
        if user.signs && !self.cache.signer_needs_person.load(Ordering::Relaxed) {
            let sign = self.signed_commit(user, tree, parents, message).env("SSH_ASKPASS", "false");
            match sign.within(UNATTENDED_TIMEOUT).text().await {
                Ok(signed) => return Ok(CommitId(signed)),
                Err(error) => tracing::warn!("Commits are signed only when they land: {error:#}"),
            }
            self.cache.signer_needs_person.store(true, Ordering::Relaxed);
        }
        self.write_commit(tree, parents, [user.identity.as_ref(); 2], message).await
    }

    /// Makes each unsigned commit of `tip` that none of `without` has again, signed, and so all above it. Returns the
    /// new tip, which has the same tree.
    pub async fn sign_all(&self, user: &User, tip: &CommitId, without: &[&CommitId]) -> Result<CommitId> {
        if !user.signs {
            return Ok(tip.clone());
        }
        let list = self.git().args(["rev-list", "--topo-order", "--reverse", tip, "--not"]);
        let listing = list.args(without.iter().map(|commit| &commit.0)).args(["--"]).text().await?;
        let mut signed = HashMap::new();
        for id in listing.lines() {
            let raw = self.git().args(["cat-file", "commit", id]).text().await?;
            let (head, message) = raw.split_once("\n\n").unwrap_or((&raw, ""));
            let fields = |name: &'static str| head.lines().filter_map(move |line| line.strip_prefix(name));
            if fields("gpgsig").next().is_some()
                && fields("parent ").all(|parent| !signed.contains_key(parent))
            {
                continue;
            }
            let renamed =
                |parent: &str| signed.get(parent).cloned().unwrap_or_else(|| CommitId(parent.to_owned()));
            let parents = Vec::from_iter(fields("parent ").map(renamed));
            let tree = fields("tree ").next().context("A commit has no tree")?;
            let mut git = self.signed_commit(user, tree, &Vec::from_iter(&parents), message);
            let author = fields("author ").flat_map(|author| author.splitn(3, ['<', '>']));
            for (variable, value) in
                ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"].into_iter().zip(author)
            {
                git = git.env(variable, value.trim());
            }
            let made = git.within(ATTENDED_TIMEOUT).text().await;
            signed.insert(
                id,
                CommitId(made.map_err(|error| CannotSign(format!("{error:#}").trim().replace('\n', " ")))?),
            );
            self.cache.signer_needs_person.store(false, Ordering::Relaxed);
        }
        Ok(signed.remove(&**tip).unwrap_or_else(|| tip.clone()))
    }

    /// Runs the repository's `commit-msg` hook, if it has one. Returns the message as the hook left it, or else what
    /// the hook printed as it refused.
    pub async fn check_message(&self, message: &str) -> Result<Result<String, String>> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, format!("{message}\n"))?;
        let git = self.known_user().await?.named_in(Git::with_hooks(&self.root));
        let hook = git.args(["hook", "run", "--ignore-missing", "commit-msg", "--"]).args([file.path()]);
        let output =
            hook.within(HOOK_TIMEOUT).output().await.context("The commit-msg hook did not finish")?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
        Ok(if output.status.success() { Ok(text(&std::fs::read(&file)?)) } else { Err(text(&output.stderr)) })
    }
}
