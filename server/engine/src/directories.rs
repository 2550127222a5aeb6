//! Paths as people type them, and the repositories that are there or are to be made there.

use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use api::{Error, ErrorCode, Result, config, text};
use domain::forge::Remote;
use git::Repo;

use crate::bootstrap;

const MAX_COMPLETIONS: usize = 20;

/// Undoes quoting, and expands `~`.
pub(crate) fn expand_path(typed: &str) -> Result<PathBuf> {
    let path = text::pasted_path(typed);
    let in_home = path.strip_prefix("~/").or((path == "~").then_some(""));
    let dir = in_home
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
        .unwrap_or_else(|| PathBuf::from(&path));
    if dir.is_absolute() {
        Ok(dir)
    } else {
        Err(Error::bad_request("Give the directory's full path, starting with / or ~."))
    }
}

/// A repository on this machine that is to be cloned, given as `path` or `path#branch`. It may be a bare one.
pub(crate) fn local_remote(typed: &str) -> Result<Remote> {
    let typed = typed.trim().trim_start_matches("file://");
    let (path, branch) = typed.rsplit_once('#').map_or((typed, None), |(path, branch)| (path, Some(branch)));
    let found = [(typed, None), (path, branch)].into_iter().find_map(|(path, branch)| {
        Some(Remote::local(expand_path(path).ok().filter(|dir| dir.is_dir())?.to_str()?, branch))
    });
    found.ok_or_else(|| {
        Error::bad_request(format!(
            "{path} is neither a URL nor a directory on the server's machine. Give a full path or a URL."
        ))
    })
}

/// The repository that holds the directory, however its path is spelt.
pub(crate) async fn repository(dir: &Path) -> Result<Repo> {
    let path = dir.display();
    if !dir.exists() {
        return Err(Error::not_found(format!(
            "{path} does not exist on the server's machine. Check the spelling."
        )));
    }
    if !dir.is_dir() {
        return Err(
            ErrorCode::NotADirectory.because(format!("{path} is a file. Give the directory that holds it."))
        );
    }
    Repo::discover(dir).await?.map_err(|reason| match reason {
        git::NotFound::NoRepository => ErrorCode::NotARepository.because(format!(
            "{path} is not in a git repository. Run `git init` there and make a first commit."
        )),
        git::NotFound::Refused(reason) => {
            ErrorCode::NotARepository.because(format!("Git cannot work in {path}: {reason}"))
        }
    })
}

/// The directories whose path starts with what was typed, spelt as it was.
pub(crate) fn completions(typed: &str) -> Vec<String> {
    let typed = text::pasted_path(typed);
    let Some((parent, start)) = typed.rsplit_once('/') else { return Vec::new() };
    let entries = expand_path(&format!("{parent}/")).ok().and_then(|dir| dir.read_dir().ok());
    let directories = entries.into_iter().flatten().flatten().filter(|entry| entry.path().is_dir());
    let mut names: Vec<_> = directories.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| name.starts_with(start) && (!name.starts_with('.') || start.starts_with('.')));
    names.sort();
    names.into_iter().take(MAX_COMPLETIONS).map(|name| format!("{parent}/{name}")).collect()
}

/// A repository inside another would change that one's checkout, and could be a way round its protection.
pub(crate) async fn require_no_repository(dir: &Path) -> Result<()> {
    let nearest = dir.ancestors().find(|part| part.exists()).unwrap_or(dir);
    match repository(nearest).await {
        Ok(repo) => Err(Error::refused(format!(
            "That is inside the repository {}. Add that, or go elsewhere.",
            repo.root.display()
        ))),
        Err(error)
            if error.code == ErrorCode::NotARepository
                && !nearest.ancestors().any(|part| part.join(".git/HEAD").exists()) =>
        {
            Ok(())
        }
        Err(error) => Err(error),
    }
}

/// Commits none of the files that are there, since some may be secret.
pub(crate) async fn init(dir: &Path) -> Result<()> {
    if !dir.is_dir() {
        return repository(dir).await.map(drop);
    }
    require_no_repository(dir).await?;
    Ok(Repo::init_with_commit(dir, &[]).await?)
}

pub(crate) async fn create_project(dir: &Path) -> Result<()> {
    if dir.components().any(|part| part == Component::ParentDir) {
        return Err(Error::bad_request("Give the new project's path without `..`."));
    }
    require_no_repository(dir).await?;
    if dir.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::refused(format!(
            "{} is not empty. Add it as it is, or choose a new name.",
            dir.display()
        )));
    }
    let make = async {
        tokio::fs::create_dir_all(dir.join(".sdlc")).await?;
        tokio::fs::write(
            dir.join("README.md"),
            format!("# {}\n", dir.file_name().unwrap_or_default().display()),
        )
        .await?;
        tokio::fs::write(dir.join(config::FILE), bootstrap::first_config(None)?).await?;
        Repo::init_with_commit(dir, &["README.md"]).await
    };
    Ok(make.await.with_context(|| format!("Cannot make a project in {}", dir.display()))?)
}
