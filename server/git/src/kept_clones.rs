//! A clone of each submodule that the user has not checked out, so that it is downloaded only once.

use std::path::Path;

use anyhow::Result;
use api::CommitId;

use crate::Repo;
use crate::command::Git;
use crate::repo::OWN_FOLDER;

impl Repo {
    /// It is bare, and may not exist yet.
    pub(crate) fn kept_clone(&self, submodule: &Path) -> Repo {
        let name = &domain::digest(submodule.as_os_str().as_encoded_bytes())[..16];
        let dir = self.git_dir.join(OWN_FOLDER).join("modules").join(name);
        Repo::new(dir.clone(), dir)
    }

    /// It looks for the ref, since a fetch that was cut off may have left the commit without its files.
    pub(crate) async fn has_kept(&self, commit: &CommitId) -> bool {
        self.git_dir.join("HEAD").exists()
            && matches!(self.resolve(&format!("refs/kept/{commit}")).await, Ok(Some(_)))
    }

    /// Call this on a kept clone, with a checkout in which no job has run yet.
    pub(crate) async fn keep(&self, checkout: &Path, commit: &CommitId) -> Result<()> {
        tokio::fs::create_dir_all(&self.git_dir).await?;
        let format = if commit.len() == 64 { "--object-format=sha256" } else { "--object-format=sha1" };
        self.git().args(["init", "--quiet", "--bare", format]).run().await?;
        // Git LFS and nested submodules with relative addresses need it.
        let url = Git::new(checkout).args(["config", "remote.origin.url"]).text().await?;
        self.git().args(["config", "--", "remote.origin.url", &url]).run().await?;
        let refs = [
            &format!("+HEAD:refs/kept/{commit}"),
            "+refs/tags/*:refs/tags/*",
            "+refs/remotes/*:refs/remotes/*",
        ];
        let fetch = self.git().args(["fetch", "--quiet", "--update-shallow", "--no-recurse-submodules"]);
        fetch.args([checkout]).args(refs).run().await
    }
}
