//! Picks the manifests that count, and collects their languages and frameworks.

use domain::planner::Inferred;
use serde_json::Value;

use super::auxiliary::is_auxiliary;
use super::dependencies;
use super::ecosystem::{Ecosystem, PNPM_WORKSPACE};
use super::syntax::WORKAROUND;
use crate::globs::{is_listed, workspace_globs};
use crate::paths::{file_name, is_vendored_or_fixture, parent};
use crate::project::Project;
use crate::tree::Tree;
use crate::values::strings;

pub(super) const MAX_MANIFESTS: usize = 60;

/// The files whose text [`infer`] needs: at most 60, those nearest the root first.
pub fn manifests(paths: &[String]) -> Vec<String> {
    candidates(paths).into_iter().take(MAX_MANIFESTS).map(|(path, _)| path.to_owned()).collect()
}

/// A manifest that is broken or was not read is a warning, and the others still count.
pub fn infer(tree: &Tree) -> Inferred {
    let workspaces = Workspaces::of(tree);
    let (read, unread): (Vec<_>, Vec<_>) = candidates(&tree.paths)
        .into_iter()
        .filter(|(path, _)| !workspaces.leave_out(path))
        .partition(|(path, _)| tree.contents.contains_key(*path));

    let mut inferred = Inferred::default();
    for &(path, ecosystem) in &read {
        let project = Project::new(tree, parent(path)).with_workaround(WORKAROUND);
        let file = file_name(path);
        let names = dependencies::of(ecosystem, &project, file).unwrap_or_default();
        add_new(&mut inferred.languages, ecosystem.languages(&project, file, &names));
        add_new(&mut inferred.frameworks, ecosystem.frameworks(&names));
        inferred.warnings.extend(project.into_warnings());
    }
    if let Some((first, _)) = unread.first() {
        let subject = match unread.len() - 1 {
            0 => format!("{first} was"),
            others => format!("{first} and {others} more were"),
        };
        inferred.warnings.push(format!("{subject} not read. Check the languages and frameworks."));
    }
    // Every warning is about a manifest whose dependencies are not all known.
    if inferred.frameworks.is_empty() && !read.is_empty() && inferred.warnings.is_empty() {
        inferred.frameworks.push("none".to_owned());
    }
    inferred
}

/// What the workspaces at the root say about their members.
struct Workspaces {
    node: Value,
    cargo: Value,
}

impl Workspaces {
    /// Drops warnings, as each of these files is read again as a manifest.
    fn of(tree: &Tree) -> Self {
        let root = Project::new(tree, "");
        let in_package = || root.json("package.json").unwrap_or_default()["workspaces"].clone();
        Self {
            node: root.yaml(PNPM_WORKSPACE).unwrap_or_else(in_package),
            cargo: root.toml("Cargo.toml").unwrap_or_default()["workspace"].clone(),
        }
    }

    fn leave_out(&self, path: &str) -> bool {
        match (parent(path), file_name(path)) {
            ("", _) => false,
            (folder, "package.json") => {
                let globs = workspace_globs(&self.node);
                !globs.is_empty() && !is_listed(&globs, folder)
            }
            // A path dependency is a member without being listed, so only `exclude` rules a crate out.
            (folder, "Cargo.toml") => {
                let members: Vec<&str> = strings(&self.cargo["members"]).collect();
                let covers = |excluded| is_listed(&[&format!("{excluded}/**")], folder);
                !members.contains(&folder) && strings(&self.cargo["exclude"]).any(covers)
            }
            _ => false,
        }
    }
}

/// Every manifest of the product, those nearest the root first.
fn candidates(paths: &[String]) -> Vec<(&str, Ecosystem)> {
    let mut found: Vec<(&str, Ecosystem)> = paths
        .iter()
        .filter_map(|path| Some((path.as_str(), Ecosystem::of(path)?)))
        .filter(|(path, _)| !is_vendored_or_fixture(path) && !is_auxiliary(parent(path)))
        .collect();
    found.sort_by_key(|&(path, _)| (path.matches('/').count(), path));
    found
}

fn add_new(list: &mut Vec<String>, names: Vec<&str>) {
    for name in names {
        if !list.iter().any(|known| known == name) {
            list.push(name.to_owned());
        }
    }
}
