//! Proposes the setup commands and gates of a repository from the marker files of its stacks.
//!
//! The caller lists a commit's paths, reads the files that [`wanted`] names, and passes both to [`detect`].
//! Commands are meant for a fresh worktree, with `CI=true` and no standard input.
//!
//! [`manifests`] and [`infer()`] pair up in the same way to name its languages and frameworks.

mod cargo;
mod dotnet;
mod go;
mod infer;
mod jvm;
mod node;
mod php;
mod project;
mod python;
mod ruby;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub use infer::{Inferred, infer, manifests};
use project::{Project, Recipe, file_name, is_foreign, parent, quote};

const MAX_WANTED: usize = 40;
/// How far below the root a project of its own is looked for.
const MAX_PROJECT_DEPTH: usize = 2;

/// Files whose text is read.
const READ: [&str; 12] = [
    ".gitignore",
    "package.json",
    "pnpm-workspace.yaml",
    "Cargo.toml",
    "go.work",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "Gemfile",
    "Rakefile",
    "composer.json",
];

/// Markers of a project whose text does not matter.
const UNREAD_MARKERS: [&str; 2] = ["pom.xml", "go.mod"];

/// Folders whose projects support the product and are not part of it.
const AUXILIARY: [&str; 12] = [
    "doc",
    "docs",
    "example",
    "examples",
    "samples",
    "templates",
    "test",
    "tests",
    "e2e",
    "end2end",
    "android",
    "ios",
];

type Detector = fn(&Project) -> Option<Recipe>;

/// The ecosystems in which a project is one folder. .NET finds its own projects, at any depth.
const DETECTORS: [Detector; 7] =
    [node::detect, cargo::detect, go::detect, python::detect, jvm::detect, ruby::detect, php::detect];

/// The files of one commit.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Every file, relative to the root, with `/` between folders.
    pub paths: Vec<String>,
    /// The text of the files that [`wanted`] or [`manifests`] named.
    pub contents: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DetectedGate {
    pub name: String,
    /// Run by `sh -c` at the repository root.
    pub command: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Detected {
    pub stacks: Vec<&'static str>,
    pub setup: Vec<String>,
    pub gates: Vec<DetectedGate>,
    pub warnings: Vec<String>,
}

/// The files whose text [`detect`] needs: at most 40, those nearest the root first.
pub fn wanted(paths: &[String]) -> Vec<String> {
    let is_read = |path: &str| {
        let is_manifest = READ.contains(&file_name(path)) || python::is_requirements(path);
        // Workspace members and .NET projects lie at any depth; for the rest only a project's root counts.
        let in_reach = is_project_folder(parent(path)) || file_name(path) == "package.json";
        (is_manifest && in_reach) || dotnet::is_solution(path) || dotnet::is_project(path)
    };
    let mut wanted: Vec<&String> = paths.iter().filter(|path| !is_foreign(path) && is_read(path)).collect();
    wanted.sort_by_key(|path| (path.matches('/').count(), *path));
    wanted.into_iter().take(MAX_WANTED).cloned().collect()
}

/// Projects at the root decide. Those in subfolders get gates only when the root has no tests.
pub fn detect(tree: &Tree) -> Detected {
    let root = Project::new(tree, "");
    let at_root = DETECTORS.map(|detector| detector(&root));
    let known_at_root = at_root.each_ref().map(Option::is_some);
    let mut found: Vec<(&str, Recipe)> =
        at_root.into_iter().chain([dotnet::detect(&root)]).flatten().map(|recipe| ("", recipe)).collect();
    let root_has_tests = found.iter().any(|(_, recipe)| recipe.has_tests());
    let root_has_gates = found.iter().any(|(_, recipe)| !recipe.gates.is_empty());

    let mut warnings = root.into_warnings();
    let mut claimed: Vec<(usize, &str)> = Vec::new();
    for folder in subfolders(tree) {
        let project = Project::new(tree, folder);
        for (ecosystem, detector) in DETECTORS.iter().enumerate() {
            let is_inside =
                |outer: &str| folder.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
            let is_member = claimed.iter().any(|&(other, outer)| other == ecosystem && is_inside(outer));
            if is_member || (root_has_tests && known_at_root[ecosystem]) {
                continue;
            }
            let adds_gates =
                |recipe: &Recipe| if root_has_gates { recipe.has_tests() } else { !recipe.gates.is_empty() };
            let Some(recipe) = detector(&project).filter(adds_gates) else { continue };
            claimed.push((ecosystem, folder));
            if root_has_tests {
                let stack = recipe.stack;
                warnings.push(format!(
                    "The {stack} project in {folder}/ has no gate. Add one if its tests should run."
                ));
            } else {
                found.push((folder, recipe));
            }
        }
        if !root_has_tests {
            warnings.extend(project.into_warnings());
        }
    }
    combine(found, warnings)
}

fn is_project_folder(folder: &str) -> bool {
    let is_auxiliary = |name: &str| name.starts_with('.') || AUXILIARY.contains(&name);
    folder.split('/').count() <= MAX_PROJECT_DEPTH && !folder.split('/').any(is_auxiliary)
}

/// The folders that may hold a project of their own, each before those inside it.
fn subfolders(tree: &Tree) -> BTreeSet<&str> {
    let is_marker = |name: &str| {
        let is_manifest = (READ.contains(&name) || UNREAD_MARKERS.contains(&name)) && name != ".gitignore";
        is_manifest || name == "requirements.txt" || jvm::GRADLE_FILES.contains(&name)
    };
    let markers = tree.paths.iter().filter(|path| is_marker(file_name(path)) && !is_foreign(path));
    markers
        .map(|path| parent(path))
        .filter(|folder| !folder.is_empty() && is_project_folder(folder))
        .collect()
}

fn combine(found: Vec<(&str, Recipe)>, warnings: Vec<String>) -> Detected {
    let several = found.iter().filter(|(_, recipe)| !recipe.gates.is_empty()).count() > 1;
    let mut detected = Detected { warnings, ..Detected::default() };
    for (folder, recipe) in found {
        if !detected.stacks.contains(&recipe.stack) {
            detected.stacks.push(recipe.stack);
        }
        let in_folder = |command| match folder {
            "" => command,
            _ => format!("cd {} && {command}", quote(folder)),
        };
        detected.setup.extend(recipe.setup.into_iter().map(in_folder));
        let owner = if folder.is_empty() { slug(&recipe.stack.replace('.', "dot")) } else { slug(folder) };
        for (kind, command) in recipe.gates {
            let plain = if several { format!("{kind}-{owner}") } else { kind.to_owned() };
            let mut name = plain.clone();
            let mut number = 1;
            while detected.gates.iter().any(|gate| gate.name == name) {
                number += 1;
                name = format!("{plain}-{number}");
            }
            detected.gates.push(DetectedGate { name, command: in_folder(command) });
        }
    }
    detected
}

fn slug(text: &str) -> String {
    let words: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "project".to_owned() } else { words.join("-").to_ascii_lowercase() }
}
