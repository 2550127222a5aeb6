//! What the user's own git settings say about their commits.

use std::sync::Arc;

use anyhow::Result;

use crate::command::Git;
use crate::repo::Repo;
use crate::settings::Settings;

/// The user's settings for commits.
pub struct User {
    /// The name and the email address.
    pub(crate) identity: Option<(String, String)>,
    pub signs: bool,
}

impl User {
    fn of(settings: &Settings) -> Self {
        let setting =
            |key| settings.get(key).map(|value| value.trim().to_owned()).filter(|it| !it.is_empty());
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let email = variable("GIT_AUTHOR_EMAIL").or(setting("user.email")).or(variable("EMAIL"));
        let identity = variable("GIT_AUTHOR_NAME").or(setting("user.name")).zip(email);
        let is_on = |value: String| !["false", "no", "off", "0"].contains(&&*value.to_lowercase());
        // Commits in the engine's own name are not signed with the user's key.
        Self { signs: identity.is_some() && setting("commit.gpgsign").is_some_and(is_on), identity }
    }

    /// Makes the user the author and the committer. A user with no identity leaves the engine's in place.
    pub(crate) fn named_in(&self, git: Git) -> Git {
        let Some((name, email)) = &self.identity else { return git };
        ["AUTHOR", "COMMITTER"].iter().fold(git, |git, role| {
            git.env(&format!("GIT_{role}_NAME"), name).env(&format!("GIT_{role}_EMAIL"), email)
        })
    }
}

impl Repo {
    pub async fn user(&self) -> Result<User> {
        Ok(User::of(&*self.read_settings().await?))
    }

    /// Like [`Self::user`], but from the settings as they were last read, if those are still current.
    pub async fn known_user(&self) -> Result<User> {
        Ok(User::of(&*self.settings().await?))
    }

    pub(crate) async fn settings(&self) -> Result<Arc<Settings>> {
        let known = self.cache.settings.lock().clone().filter(|known| known.is_current());
        if let Some(known) = known { Ok(known) } else { self.read_settings().await }
    }

    async fn read_settings(&self) -> Result<Arc<Settings>> {
        let listing = self.git().args(["config", "--list", "--show-origin", "-z"]).text().await?;
        let settings = Arc::new(Settings::parse(&listing, &self.root));
        *self.cache.settings.lock() = Some(settings.clone());
        Ok(settings)
    }
}
