//! Finds the projects of a repository, and decides which of them get gates.

use crate::detected::Detected;
use crate::paths::{file_name, is_within, join};
use crate::project::Project;
use crate::proposal::Proposal;
use crate::toolchains::{cargo, dotnet, go, jvm, node, php, python, ruby, task_runners};
use crate::tree::Tree;
use crate::{combine, declared, wanted};

/// The usual names for the part of a product that runs in a browser or on a server.
const PRODUCT_FOLDERS: [&str; 10] =
    ["web", "webapp", "webui", "ui", "frontend", "client", "dashboard", "backend", "server", "api"];

type Detector = fn(&Project) -> Option<Proposal>;

/// The ecosystems in which a project is one folder. .NET finds its own projects, at any depth.
const DETECTORS: [Detector; 7] =
    [node::detect, cargo::detect, go::detect, python::detect, jvm::detect, ruby::detect, php::detect];

/// Proposes commands for the projects at the root and in subfolders. If the root has tests, a project in a
/// subfolder gets gates only if its folder has a usual product name or CI runs something in it.
pub fn detect(tree: &Tree) -> Detected {
    let subfolders = wanted::subfolders(tree);
    let jobs = declared::read(&Project::new(tree, ""), &subfolders);
    let root = Project::new(tree, "").with_jobs(&jobs);
    let at_root = DETECTORS.map(|detector| detector(&root));
    let tested_at_root =
        at_root.each_ref().map(|proposal| proposal.as_ref().is_some_and(Proposal::has_tests));
    let mut claimed: Vec<(usize, String)> = Vec::new();
    for (ecosystem, proposal) in at_root.iter().enumerate() {
        claimed.extend(
            proposal
                .iter()
                .flat_map(|proposal| &proposal.members)
                .map(|member| (ecosystem, join("", member))),
        );
    }
    let mut found: Vec<(&str, Proposal)> =
        at_root.into_iter().chain([dotnet::detect(&root)]).flatten().map(|proposal| ("", proposal)).collect();
    let root_has_tests = found.iter().any(|(_, proposal)| proposal.has_tests());
    let root_has_gates = found.iter().any(|(_, proposal)| !proposal.gates.is_empty());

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
            let proposal = detector(&project);
            let mut own_warnings = project.into_warnings();
            let adds_gates = |proposal: &Proposal| match root_has_gates && !is_product {
                true => proposal.has_tests(),
                false => !proposal.gates.is_empty(),
            };
            let is_included = is_product || !root_has_tests;
            if is_included {
                warnings.append(&mut own_warnings);
            }
            let Some(proposal) = proposal.filter(adds_gates) else { continue };
            claimed.push((ecosystem, folder.to_owned()));
            if is_included {
                found.push((folder, proposal));
            } else {
                let toolchain = proposal.toolchain;
                warnings.push(format!(
                    "The {toolchain} project in {folder}/ has no gate. Add one if its tests should run."
                ));
            }
        }
    }
    if !found.iter().any(|(_, proposal)| proposal.has_tests() || proposal.has_refused_tests) {
        let adds_gates = |proposal: &Proposal| found.is_empty() || proposal.has_tests();
        found.extend(task_runners::detect(&root).filter(adds_gates).map(|proposal| ("", proposal)));
    }
    let warnings = [root.into_warnings(), warnings].concat();
    combine::combine(&Project::new(tree, ""), found, warnings)
}

/// A part of the product with its own lock file is not covered by the root's tests in the same language.
fn has_own_lock(root: &Project, folder: &str, is_product: bool) -> bool {
    let locks =
        ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "go.sum", "uv.lock", "poetry.lock"];
    is_product && locks.iter().any(|name| root.has(&join(folder, name)))
}
