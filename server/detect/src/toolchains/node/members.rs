//! The members of a workspace.

use serde_json::Value;

use super::manager::Manager;
use crate::globs::{is_listed, workspace_globs};
use crate::project::Project;

pub(crate) const DEPENDENCY_TABLES: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

pub(super) struct Package<'a> {
    /// Relative to the workspace, for whose root it is empty.
    pub folder: &'a str,
    pub manifest: Value,
}

pub(super) fn members<'a>(project: &Project<'a>, manifest: &Value, manager: Manager) -> Vec<Package<'a>> {
    let declared = match manager {
        Manager::Pnpm => project.yaml("pnpm-workspace.yaml").unwrap_or_default(),
        _ => manifest["workspaces"].clone(),
    };
    let globs = workspace_globs(&declared);
    let is_member = |folder: &&str| is_listed(&globs, folder);

    let mut members = Vec::new();
    let mut unread = 0;
    for folder in project.files().filter_map(|path| path.strip_suffix("/package.json")).filter(is_member) {
        let path = format!("{folder}/package.json");
        match project.text(&path) {
            Some(_) => members.push(Package { folder, manifest: project.json(&path).unwrap_or_default() }),
            None => unread += 1,
        }
    }
    if unread > 0 {
        let rest =
            format!("has {unread} workspace members that were not read. Check that the gates cover them.");
        project.warn("package.json", &rest);
    }
    members
}
