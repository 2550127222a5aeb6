//! The environment of one job's commands: their folder, variables, ports and sandbox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use api::config::Service;
use domain::agents::{Launch, PRESETS, Preset};
use domain::environment::{self, Variables};
use domain::home;
use domain::secrets::{self, Mask};

use super::ports::{Port, Ports};
use super::programs;
use super::supervised::Launcher;
use crate::job::{JobContext, Preparation};
use crate::sandbox::{Access, Kind, Rules, Sandbox};
use crate::worktree_paths::temp_dir;
use crate::{copy_files, package_managers};

const PORT_VARIABLE: &str = "SDLC_PORT";
const RUN_DIR_VARIABLE: &str = "SDLC_RUN_DIR";

#[derive(Clone)]
pub(crate) struct JobEnvironment {
    pub launcher: Launcher,
    pub dir: PathBuf,
    pub sandbox: Option<Sandbox>,
    pub mask: Mask,
    /// The variables that are passed on from the server's environment.
    inherited: Variables,
    /// The variables that the job adds.
    added: Variables,
    /// `execution.sandboxReadable` and `sandboxWritable`, which override what is hidden by default.
    readable: Vec<String>,
    writable: Vec<String>,
    resources: Arc<JobResources>,
}

/// The ports are released when the job ends. The temporary folder goes with the claim on the worktree.
struct JobResources {
    temp: PathBuf,
    _ports: Vec<Port>,
}

/// What a machine gives each of its jobs.
pub(crate) struct MachineResources<'a> {
    pub launcher: &'a Launcher,
    pub ports: &'a Ports,
    pub sandbox: Option<Kind>,
    /// The data directory, and the folder of all worktrees.
    pub hidden: &'a [PathBuf],
}

impl JobEnvironment {
    /// The environment for setup and gates. `secrets` are masked in the output, as are passed variables and
    /// copied files.
    pub fn new(
        machine: MachineResources,
        context: JobContext,
        preparation: &Preparation,
        dir: PathBuf,
        secrets: Vec<String>,
    ) -> Result<Self> {
        let temp = temp_dir(&dir);
        std::fs::remove_dir_all(&temp).ok();
        std::fs::create_dir_all(temp.join("run"))?;
        let names = std::iter::once(PORT_VARIABLE.to_owned())
            .chain(preparation.services.iter().map(Service::port_variable));
        let ports = names.map(|name| Ok((name, machine.ports.take()?))).collect::<Result<Vec<_>>>()?;
        let mut added =
            Variables::from_iter(ports.iter().map(|(name, port)| (name.clone(), port.number.to_string())));
        let resources = Arc::new(JobResources {
            temp: temp.clone(),
            _ports: ports.into_iter().map(|(_, port)| port).collect(),
        });

        added.insert(RUN_DIR_VARIABLE.to_owned(), temp.join("run").display().to_string());
        let server = crate::host::variables();
        let inherited = environment::inherited(&server, &preparation.pass_env);
        let supplied = package_managers::supply(&preparation.package_managers, &temp)?;
        added.insert("PATH".to_owned(), programs::search_path(&server, supplied)?);

        let sandbox = machine.sandbox.map(|kind| {
            let mut rules = Rules::base(&server);
            rules.add(Access::Read, [context.repo.root.clone(), context.repo.git_dir.clone()]);
            rules.add(Access::Hide, machine.hidden.iter().cloned().chain([context.worktrees.to_owned()]));
            rules.add(Access::Write, [dir.clone(), temp.clone()]);
            Sandbox { kind, rules, temp }
        });
        added.extend(sandbox.iter().map(|it| ("TMPDIR".to_owned(), it.temp_inside().display().to_string())));
        // A sandbox makes the user's global git settings read-only. Without one, writes must go elsewhere.
        if sandbox.is_none() && !inherited.contains_key("GIT_CONFIG_GLOBAL") {
            let file = resources.temp.join("gitconfig");
            std::fs::write(&file, git::global_config(server.get("XDG_CONFIG_HOME").map(String::as_str)))?;
            added.insert("GIT_CONFIG_GLOBAL".to_owned(), file.display().to_string());
        }
        if !server.contains_key("GEM_HOME") {
            let gems = sandbox.iter().filter_map(|it| it.rules.gem_home());
            added.extend(gems.map(|dir| ("GEM_HOME".to_owned(), dir.display().to_string())));
        }

        let passed = preparation.pass_env.iter().filter_map(|name| server.get(name).cloned());
        let in_files = copy_files::texts(&context.repo.root, &preparation.copy_files);
        let in_files = Vec::from_iter(in_files.iter().flat_map(|text| secrets::in_env_file(text)));
        // A value that is an existing path is not a secret.
        let is_no_path = |value: &String| !(value.starts_with('/') && Path::new(value).exists());
        let all = passed.chain(in_files).chain(secrets).chain(environment::network_secrets(&inherited));
        let mut created = Self {
            launcher: machine.launcher.clone(),
            dir,
            sandbox,
            mask: Mask::new(all.filter(is_no_path)),
            inherited,
            added,
            readable: preparation.readable.clone(),
            writable: preparation.writable.clone(),
            resources,
        };
        created.hide_credentials(&preparation.pass_env, |_| true);
        Ok(created)
    }

    /// An agent gets its profile's variables in place of setup's, and may also write its run's folder and its state.
    pub fn for_agent(&self, launch: &Launch, artifacts: &Path) -> Self {
        let server = crate::host::variables();
        let passed = launch.passed_variables(&server, &crate::host::agent_settings(launch));
        let mut derived = Self { inherited: environment::inherited(&server, &passed), ..self.clone() };
        let preset = launch.preset();
        let password = preset.and_then(|preset| preset.password_variable);
        derived.added.extend(password.map(|name| (name.to_owned(), crate::new_secret())));
        derived.added.extend(launch.env.clone());
        derived.added.insert(RUN_DIR_VARIABLE.to_owned(), artifacts.display().to_string());
        let variables = derived.variables();
        if let Some(Sandbox { rules, .. }) = &mut derived.sandbox {
            rules.add(Access::Write, [artifacts.to_owned()]);
            rules.add_in_home(Access::Hide, &[home::INDEX_CREDENTIALS]);
        }
        // A custom command may run any of the known agents, so none of their state is hidden from it.
        derived.hide_credentials(&passed, |name| preset.is_some_and(|preset| preset.name != name));
        if let Some((Sandbox { rules, .. }, preset)) = derived.sandbox.as_mut().zip(preset) {
            let named = |name: &&str| variables.get(*name).map(PathBuf::from);
            rules.add_in_home(Access::Write, &state_paths(preset, &variables));
            rules.add(Access::Write, preset.config_variables.iter().filter_map(named));
        }
        derived
    }

    /// The service's own port is its `SDLC_PORT`, and it gets an empty folder for its data.
    pub fn for_service(&self, service: &Service) -> Result<Self> {
        let data = self.resources.temp.join(format!("service-{}", service.name));
        std::fs::remove_dir_all(&data).ok();
        std::fs::create_dir_all(&data)?;
        let mut derived = self.clone();
        derived.added.extend(service.env.clone());
        derived.added.insert(PORT_VARIABLE.to_owned(), self.added[&service.port_variable()].clone());
        derived.added.insert("SDLC_SERVICE_DIR".to_owned(), data.display().to_string());
        Ok(derived)
    }

    pub fn port(&self) -> u16 {
        self.added[PORT_VARIABLE].parse().unwrap_or_default()
    }

    /// Where its commands leave screenshots.
    pub fn run_dir(&self) -> &Path {
        Path::new(&self.added[RUN_DIR_VARIABLE])
    }

    pub fn variables(&self) -> Variables {
        self.inherited.clone().into_iter().chain(self.added.clone()).collect()
    }

    /// Hides the credentials in the home directory that the job's variables do not call for. The variables in
    /// `passed` count even if they are not set.
    fn hide_credentials(&mut self, passed: &[String], is_other_agent: impl Fn(&str) -> bool) {
        let variables = self.variables();
        let Some(Sandbox { rules, .. }) = &mut self.sandbox else { return };
        let names = Vec::from_iter(variables.keys().chain(passed).map(String::as_str));
        for (path, is_needed) in home::credentials(&names) {
            rules.add_in_home(if is_needed { Access::Read } else { Access::Hide }, &[path]);
            let renewed = home::RENEWED_TOKENS.iter().filter(|inside| inside.starts_with(path));
            rules.add_in_home(if is_needed { Access::Write } else { Access::Hide }, &Vec::from_iter(renewed));
        }
        for preset in PRESETS {
            let access = if is_other_agent(preset.name) { Access::Hide } else { Access::Read };
            rules.add_in_home(access, &state_paths(&preset, &variables));
        }
        rules.add_in_home(Access::Read, &self.readable);
        rules.add_in_home(Access::Write, &self.writable);
    }
}

/// Where an agent keeps its sign-in and its sessions, given that the XDG variables may have moved them.
fn state_paths(preset: &Preset, variables: &Variables) -> Vec<String> {
    let folders = [
        ("XDG_DATA_HOME", ".local/share"),
        ("XDG_STATE_HOME", ".local/state"),
        ("XDG_CONFIG_HOME", ".config"),
    ];
    let resolve = |path: &&str| {
        let moved = |(name, default): &(&str, &str)| {
            Some(format!("{}{}", variables.get(*name)?, path.strip_prefix(default)?))
        };
        folders.iter().find_map(moved).unwrap_or_else(|| (*path).to_owned())
    };
    preset.state_paths.iter().map(resolve).collect()
}
