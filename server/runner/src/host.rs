//! Finds out what this machine has: cores, memory and coding agents. It starts no agent to do so.

use std::io::Read;
use std::path::{Path, PathBuf};

use api::Host;
use api::config::Config;
use domain::agents::{Launch, PRESETS, Preset};
use domain::environment::Variables;
use domain::limits::Machine;
use serde_json::Value;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

pub fn machine() -> Machine {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let memory = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    Machine { cores, memory_gib: (memory >> 30) as u32 }
}

/// The bytes that may still be written under `dir`. `None` if that is not known.
pub fn free_bytes(dir: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(dir).ok().filter(|disk| disk.f_blocks > 0)?;
    let has_no_inodes = disk.f_files > 0 && disk.f_favail == 0;
    Some(if has_no_inodes { 0 } else { disk.f_bavail.saturating_mul(disk.f_frsize) })
}

fn is_installed(program: &str) -> bool {
    which::which(program).is_ok()
}

pub fn installed_agent() -> Option<&'static str> {
    PRESETS.iter().find(|preset| is_installed(preset.command[0])).map(|preset| preset.name)
}

/// The commands that install an agent. If a vendor's own program is installed, only its adapter is offered.
pub fn install_commands() -> Vec<String> {
    let (with_vendor_program, others): (Vec<&Preset>, _) =
        PRESETS.iter().partition(|preset| is_installed(preset.vendor_program));
    if with_vendor_program.is_empty() { others } else { with_vendor_program }
        .iter()
        .map(|preset| preset.install())
        .collect()
}

/// The program that a profile runs from `dir`, or the cause and the remedy when it cannot be started.
pub fn find_agent(launch: &Launch, dir: &Path) -> Result<PathBuf, (String, String)> {
    let path = launch.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
    let find = |program: &str| which::which_in(program, path.as_ref(), dir).ok();
    let remedy = |verb| match launch.preset() {
        Some(preset) => format!("{verb} it with `{}`", preset.install()),
        None => format!("{verb} it, or correct agents.{}.command", launch.profile),
    };
    let program = launch.program();
    let found = find(&program)
        .ok_or_else(|| (format!("The agent program `{program}` was not found."), remedy("Install")))?;
    match interpreter(&found).filter(|interpreter| find(interpreter).is_none()) {
        Some(missing) => Err((
            format!("The agent program `{program}` needs `{missing}`, which was not found."),
            remedy("Reinstall"),
        )),
        None => Ok(found),
    }
}

/// What a script's `#!` line runs, directly or through `env`.
fn interpreter(script: &Path) -> Option<String> {
    let mut start = Vec::new();
    std::fs::File::open(script).ok()?.take(256).read_to_end(&mut start).ok()?;
    let line =
        String::from_utf8_lossy(start.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?).into_owned();
    let mut words = line.split([' ', '\t']).filter(|word| !word.is_empty());
    let first = words.next()?;
    let named = if first.ends_with("/env") {
        words.find(|word| !word.starts_with('-') && !word.contains('='))?
    } else {
        first
    };
    // A carriage return is part of the name. Showing it points the user to the script's line endings.
    Some(named.replace('\r', "\\r"))
}

pub fn variables() -> Variables {
    std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .collect()
}

/// `variables` are those that the agent will see.
pub fn settings_file(preset: &Preset, variables: &Variables) -> Option<PathBuf> {
    let (moved_by, in_home, file) = preset.settings;
    let folder =
        variables.get(moved_by).map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(in_home)));
    Some(folder?.join(file))
}

/// The text of the settings of a profile's agent. Empty if it has none.
pub fn agent_settings(launch: &Launch) -> String {
    let variables = variables().into_iter().chain(launch.env.clone()).collect();
    let file = launch.preset().and_then(|preset| settings_file(preset, &variables));
    file.filter(|file| file.is_file()).and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default()
}

pub fn agent_secrets(launch: &Launch) -> Vec<String> {
    launch.secrets(&variables(), &agent_settings(launch))
}

/// The version of the npm package that holds a preset's program.
pub fn package_version(preset: &Preset, program: &Path) -> Option<String> {
    let version = |dir: &Path| {
        let manifest: Value = serde_json::from_slice(&std::fs::read(dir.join("package.json")).ok()?).ok()?;
        manifest["version"].as_str().filter(|_| manifest["name"] == preset.package).map(str::to_owned)
    };
    program.canonicalize().ok()?.ancestors().find_map(version)
}

pub fn resolve() -> Host {
    let agent = installed_agent();
    Host { agent: agent.map(str::to_owned), model: agent.and_then(configured_model) }
}

/// The model that the agent's own settings name.
fn configured_model(agent: &str) -> Option<String> {
    let text = agent_settings(&Launch::of(&Config::default(), agent));
    let settings: Value = serde_json::from_str(&text).ok().or_else(|| toml::from_str(&text).ok())?;
    settings["model"]
        .as_str()
        .or(settings["model"]["name"].as_str())
        .or(settings["active_model"].as_str())
        .map(str::to_owned)
}
