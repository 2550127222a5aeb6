//! Transfers commits between a server and a worker, as packs of the objects that the receiver lacks.

use std::fs::File;
use std::io::Seek;

use anyhow::{Result, ensure};
use api::CommitId;

use crate::Repo;
use crate::command::Git;

/// A larger pack is kept as it is. A smaller one becomes loose objects, since many packs slow git down.
const MAX_UNPACKED_BYTES: u64 = 1024 * 1024;

/// One id per line. The ids come from another machine and go into git's input, so they are validated.
fn lines(prefix: &str, commits: &[CommitId]) -> Result<String> {
    let is_id =
        |id: &CommitId| matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(commits.iter().all(is_id), api::Error::bad_request("That is not a commit's id."));
    Ok(commits.iter().map(|id| format!("{prefix}{id}\n")).collect())
}

pub(crate) fn unpack_command(pack_bytes: u64) -> &'static [&'static str] {
    if pack_bytes > MAX_UNPACKED_BYTES {
        &["index-pack", "--stdin", "--fix-thin"]
    } else {
        &["unpack-objects", "-q"]
    }
}

impl Repo {
    /// Opens the repository at `root`, or creates an empty one with the hash format of `like`.
    pub async fn mirror(root: &std::path::Path, like: &CommitId) -> Result<Self> {
        tokio::fs::create_dir_all(root).await?;
        let format = if like.len() == 64 { "--object-format=sha256" } else { "--object-format=sha1" };
        Git::new(root).args(["init", "--quiet", "--template=", format]).run().await?;
        Ok(Self::new(root.to_owned(), root.join(".git")))
    }

    pub async fn commits_under(&self, prefix: &str) -> Result<Vec<CommitId>> {
        let listing = self.git().args(["for-each-ref", "--format=%(objectname)", prefix]).text().await?;
        Ok(listing.lines().map(|id| CommitId(id.to_owned())).collect())
    }

    /// A pack of the objects that `wanted` need and `theirs` lack. Unknown commits in `theirs` are ignored.
    pub async fn pack(&self, wanted: &[CommitId], theirs: &[CommitId]) -> Result<File> {
        let check = self.git().args(["cat-file", "--batch-check=%(objectname) %(objecttype)"]);
        let found = check.input(lines("", theirs)?).text().await?;
        let shared =
            found.lines().filter_map(|line| line.strip_suffix(" commit")).map(|id| format!("^{id}\n"));
        let mut file = tempfile::tempfile()?;
        let pack = self.git().args([
            "pack-objects",
            "--revs",
            "--thin",
            "--delta-base-offset",
            "--stdout",
            "--quiet",
        ]);
        pack.input(lines("", wanted)? + &shared.collect::<String>()).write_to(file.try_clone()?).await?;
        file.rewind()?;
        Ok(file)
    }

    /// Adds objects, and moves no ref.
    pub async fn unpack(&self, mut pack: File, is_trusted: bool) -> Result<()> {
        pack.rewind()?;
        self.git()
            .args(unpack_command(pack.metadata()?.len()))
            .args((!is_trusted).then_some("--strict"))
            .read_from(pack)
            .run()
            .await
    }

    /// Fails unless every object that `commits` need beyond `known` is here.
    pub async fn require_connected(&self, commits: &[CommitId], known: &[CommitId]) -> Result<()> {
        let walk = self.git().args(["rev-list", "--objects", "--quiet", "--stdin"]);
        walk.input(lines("", commits)? + &lines("^", known)?).run().await
    }
}
