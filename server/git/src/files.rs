//! Reads the files of a commit without checking it out.

use anyhow::Result;
use api::CommitId;
use api::config::Config;
use domain::outside_paths;
use domain::risk::{BaseFiles, ChangedFile};

use crate::Repo;

pub struct PlainFile {
    pub(crate) mode: String,
    pub content: Vec<u8>,
}

impl Repo {
    /// Each path with `../` in the commit's manifests, as a pair of the manifest's name and the path.
    pub async fn relative_paths(&self, commit: &CommitId) -> Result<Vec<(String, String)>> {
        let git = self.git().env("GIT_LITERAL_PATHSPECS", "0");
        let options = ["-zIoE", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"];
        let search = git.args(["grep"]).args(options).args([outside_paths::PATTERN, commit, "--"]);
        let found =
            search.args(outside_paths::SEARCHED.map(|glob| format!(":(glob){glob}"))).text_if_yes().await?;
        let entry = |line: &str| {
            let (file, path) = line.split_once(':')?.1.split_once('\0')?;
            Some((file.to_owned(), path.to_owned()))
        };
        Ok(found.unwrap_or_default().lines().filter_map(entry).collect())
    }

    pub async fn paths(&self, commit: &CommitId) -> Result<Vec<String>> {
        let listing = self.git().args(["ls-tree", "-r", "-z", "--name-only", commit]).text().await?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// What the risk rules need of `base` to judge a change to `files`.
    pub async fn base_files(
        &self,
        base: &CommitId,
        files: &[ChangedFile],
        config: &Config,
    ) -> Result<BaseFiles> {
        let mut found = BaseFiles::for_change(files, config);
        while let Some(path) = found.next_to_read() {
            let text = self.file_text(base, path).await?;
            found.add(&text);
        }
        Ok(found)
    }

    /// Empty when the commit has no such file.
    pub async fn file_text(&self, commit: &CommitId, path: &str) -> Result<String> {
        let output = self.git().args(["cat-file", "blob", &format!("{commit}:{path}")]).output().await?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// A plain file's bytes, as git stores them. `None` if there is none, or it is over `max_bytes`.
    pub async fn plain_file(
        &self,
        commit: &CommitId,
        path: &str,
        max_bytes: usize,
    ) -> Result<Option<PlainFile>> {
        let listing =
            self.git().args(["ls-tree", "-l", "-z", "--end-of-options", commit, path]).output().await?.stdout;
        let listing = String::from_utf8_lossy(&listing);
        let record = listing.strip_suffix(&format!("\t{path}\0")).unwrap_or_default();
        let [mode @ ("100644" | "100755"), _, blob, size] = Vec::from_iter(record.split_whitespace())[..]
        else {
            return Ok(None);
        };
        if size.parse::<usize>()? > max_bytes {
            return Ok(None);
        }
        let content = self.git().args(["cat-file", "blob", blob]).bytes().await?;
        Ok(Some(PlainFile { mode: mode.to_owned(), content }))
    }
}
