//! The part of the config that says how a worktree is set up.

use std::path::Path;

use api::config::{Command, Config, Sandbox, Service};
use domain::caches;
use serde::{Deserialize, Serialize};

use crate::{copy_files, package_managers};

/// This is stored with each job that a worker runs, so a new field needs a default.
#[derive(Clone, Serialize, Deserialize)]
pub struct Preparation {
    pub copy_files: Vec<String>,
    pub(crate) setup: Vec<Command>,
    pub(crate) pass_env: Vec<String>,
    pub(crate) timeout_seconds: u32,
    pub(crate) sandbox: Sandbox,
    pub(crate) writable: Vec<String>,
    #[serde(default)]
    pub(crate) readable: Vec<String>,
    #[serde(default)]
    pub(crate) services: Vec<Service>,
    /// The package managers that the config's commands name. They are supplied if they are missing.
    #[serde(default)]
    pub(crate) package_managers: Vec<String>,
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
        self.copy_files = copy_files::expand(root, &self.copy_files);
    }

    /// A hash of what commands get from outside the commit: the `copyFiles` at `root`, and the values of `passEnv`.
    pub fn outside_inputs(&self, root: &Path) -> String {
        let files = copy_files::expand(root, &self.copy_files);
        let values = Vec::from_iter(self.pass_env.iter().map(|name| std::env::var(name).ok()));
        domain::digest(serde_json::json!([copy_files::fingerprints(root, &files), files, values]).to_string())
    }

    /// The setup commands that run before the services start, and those that run after. A service starts empty,
    /// so the second group runs for every job.
    pub(crate) fn split_setup(&self) -> (&[Command], &[Command]) {
        let before =
            if self.services.is_empty() { self.setup.len() } else { caches::leading_installs(&self.setup) };
        self.setup.split_at(before)
    }

    pub(crate) fn without_setup(&self) -> Self {
        Self { setup: Vec::new(), ..self.clone() }
    }

    /// For a worktree that outlives its job. It lacks the setup commands that need a service.
    pub(crate) fn without_services(&self) -> Self {
        Self { setup: self.split_setup().0.to_vec(), services: Vec::new(), ..self.clone() }
    }

    /// The commands that hold a `../`, as pairs of an empty file name and the command, for linking outside paths.
    pub(crate) fn mentions(&self) -> impl Iterator<Item = (String, String)> {
        self.outward_commands.iter().map(|command| (String::new(), command.clone()))
    }
}
