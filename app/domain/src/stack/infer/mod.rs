//! Names the languages and frameworks of a repository from its manifests.
//!
//! The caller lists a commit's paths, reads the files that [`manifests`] names, and passes both to [`infer`].
//! Projects count at any depth, unless they are auxiliary or the root's workspace leaves them out.

mod dependencies;
mod ecosystem;
mod python;
mod syntax;
#[cfg(test)]
mod tests;

use serde_json::Value;

use super::project::{Project, file_name, is_foreign, parent, strings};
use super::{AUXILIARY, Tree, node};
use ecosystem::Ecosystem;

const MAX_MANIFESTS: usize = 60;
const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
const WORKAROUND: &str = "name the frameworks by hand";

/// Folders that are skipped besides the foreign and auxiliary ones.
const SAMPLES: [&str; 5] = ["sample", "demos", "fixture", "__tests__", "third-party"];
/// Auxiliary names that mean a product when they are directly in `apps/`.
const APPS: [&str; 3] = ["docs", "android", "ios"];

/// Each list has no repeats, and begins with what is nearest the root.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inferred {
    pub languages: Vec<String>,
    /// `["none"]` when every manifest was read and none names a framework; empty when that is unknown.
    pub frameworks: Vec<String>,
    pub warnings: Vec<String>,
}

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
                let globs = node::workspace_globs(&self.node);
                !globs.is_empty() && !node::is_listed(&globs, folder)
            }
            // A path dependency is a member without being listed, so only `exclude` rules a crate out.
            (folder, "Cargo.toml") => {
                let members: Vec<&str> = strings(&self.cargo["members"]).collect();
                let covers = |excluded| node::is_listed(&[&format!("{excluded}/**")], folder);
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
        .filter(|(path, _)| !is_foreign(path) && !is_auxiliary(parent(path)))
        .collect();
    found.sort_by_key(|&(path, _)| (path.matches('/').count(), path));
    found
}

fn is_auxiliary(folder: &str) -> bool {
    let folder = folder.to_ascii_lowercase();
    let names: Vec<&str> = folder.split('/').collect();
    let below_app = match names.as_slice() {
        ["apps", app, rest @ ..] if APPS.contains(app) => rest,
        all => all,
    };
    below_app.iter().any(|name| name.starts_with('.') || AUXILIARY.contains(name) || SAMPLES.contains(name))
}

fn add_new(list: &mut Vec<String>, names: Vec<&str>) {
    for name in names {
        if !list.iter().any(|known| known == name) {
            list.push(name.to_owned());
        }
    }
}
