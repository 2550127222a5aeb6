//! The members of a workspace.

use serde_json::Value;

use super::manager::Manager;
use crate::stack::project::{Project, strings};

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

/// The globs of `pnpm-workspace.yaml`, or of the `workspaces` field in either of its forms.
pub(in crate::stack) fn workspace_globs(declared: &Value) -> Vec<&str> {
    strings(declared.get("packages").unwrap_or(declared)).collect()
}

/// Whether one of the globs takes `folder` and none that starts with `!` leaves it out.
pub(in crate::stack) fn is_listed(globs: &[&str], folder: &str) -> bool {
    let mut excluded = globs.iter().filter_map(|glob| glob.strip_prefix('!'));
    globs.iter().any(|glob| glob_matches(glob, folder)) && !excluded.any(|glob| glob_matches(glob, folder))
}

/// Matches a workspace glob, in which `**` is any number of folders and a name may hold one `*`.
fn glob_matches(glob: &str, folder: &str) -> bool {
    fn matches(glob: &[&str], names: &[&str]) -> bool {
        match (glob, names) {
            (["**", rest @ ..], _) => (0..=names.len()).any(|skipped| matches(rest, &names[skipped..])),
            ([pattern, rest @ ..], [name, deeper @ ..]) => {
                let fits = match pattern.split_once('*') {
                    Some((start, end)) => name.strip_prefix(start).is_some_and(|name| name.ends_with(end)),
                    None => pattern == name,
                };
                fits && matches(rest, deeper)
            }
            _ => glob.is_empty() && names.is_empty(),
        }
    }
    let glob: Vec<&str> = glob.split('/').filter(|part| !["", "."].contains(part)).collect();
    matches(&glob, &folder.split('/').collect::<Vec<_>>())
}
