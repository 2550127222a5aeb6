//! JavaScript projects and workspaces under npm, pnpm, Yarn or Bun.

mod checks;
mod manager;
mod programs;
mod scripts;
mod testing;
mod workspace;

pub(super) use workspace::{is_listed, workspace_globs};

use super::declared::Found;
use super::project::{Project, is_within, keys};
use super::recipe::Recipe;
use super::shell::Step;
use manager::Manager;
use scripts::{Scripts, Trace};
use workspace::Package;

pub(super) const DEPENDENCY_TABLES: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

/// With more members than this, one gate checks them all.
const MAX_MEMBER_GATES: usize = 12;

/// A package with its members, if it has any.
struct Workspace<'a> {
    project: &'a Project<'a>,
    manager: Manager,
    scripts: Scripts<'a>,
}

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    if !project.has_any(&["package.json", "pnpm-workspace.yaml"]) {
        return None;
    }
    let manifest = project.json("package.json").unwrap_or_default();
    let manager = Manager::of(project, &manifest);
    let mut packages = workspace::members(project, &manifest, manager);
    let mut recipe = Recipe::new(manager.program());
    recipe.members = packages.iter().map(|member| member.folder.to_owned()).collect();

    let has_dependencies = DEPENDENCY_TABLES.iter().any(|table| keys(&manifest[table]).next().is_some());
    // Members need linking to each other, and Berry runs no script before an install.
    if has_dependencies || !packages.is_empty() || manager == Manager::YarnBerry {
        recipe.setup.push(manager.install(manager.is_locked(project)).to_owned());
        if manager != Manager::YarnBerry {
            project.expect_ignored("node_modules");
        }
    }
    packages.insert(0, Package { folder: "", manifest });
    let workspace = Workspace { project, manager, scripts: Scripts(&packages) };
    testing::add(&workspace, &mut recipe);
    checks::add(&workspace, &mut recipe);
    Some(recipe)
}

impl<'a> Workspace<'a> {
    fn members(&self) -> &'a [Package<'a>] {
        &self.scripts.0[1..]
    }

    /// Whether that many members may each get a gate. One that was not read would be left with none.
    fn can_split(&self, gates: usize) -> bool {
        let mut manifests = self.project.files().filter(|path| path.ends_with("/package.json"));
        (2..=MAX_MEMBER_GATES).contains(&gates) && manifests.all(|path| self.project.text(path).is_some())
    }

    /// Whether a member depends on another.
    fn is_linked(&self) -> bool {
        let tables =
            self.members().iter().flat_map(|member| DEPENDENCY_TABLES.map(|table| &member.manifest[table]));
        tables.flat_map(keys).any(|name| self.members().iter().any(|member| member.manifest["name"] == name))
    }

    /// What a declared step runs, if it runs here. Its variables are left to the caller.
    fn trace(&self, step: &Step) -> Option<Trace> {
        let own = self.project.folder();
        let folder =
            step.folder.get(own.len()..).filter(|_| is_within(&step.folder, own))?.trim_start_matches('/');
        let is_package = self.scripts.0.iter().any(|package| package.folder == folder);
        let step = Step { folder: folder.to_owned(), env: Default::default(), ..step.clone() };
        is_package.then(|| self.scripts.of_step(&step))
    }

    fn declared(&self) -> impl Iterator<Item = (Found<'a>, Trace)> {
        self.project.declared().filter_map(|found| Some((found, self.trace(found.step)?)))
    }

    /// Runs `script` in the members that pass `is_usable`.
    fn run_in_members(&self, script: &str, is_usable: impl Fn(&Package) -> bool) -> Option<String> {
        let usable = self.members().iter().filter(|member| is_usable(member));
        let commands: Vec<String> = usable.map(|member| self.manager.run_in(member.folder, script)).collect();
        if commands.is_empty() {
            return None;
        }
        // One command for all also covers later members, but it would run a placeholder too.
        let all_usable =
            self.members().iter().all(|one| one.manifest["scripts"].get(script).is_none() || is_usable(one));
        Some(self.manager.run_in_all(script).filter(|_| all_usable).unwrap_or_else(|| commands.join(" && ")))
    }
}
