//! The environment of a Python project: its manager, and the packages that its gates need.

use serde_json::Value;

use super::requirements::{self, List};
use crate::globs::is_listed;
use crate::project::Project;
use crate::shell::{self, quote};
use crate::values::strings;

/// Its name is that of the toolchain.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
pub(super) enum Manager {
    #[strum(serialize = "uv")]
    Uv,
    Poetry,
    #[strum(serialize = "PDM")]
    Pdm,
    Pipenv,
    #[strum(serialize = "pip")]
    Pip,
}

pub(super) struct Environment<'a> {
    pub project: &'a Project<'a>,
    pub manifest: &'a Value,
    pub manager: Manager,
    /// It shares the lock file and the environment of a uv workspace.
    pub is_member: bool,
    pub offered: Vec<(List, Vec<&'a str>)>,
    pub chosen: Vec<List>,
    /// Requirements of the tests that are in none of the lists.
    pub packages: Vec<String>,
    /// What the checks need besides, as arguments of pip.
    pub tools: Vec<String>,
    pub installs_itself: bool,
}

impl<'a> Environment<'a> {
    pub fn new(project: &'a Project<'a>, manifest: &'a Value) -> Self {
        let uses = |tool: &str| manifest["tool"].get(tool).is_some();
        let root = project.root().toml("pyproject.toml").unwrap_or_default();
        let members: Vec<&str> = strings(&root["tool"]["uv"]["workspace"]["members"]).collect();
        let is_member = !project.folder().is_empty() && is_listed(&members, project.folder());
        let manager = if is_member || project.has("uv.lock") || (uses("uv") && !project.has("poetry.lock")) {
            Manager::Uv
        } else if project.has("poetry.lock") || uses("poetry") {
            Manager::Poetry
        } else if project.has("pdm.lock") {
            Manager::Pdm
        } else if project.has("Pipfile") && requirements::files(project).is_empty() {
            Manager::Pipenv
        } else {
            Manager::Pip
        };
        let mut offered = requirements::lists(project, manifest);
        // Beside another manager's lock file, a requirements file is an export of it.
        offered.retain(|(list, _)| manager == Manager::Pip || !matches!(list, List::File(_)));
        let is_installed = |(list, requirements): &&(List, Vec<&str>)| match list {
            List::Main | List::File(_) => !requirements.is_empty(),
            List::Group(name) => name == "dev" && manager == Manager::Uv,
            List::Extra(_) => false,
        };
        let chosen = offered.iter().filter(is_installed).map(|(list, _)| list.clone()).collect();
        Self {
            project,
            manifest,
            manager,
            is_member,
            offered,
            chosen,
            packages: Vec::new(),
            tools: Vec::new(),
            installs_itself: false,
        }
    }

    pub fn offers(&self, package: &str) -> bool {
        self.lists_with(package).next().is_some()
    }

    fn lists_with(&self, package: &str) -> impl Iterator<Item = &(List, Vec<&'a str>)> {
        self.offered
            .iter()
            .filter(move |(_, requirements)| requirements.iter().any(|it| requirements::brings(it, package)))
    }

    pub fn choose(&mut self, list: List) {
        if !self.chosen.contains(&list) {
            self.chosen.push(list);
        }
    }

    /// Chooses a list that has the package, preferring one for tests. Returns whether the package will be
    /// installed.
    pub fn take_from_lists(&mut self, package: &str) -> bool {
        let rank = |(list, requirements): &&(List, Vec<&str>)| {
            let is_for_tests =
                matches!(list, List::Group(name) | List::Extra(name) if name.starts_with("test"));
            (!self.chosen.contains(list), !is_for_tests, requirements.len())
        };
        let list = self.lists_with(package).min_by_key(rank).map(|(list, _)| list.clone());
        list.map(|list| self.choose(list)).is_some()
            || self.packages.iter().any(|it| requirements::brings(it, package))
    }

    pub fn add_tool_file(&mut self, path: &str) {
        let is_installed = self.chosen.contains(&List::File(path.to_owned()));
        if self.manager == Manager::Pip && self.project.has(path) && !is_installed {
            self.add_tool(format!("-r {}", quote(path)));
        }
    }

    fn add_tool(&mut self, argument: String) {
        if !self.tools.contains(&argument) {
            self.tools.push(argument);
        }
    }

    pub fn require(&mut self, package: &str) {
        if !self.take_from_lists(package) {
            self.packages.push(package.to_owned());
        }
    }

    /// Makes a checker available, as `requirement` if no list has it, and gives the command that starts it.
    pub fn tool(&mut self, package: &str, requirement: &str) -> String {
        let is_listed = self.take_from_lists(package);
        if !is_listed && self.manager == Manager::Uv {
            return format!("uv run --no-sync --with {} {package}", shell::word(requirement));
        }
        if !is_listed {
            self.add_tool(shell::word(requirement));
        }
        format!("{}{package}", self.runner())
    }
}
