//! Where a workspace's repository is hosted.

use std::sync::Arc;

use anyhow::Result;
use forge::Forge;
use git::Hosted;

#[derive(Clone)]
pub(crate) struct Connection {
    pub forge: Arc<dyn Forge>,
    /// That of the remote `origin`. It has the issues, and branches are pushed to it.
    pub repository: String,
    /// That of the remote `upstream` if `origin` is a fork, and otherwise the same. Pull requests go to it.
    pub upstream: String,
}

impl Connection {
    pub async fn hosted(&self, repository: &str) -> Result<Hosted> {
        Ok(Hosted { url: self.forge.clone_url(repository).await?, credential: self.forge.credential() })
    }

    pub fn is_fork(&self) -> bool {
        self.repository != self.upstream
    }
}
