//! What the user's own git settings say about their commits.

use anyhow::Result;
use std::time::{Duration, Instant};

use crate::cache::User;
use crate::command::Git;
use crate::repo::Repo;

const MAX_AGE: Duration = Duration::from_secs(5);

impl User {
    /// `roles` are `AUTHOR` and `COMMITTER`. A user with no identity leaves the engine's in place.
    pub(crate) fn named_as(&self, roles: &[&str], git: Git) -> Git {
        let Some((name, email)) = &self.identity else { return git };
        roles.iter().fold(git, |git, role| {
            git.env(&format!("GIT_{role}_NAME"), name).env(&format!("GIT_{role}_EMAIL"), email)
        })
    }
}

impl Repo {
    pub async fn user(&self) -> Result<User> {
        let read =
            ["config", "-z", "--show-scope", "--get-regexp", r"^(user\.(name|email)|commit\.gpgsign)$"];
        let listing = self.git().args(read).text_if_yes().await?.unwrap_or_default();
        let fields = Vec::from_iter(listing.split('\0'));
        // The scope `command` holds the engine's own settings. A key with no value means true.
        let settings = fields.as_chunks().0.iter().filter(|[scope, _]| *scope != "command");
        let settings = Vec::from_iter(
            settings.map(|[_, setting]| setting.split_once('\n').unwrap_or((setting, "true"))),
        );
        let last = |name| {
            settings
                .iter()
                .rfind(|(key, _)| *key == name)
                .map(|(_, value)| value.trim().to_owned())
                .filter(|it| !it.is_empty())
        };
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let email = variable("GIT_AUTHOR_EMAIL").or(last("user.email")).or(variable("EMAIL"));
        let identity = variable("GIT_AUTHOR_NAME").or(last("user.name")).zip(email);
        // Commits in the engine's own name are not signed with the user's key.
        let user = User {
            signs: identity.is_some()
                && last("commit.gpgsign")
                    .is_some_and(|value| !["false", "no", "off", "0"].contains(&&*value.to_lowercase())),
            identity,
        };
        *self.cache.user.lock() = Some((Instant::now(), user.clone()));
        Ok(user)
    }

    /// Like [`Self::user`], but it may be a few seconds old, which saves each task a process.
    pub async fn known_user(&self) -> Result<User> {
        let known = self.cache.user.lock().clone().filter(|(read_at, _)| read_at.elapsed() < MAX_AGE);
        if let Some((_, user)) = known { Ok(user) } else { self.user().await }
    }
}
