//! The part of the config that says how a worktree is made ready.

use std::path::Path;

use domain::caches;
use domain::config::{Command, Config, Sandbox, Service};
use serde::{Deserialize, Serialize};

use super::{copies, package_managers};

/// A job that is out with a worker is stored with this, so a new field needs a default.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Preparation {
    pub copy_files: Vec<String>,
    pub(super) setup: Vec<Command>,
    pub(super) pass_env: Vec<String>,
    pub(super) timeout_seconds: u32,
    pub(super) sandbox: Sandbox,
    pub(super) writable: Vec<String>,
    #[serde(default)]
    pub(super) readable: Vec<String>,
    #[serde(default)]
    pub(super) services: Vec<Service>,
    /// Those that the config's commands name, and that are supplied where they are missing.
    #[serde(default)]
    pub(super) package_managers: Vec<String>,
    /// The config's commands that hold a `../`.
    #[serde(default)]
    outward_commands: Vec<String>,
}

impl From<&Config> for Preparation {
    fn from(config: &Config) -> Self {
        let agents = config.agents.values().filter_map(|profile| profile.command.as_ref());
        let commands = config.commands().chain(agents).map(ToString::to_string);
        Self {
            copy_files: config.copy_files.clone(),
            setup: config.setup.clone(),
            pass_env: config.execution.pass_env.clone(),
            timeout_seconds: config.execution.run_timeout_seconds,
            sandbox: config.execution.sandbox,
            writable: config.execution.sandbox_writable.clone(),
            readable: config.execution.sandbox_readable.clone(),
            services: config.services.clone(),
            package_managers: package_managers::named_in(config),
            outward_commands: commands.filter(|command| command.contains("../")).collect(),
        }
    }
}

impl Preparation {
    /// Replaces the globs and folders in `copy_files` with the files that they name in the checkout at `root`.
    pub fn expand_copies(&mut self, root: &Path) {
        self.copy_files = copies::expand(root, &self.copy_files);
    }

    /// The commands that run before the services start, and those that run after. A service starts empty, so the
    /// latter run for every job.
    pub(super) fn split_setup(&self) -> (&[Command], &[Command]) {
        let before =
            if self.services.is_empty() { self.setup.len() } else { caches::leading_installs(&self.setup) };
        self.setup.split_at(before)
    }

    /// As [`super::neighbours::link`] takes them.
    pub(super) fn mentions(&self) -> impl Iterator<Item = (String, String)> {
        self.outward_commands.iter().map(|command| (String::new(), command.clone()))
    }
}
