//! Writes unsigned commits as `git commit-tree` would, but with no new process for each.

use std::io::Write;

use anyhow::{Result, ensure};
use api::CommitId;

use crate::command::{OWN_EMAIL, OWN_NAME, quoted};
use crate::repo::Repo;

/// A name and an email address. `None` stands for the engine.
pub(crate) type Identity<'a> = Option<&'a (String, String)>;

/// Git drops these from a name or an address, since they delimit the fields.
fn field(text: &str) -> String {
    text.trim_matches(|c: char| c <= ' ' || ",:;<>\"\\'".contains(c)).replace(['<', '>', '\n'], "")
}

fn signature(identity: Identity, now: &jiff::ZonedDateTime) -> String {
    let (name, email) = identity.map_or((OWN_NAME, OWN_EMAIL), |(name, email)| (name, email));
    format!("{} <{}> {}", field(name), field(email), now.strftime("%s %z"))
}

impl Repo {
    /// `tree` must be an id.
    pub(crate) async fn write_commit(
        &self,
        tree: &str,
        parents: &[&CommitId],
        [author, committer]: [Identity<'_>; 2],
        message: &str,
    ) -> Result<CommitId> {
        ensure!(!message.contains('\0'), "A commit's message cannot hold a NUL character");
        let (mut text, now) = (format!("tree {tree}\n"), jiff::ZonedDateTime::now());
        for (index, parent) in parents.iter().enumerate() {
            text.extend((!parents[..index].contains(parent)).then(|| format!("parent {parent}\n")));
        }
        text += &format!("author {}\ncommitter {}\n", signature(author, &now), signature(committer, &now));

        // Beside the objects, so that work can be saved whenever git could write it.
        let mut file =
            tempfile::Builder::new().prefix("tmp_obj_").tempfile_in(self.git_dir.join("objects"))?;
        file.write_all(format!("{text}\n{message}\n").as_bytes())?;
        let write = ["hash-object", "-t", "commit", "-w", "--no-filters", "--stdin-paths"];
        let (git, request) = (self.git().args(write), format!("{}\n", quoted(file.path())));
        let commit = CommitId(self.cache.standing.ask(git, &request, "\n").await?);
        self.remember_tree(&commit, tree);
        Ok(commit)
    }
}
