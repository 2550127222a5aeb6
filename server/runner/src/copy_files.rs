//! `copyFiles`: the files of the user's checkout that are copied into each worktree.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use domain::caches;
use domain::paths::{PathSet, has_wildcard};
use git::Worktree;

/// A larger file is neither searched for secrets nor read to see whether it changed.
const MAX_READ_BYTES: u64 = 256 * 1024;

/// The files that `patterns` name in the checkout at `root`. A plain name is kept even if it is missing.
pub(crate) fn expand(root: &Path, patterns: &[String]) -> Vec<String> {
    let mut files = Vec::new();
    for pattern in patterns {
        let is_glob = has_wildcard(pattern) && !root.join(pattern).exists();
        if is_glob {
            let fixed = pattern.split('/').take_while(|part| !has_wildcard(part));
            let Ok(wanted) = PathSet::new(&[pattern]) else { continue };
            let depth = if pattern.contains("**") { usize::MAX } else { pattern.split('/').count() };
            search(root, &fixed.collect::<Vec<_>>().join("/"), (&wanted, depth), &mut files);
        } else if root.join(pattern).is_dir() {
            collect(root, pattern.trim_end_matches('/'), &mut files);
        } else {
            files.push(pattern.clone());
        }
    }
    files.sort();
    files.dedup();
    files
}

/// The paths in `dir`, each with whether it is a folder. Links are followed, unless they form a cycle.
fn entries(root: &Path, dir: &str) -> Vec<(String, bool)> {
    let entry = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| name != ".git")?;
        let is_cycle = |target: PathBuf| {
            root.join(dir).ancestors().any(|it| it.canonicalize().is_ok_and(|it| it == target))
        };
        let is_dir = entry.path().is_dir()
            && !(entry.path().is_symlink() && entry.path().canonicalize().is_ok_and(is_cycle));
        let path = if dir.is_empty() { name } else { format!("{dir}/{name}") };
        (is_dir || entry.path().is_file()).then_some((path, is_dir))
    };
    root.join(dir).read_dir().into_iter().flatten().flatten().filter_map(entry).collect()
}

fn collect(root: &Path, dir: &str, files: &mut Vec<String>) {
    for (path, is_dir) in entries(root, dir) {
        if is_dir { collect(root, &path, files) } else { files.push(path) }
    }
}

/// A glob does not look into dependencies, such as `node_modules`.
fn search(root: &Path, dir: &str, (wanted, depth): (&PathSet, usize), files: &mut Vec<String>) {
    for (path, is_dir) in entries(root, dir) {
        match (wanted.contains(&path), is_dir) {
            (true, false) => files.push(path),
            _ if !is_dir || caches::is_cache(&format!("{path}/")) => {}
            (true, _) => collect(root, &path, files),
            (false, _) if path.split('/').count() < depth => search(root, &path, (wanted, depth), files),
            (false, _) => {}
        }
    }
}

fn small_content(file: &Path) -> Option<Vec<u8>> {
    file.metadata().ok().filter(|found| found.len() <= MAX_READ_BYTES).and_then(|_| std::fs::read(file).ok())
}

pub(crate) fn texts(root: &Path, files: &[String]) -> Vec<String> {
    files.iter().filter_map(|name| String::from_utf8(small_content(&root.join(name))?).ok()).collect()
}

/// A value for each file that changes when the file does.
pub(crate) fn fingerprints(root: &Path, files: &[String]) -> Vec<Option<String>> {
    let by_time = |file: &Path| file.metadata().and_then(|it| it.modified()).ok().map(|at| format!("{at:?}"));
    let fingerprint =
        |name| small_content(&root.join(name)).map(domain::digest).or_else(|| by_time(&root.join(name)));
    files.iter().map(fingerprint).collect()
}

/// Copies the files that the commit does not have, and returns their names.
pub(crate) async fn copy_in(root: &Path, files: &[String], worktree: &Worktree) -> Result<Vec<String>> {
    let mut copied = Vec::new();
    for name in files.iter().filter(|name| !worktree.dir.join(name).exists()) {
        // The commit may be an agent's, with a link that leads out of the worktree.
        ensure!(
            !worktree.is_behind_link(Path::new(name)),
            "{name} in copyFiles lies behind a symbolic link in this commit"
        );
        let target = worktree.dir.join(name);
        tokio::fs::create_dir_all(target.parent().unwrap_or(&worktree.dir)).await?;
        let copy = tokio::fs::copy(root.join(name), target).await;
        copy.with_context(|| format!("Cannot copy {name}, which copyFiles names"))?;
        copied.push(name.clone());
    }
    Ok(copied)
}
