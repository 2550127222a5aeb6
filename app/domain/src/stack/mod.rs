//! Proposes the setup, gates, formatters and services of a repository, from what it says that it runs and
//! from the marker files of its stacks.
//!
//! The caller lists a commit's paths, reads the files that [`wanted()`] names, and passes both to [`detect`].
//! Commands are meant for a fresh worktree, with `CI=true` and no standard input.
//!
//! [`manifests`] and [`infer()`] pair up in the same way to name its languages and frameworks.

mod cargo;
mod combine;
mod declared;
mod dotnet;
mod go;
mod infer;
mod jvm;
mod node;
mod php;
mod project;
mod python;
mod recipe;
mod ruby;
mod scope;
mod services;
mod shell;
mod suite;
mod tasks;
#[cfg(test)]
mod tests;
mod wanted;

use std::collections::BTreeMap;

pub use infer::{Inferred, infer, manifests};
use project::{Project, file_name, is_within, join};
use recipe::Recipe;
pub use wanted::wanted;

use crate::config::{Gate, Service};

/// The usual names for the part of a product that runs in a browser or on a server.
const PRODUCT_FOLDERS: [&str; 10] =
    ["web", "webapp", "webui", "ui", "frontend", "client", "dashboard", "backend", "server", "api"];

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
    /// Globs of the files that can affect it. With none, any file can.
    pub paths: Vec<String>,
    /// It runs tests, or builds what they need. Any other gate can be left out.
    pub is_test: bool,
    /// The entry of [`Detected::format`] that this gate enforces, and that goes if the gate does.
    pub formatter: Option<String>,
}

impl From<&DetectedGate> for Gate {
    fn from(gate: &DetectedGate) -> Self {
        Self { paths: gate.paths.clone(), ..Self::new(gate.name.clone(), gate.command.clone()) }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detected {
    pub stacks: Vec<&'static str>,
    pub setup: Vec<String>,
    pub gates: Vec<DetectedGate>,
    /// Commands that rewrite an agent's files before they are committed.
    pub format: Vec<String>,
    pub services: Vec<Service>,
    pub warnings: Vec<String>,
}

/// Projects at the root decide. Below a root with tests, a project gets gates if it is part of the product.
pub fn detect(tree: &Tree) -> Detected {
    let subfolders = wanted::subfolders(tree);
    let jobs = declared::read(&Project::new(tree, ""), &subfolders);
    let root = Project::new(tree, "").with_jobs(&jobs);
    let at_root = DETECTORS.map(|detector| detector(&root));
    let tested_at_root = at_root.each_ref().map(|recipe| recipe.as_ref().is_some_and(Recipe::has_tests));
    let mut claimed: Vec<(usize, String)> = Vec::new();
    for (ecosystem, recipe) in at_root.iter().enumerate() {
        claimed.extend(
            recipe.iter().flat_map(|recipe| &recipe.members).map(|member| (ecosystem, join("", member))),
        );
    }
    let mut found: Vec<(&str, Recipe)> =
        at_root.into_iter().chain([dotnet::detect(&root)]).flatten().map(|recipe| ("", recipe)).collect();
    let root_has_tests = found.iter().any(|(_, recipe)| recipe.has_tests());
    let root_has_gates = found.iter().any(|(_, recipe)| !recipe.gates.is_empty());

    let mut warnings = Vec::new();
    for folder in subfolders {
        let is_in_ci = jobs.iter().any(|job| job.is_ci && job.steps.iter().any(|step| step.folder == folder));
        let is_product = PRODUCT_FOLDERS.contains(&file_name(folder)) || is_in_ci;
        for (ecosystem, detector) in DETECTORS.iter().enumerate() {
            let is_member =
                claimed.iter().any(|(other, outer)| *other == ecosystem && is_within(folder, outer));
            if is_member || (tested_at_root[ecosystem] && !has_own_lock(&root, folder, is_product)) {
                continue;
            }
            let project = Project::new(tree, folder).with_jobs(&jobs);
            let recipe = detector(&project);
            let mut own_warnings = project.into_warnings();
            let adds_gates = |recipe: &Recipe| match root_has_gates && !is_product {
                true => recipe.has_tests(),
                false => !recipe.gates.is_empty(),
            };
            let is_included = is_product || !root_has_tests;
            if is_included {
                warnings.append(&mut own_warnings);
            }
            let Some(recipe) = recipe.filter(adds_gates) else { continue };
            claimed.push((ecosystem, folder.to_owned()));
            if is_included {
                found.push((folder, recipe));
            } else {
                let stack = recipe.stack;
                warnings.push(format!(
                    "The {stack} project in {folder}/ has no gate. Add one if its tests should run."
                ));
            }
        }
    }
    if !found.iter().any(|(_, recipe)| recipe.has_tests() || recipe.has_refused_tests) {
        let adds_gates = |recipe: &Recipe| found.is_empty() || recipe.has_tests();
        found.extend(tasks::detect(&root).filter(adds_gates).map(|recipe| ("", recipe)));
    }
    let warnings = [root.into_warnings(), warnings].concat();
    combine::combine(&Project::new(tree, ""), found, warnings)
}

/// A part of the product that installs on its own is not covered by the root's tests in the same language.
fn has_own_lock(root: &Project, folder: &str, is_product: bool) -> bool {
    let locks =
        ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "go.sum", "uv.lock", "poetry.lock"];
    is_product && locks.iter().any(|name| root.has(&join(folder, name)))
}
