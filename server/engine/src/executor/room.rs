//! Where one job's commands run, and on what terms: their folder, variables, ports and sandbox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use domain::agents::{Launch, PRESETS, Preset};
use domain::config::Service;
use domain::environment::{self, Variables};
use domain::home;
use domain::secrets::{self, Mask};

use super::ports::{Port, Ports};
use super::process::Launcher;
use super::sandbox::{Access, Kind, Rules, Sandbox};
use super::{Preparation, Site, copies, package_managers, programs};

const PORT: &str = "SDLC_PORT";

#[derive(Clone)]
pub(super) struct Room {
    pub launcher: Launcher,
    pub dir: PathBuf,
    pub sandbox: Option<Sandbox>,
    pub mask: Mask,
    /// What the server's environment gives.
    inherited: Variables,
    /// What the job adds to that.
    own: Variables,
    /// `execution.sandboxReadable` and `sandboxWritable`, which outrank what is hidden by default.
    readable: Vec<String>,
    writable: Vec<String>,
    held: Arc<Held>,
}

/// What is given back when the job ends.
struct Held {
    temp: PathBuf,
    _ports: Vec<Port>,
}

impl Drop for Held {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.temp).ok();
    }
}

/// What a machine gives each of its jobs.
pub(super) struct Host<'a> {
    pub launcher: &'a Launcher,
    pub ports: &'a Ports,
    pub sandbox: Option<Kind>,
    /// The data directory, and the folder of all worktrees.
    pub hidden: &'a [PathBuf],
}

pub(super) fn temp_dir(worktree: &Path) -> PathBuf {
    worktree.with_extension("tmp")
}

impl Room {
    /// For setup, services and gates. `secrets` are what the job is given beside its variables and copied files.
    pub fn new(
        host: Host,
        site: Site,
        terms: &Preparation,
        dir: PathBuf,
        secrets: Vec<String>,
    ) -> Result<Self> {
        let temp = temp_dir(&dir);
        std::fs::remove_dir_all(&temp).ok();
        std::fs::create_dir_all(&temp)?;
        let names = std::iter::once(PORT.to_owned()).chain(terms.services.iter().map(Service::port_variable));
        let ports = names.map(|name| Ok((name, host.ports.take()?))).collect::<Result<Vec<_>>>()?;
        let mut own =
            Variables::from_iter(ports.iter().map(|(name, port)| (name.clone(), port.number.to_string())));
        let held =
            Arc::new(Held { temp: temp.clone(), _ports: ports.into_iter().map(|(_, port)| port).collect() });

        let server = crate::host::variables();
        let inherited = environment::inherited(&server, &terms.pass_env);
        let supplied = package_managers::supply(&terms.package_managers, &temp)?;
        own.insert("PATH".to_owned(), programs::search_path(&server, supplied)?);

        let sandbox = host.sandbox.map(|kind| {
            let mut rules = Rules::usual(&server);
            rules.add(Access::Read, [site.repo.root.clone(), site.repo.git_dir.clone()]);
            rules.add(Access::Hide, host.hidden.iter().cloned().chain([site.worktrees.to_owned()]));
            rules.add(Access::Write, [dir.clone(), temp.clone()]);
            Sandbox { kind, rules, temp }
        });
        own.extend(sandbox.iter().map(|it| ("TMPDIR".to_owned(), it.temp_inside().display().to_string())));
        if !server.contains_key("GEM_HOME") {
            let gems = sandbox.iter().filter_map(|it| it.rules.gem_home());
            own.extend(gems.map(|dir| ("GEM_HOME".to_owned(), dir.display().to_string())));
        }

        let passed = terms.pass_env.iter().filter_map(|name| server.get(name).cloned());
        let in_files = copies::texts(&site.repo.root, &terms.copy_files);
        let in_files = Vec::from_iter(in_files.iter().flat_map(|text| secrets::in_env_file(text)));
        // A path says where something is, and is no secret.
        let is_no_path = |value: &String| !(value.starts_with('/') && Path::new(value).exists());
        let all = passed.chain(in_files).chain(secrets).chain(environment::network_secrets(&inherited));
        let mut room = Self {
            launcher: host.launcher.clone(),
            dir,
            sandbox,
            mask: Mask::new(all.filter(is_no_path)),
            inherited,
            own,
            readable: terms.readable.clone(),
            writable: terms.writable.clone(),
            held,
        };
        room.hide_credentials(&terms.pass_env, |_| true);
        Ok(room)
    }

    /// An agent gets its profile's variables in place of setup's, and may also write its run's folder and its state.
    pub fn for_agent(&self, launch: &Launch, artifacts: &Path) -> Self {
        let server = crate::host::variables();
        let passed = launch.passed_variables(&server, &crate::host::agent_settings(launch));
        let mut room = Self { inherited: environment::inherited(&server, &passed), ..self.clone() };
        let preset = launch.preset();
        let password = preset.and_then(|preset| preset.password_variable);
        room.own.extend(password.map(|name| (name.to_owned(), crate::new_secret())));
        room.own.extend(launch.env.clone());
        let variables = room.variables();
        if let Some(Sandbox { rules, .. }) = &mut room.sandbox {
            rules.add(Access::Write, [artifacts.to_owned()]);
            rules.add_in_home(Access::Hide, &[home::INDEX_CREDENTIALS]);
        }
        // A command of the user's own may well run one of the known agents.
        room.hide_credentials(&passed, |name| preset.is_some_and(|own| own.name != name));
        if let Some((Sandbox { rules, .. }, preset)) = room.sandbox.as_mut().zip(preset) {
            let named = |name: &&str| variables.get(*name).map(PathBuf::from);
            rules.add_in_home(Access::Write, &state_paths(preset, &variables));
            rules.add(Access::Write, preset.config_variables.iter().filter_map(named));
        }
        room
    }

    /// The service's own port is its `SDLC_PORT`, and it gets an empty folder for its data.
    pub fn for_service(&self, service: &Service) -> Result<Self> {
        let data = self.held.temp.join(format!("service-{}", service.name));
        std::fs::remove_dir_all(&data).ok();
        std::fs::create_dir_all(&data)?;
        let mut room = self.clone();
        room.own.extend(service.env.clone());
        room.own.insert(PORT.to_owned(), self.own[&service.port_variable()].clone());
        room.own.insert("SDLC_SERVICE_DIR".to_owned(), data.display().to_string());
        Ok(room)
    }

    pub fn port(&self) -> u16 {
        self.own[PORT].parse().unwrap_or_default()
    }

    pub fn variables(&self) -> Variables {
        self.inherited.clone().into_iter().chain(self.own.clone()).collect()
    }

    /// `also` are the names of variables that count as given even where they are not set.
    fn hide_credentials(&mut self, also: &[String], is_other_agent: impl Fn(&str) -> bool) {
        let variables = self.variables();
        let Some(Sandbox { rules, .. }) = &mut self.sandbox else { return };
        let names = Vec::from_iter(variables.keys().chain(also).map(String::as_str));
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
    let place = |path: &&str| {
        let moved = |(name, usual): &(&str, &str)| {
            Some(format!("{}{}", variables.get(*name)?, path.strip_prefix(usual)?))
        };
        folders.iter().find_map(moved).unwrap_or_else(|| (*path).to_owned())
    };
    preset.state_paths.iter().map(place).collect()
}
