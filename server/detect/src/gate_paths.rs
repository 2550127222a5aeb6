//! Which files can affect a gate, in a repository of several projects.

use std::collections::BTreeSet;

use crate::paths::{file_name, is_within, join, parent};
use crate::project::Project;
use crate::proposal::GateKind;

/// The globs for a gate of the project in `folder`, or none if it must always run. `projects` are the
/// folders of all projects and workspace members.
pub(crate) fn globs(
    root: &Project,
    projects: &BTreeSet<String>,
    folder: &str,
    kind: GateKind,
) -> Vec<String> {
    // Another project's tests may read what such a build makes.
    if folder.is_empty() || kind == GateKind::BuildForTests {
        return Vec::new();
    }
    let mut needed = vec![folder];
    let mut at = 0;
    while let Some(&user) = needed.get(at) {
        let is_new = |other: &&str| !other.is_empty() && !needed.contains(other) && uses(root, user, other);
        needed.extend(projects.iter().map(String::as_str).filter(is_new).collect::<Vec<_>>());
        at += 1;
    }
    let mut unrelated: Vec<&str> = projects
        .iter()
        .map(String::as_str)
        .filter(|other| !other.is_empty() && !needed.contains(other))
        .collect();

    // Other folders count as shared code, unless the root is a project of its own. Tests depend on them even
    // then, since they may start that project.
    let mentions_outside = texts(root, folder).any(|text| text.contains("../"));
    if projects.contains("") && kind != GateKind::Test && !mentions_outside {
        let is_product =
            |name: &&str| !name.starts_with('.') && !needed.iter().any(|path| is_within(path, name));
        unrelated.extend(subfolders(root, "").into_iter().filter(is_product));
    }
    let globs = if unrelated.is_empty() { Vec::new() } else { all_but(root, "", &unrelated) };
    // A name with one of these may not be a valid glob.
    if globs.iter().any(|glob| glob.contains(['[', '{', '}', '\\'])) { Vec::new() } else { globs }
}

/// Whether `user` holds `other`, lies in it, reaches it by a relative path or depends on its package.
fn uses(root: &Project, user: &str, other: &str) -> bool {
    let is_path = |c: char| c.is_alphanumeric() || "._-/@".contains(c);
    let mut relative =
        texts(root, user).flat_map(|text| text.split(|c| !is_path(c))).filter(|word| word.starts_with("../"));
    let points_at_other = |path: &str| {
        let target = join(user, path);
        is_within(&target, other) || (!target.is_empty() && is_within(other, &target))
    };
    let depends = |manifest: &&str| {
        let (Some(own), Some(name)) = (root.text(&join(user, manifest)), package_name(root, other, manifest))
        else {
            return false;
        };
        let spelling = |name: &str| name.to_ascii_lowercase().replace('_', "-");
        own.split(|c| !is_path(c)).any(|word| spelling(word) == spelling(&name))
    };
    is_within(user, other)
        || is_within(other, user)
        || relative.any(points_at_other)
        || ["package.json", "pyproject.toml", "composer.json", "go.mod"].iter().any(depends)
}

fn package_name(root: &Project, folder: &str, manifest: &str) -> Option<String> {
    let text = root.text(&join(folder, manifest))?;
    let table: serde_json::Value = match manifest {
        "go.mod" => {
            return text.lines().find_map(|line| Some(line.strip_prefix("module ")?.trim().to_owned()));
        }
        "pyproject.toml" => toml::from_str(text).ok()?,
        _ => serde_json::from_str(text).ok()?,
    };
    let names = [&table["name"], &table["project"]["name"], &table["tool"]["poetry"]["name"]];
    names.iter().find_map(|name| name.as_str()).map(str::to_owned)
}

/// The manifests and settings of a project that were read.
fn texts<'a>(root: &Project<'a>, folder: &str) -> impl Iterator<Item = &'a str> {
    root.read_files().filter(move |path| parent(path) == folder).filter_map(|path| root.text(path))
}

fn subfolders<'a>(root: &Project<'a>, folder: &str) -> BTreeSet<&'a str> {
    let depth = if folder.is_empty() { 0 } else { folder.split('/').count() };
    let child = |path: &'a str| Some(&path[..path.match_indices('/').nth(depth)?.0]);
    root.all_files().filter(|path| is_within(path, folder)).filter_map(child).collect()
}

/// Globs have no negation, so this lists what is beside the excluded folders.
fn all_but(root: &Project, folder: &str, excluded: &[&str]) -> Vec<String> {
    let inner = subfolders(root, folder);
    // `*` would also match the excluded folders. `*.*` matches most files, and the rest are listed by name.
    let mut globs = vec![join(folder, "*.*")];
    let undotted = root.all_files().filter(|path| parent(path) == folder && !file_name(path).contains('.'));
    globs.extend(undotted.map(str::to_owned));
    for subfolder in inner.iter().filter(|path| !excluded.contains(path) && !file_name(path).contains('.')) {
        if excluded.iter().any(|path| is_within(path, subfolder)) {
            globs.extend(all_but(root, subfolder, excluded));
        } else {
            globs.push((*subfolder).to_owned());
        }
    }
    globs
}
