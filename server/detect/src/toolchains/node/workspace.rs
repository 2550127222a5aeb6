//! A package with its members, and what its declared steps run.

use super::manager::Manager;
use super::members::{DEPENDENCY_TABLES, Package};
use super::scripts::{Scripts, Trace};
use crate::job::JobStep;
use crate::paths::is_within;
use crate::project::Project;
use crate::shell::Step;
use crate::values::keys;

/// With more members than this, one gate checks them all.
const MAX_MEMBER_GATES: usize = 12;

pub(super) struct Workspace<'a> {
    pub project: &'a Project<'a>,
    pub manager: Manager,
    pub scripts: Scripts<'a>,
}

impl<'a> Workspace<'a> {
    pub fn members(&self) -> &'a [Package<'a>] {
        &self.scripts.0[1..]
    }

    /// Whether that many members may each get their own gate. Every manifest must have been read, or a member
    /// could be left without one.
    pub fn can_split(&self, gates: usize) -> bool {
        let mut manifests = self.project.files().filter(|path| path.ends_with("/package.json"));
        (2..=MAX_MEMBER_GATES).contains(&gates) && manifests.all(|path| self.project.text(path).is_some())
    }

    /// Whether a member depends on another.
    pub fn is_linked(&self) -> bool {
        let tables =
            self.members().iter().flat_map(|member| DEPENDENCY_TABLES.map(|table| &member.manifest[table]));
        tables.flat_map(keys).any(|name| self.members().iter().any(|member| member.manifest["name"] == name))
    }

    /// What a declared step runs, if it runs here. Its variables are left to the caller.
    pub fn trace(&self, step: &Step) -> Option<Trace> {
        let own = self.project.folder();
        let folder =
            step.folder.get(own.len()..).filter(|_| is_within(&step.folder, own))?.trim_start_matches('/');
        let is_package = self.scripts.0.iter().any(|package| package.folder == folder);
        let step = Step { folder: folder.to_owned(), env: Default::default(), ..step.clone() };
        is_package.then(|| self.scripts.of_step(&step))
    }

    pub fn declared(&self) -> impl Iterator<Item = (JobStep<'a>, Trace)> {
        self.project.declared().filter_map(|found| Some((found, self.trace(found.step)?)))
    }

    /// Runs `script` in the members that pass `is_usable`.
    pub fn run_in_members(&self, script: &str, is_usable: impl Fn(&Package) -> bool) -> Option<String> {
        let usable = self.members().iter().filter(|member| is_usable(member));
        let commands: Vec<String> = usable.map(|member| self.manager.run_in(member.folder, script)).collect();
        if commands.is_empty() {
            return None;
        }
        // Prefer one command for all, which also covers members added later, unless it would run an unusable
        // script.
        let all_usable =
            self.members().iter().all(|one| one.manifest["scripts"].get(script).is_none() || is_usable(one));
        Some(self.manager.run_in_all(script).filter(|_| all_usable).unwrap_or_else(|| commands.join(" && ")))
    }
}
