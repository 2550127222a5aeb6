//! Recognises a JavaScript project, and proposes its setup and gates.

use super::manager::Manager;
use super::members::{self, DEPENDENCY_TABLES, Package};
use super::scripts::Scripts;
use super::workspace::Workspace;
use super::{checks, test_gates};
use crate::project::Project;
use crate::proposal::Proposal;
use crate::values::keys;

pub(crate) fn detect(project: &Project) -> Option<Proposal> {
    if !project.has_any(&["package.json", "pnpm-workspace.yaml"]) {
        return None;
    }
    let manifest = project.json("package.json").unwrap_or_default();
    let manager = Manager::of(project, &manifest);
    let mut packages = members::members(project, &manifest, manager);
    let mut proposal = Proposal::new(manager.program());
    proposal.members = packages.iter().map(|member| member.folder.to_owned()).collect();

    let has_dependencies = DEPENDENCY_TABLES.iter().any(|table| keys(&manifest[table]).next().is_some());
    // Members need linking to each other, and Berry runs no script before an install.
    if has_dependencies || !packages.is_empty() || manager == Manager::YarnBerry {
        proposal.setup.push(manager.install(manager.is_locked(project)).to_owned());
        if manager != Manager::YarnBerry {
            project.expect_ignored("node_modules");
        }
    }
    packages.insert(0, Package { folder: "", manifest });
    let workspace = Workspace { project, manager, scripts: Scripts(&packages) };
    test_gates::add(&workspace, &mut proposal);
    checks::add(&workspace, &mut proposal);
    Some(proposal)
}
