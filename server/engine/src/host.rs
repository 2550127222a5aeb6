//! What this machine has: cores, memory, and coding agents. No agent is started to find out.

use std::path::{Path, PathBuf};

use domain::agents::{Launch, PRESETS, Preset};
use domain::api::Host;
use domain::config::Machine;
use serde_json::Value;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

pub(crate) fn machine() -> Machine {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let memory = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    Machine { cores, memory_gib: (memory >> 30) as u32 }
}

fn is_installed(program: &str) -> bool {
    which::which(program).is_ok()
}

pub(crate) fn installed_agent() -> Option<&'static str> {
    PRESETS.iter().find(|preset| is_installed(preset.command[0])).map(|preset| preset.name)
}

/// Someone who has a vendor's program needs only its adapter, so then only that is offered.
pub(crate) fn install_commands() -> Vec<String> {
    let (close, others): (Vec<&Preset>, _) =
        PRESETS.iter().partition(|preset| is_installed(preset.vendor_program));
    if close.is_empty() { others } else { close }.iter().map(|preset| preset.install.to_owned()).collect()
}

/// The program that a profile runs from `dir`, or the cause and the remedy when there is none.
pub(crate) fn find_agent(launch: &Launch, dir: &Path) -> Result<PathBuf, (String, String)> {
    let program = launch.command.argv().into_iter().next().unwrap_or_default();
    let path = launch.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
    which::which_in(&program, path, dir).map_err(|_| {
        let remedy = match launch.preset() {
            Some(preset) => format!("Install it with `{}`", preset.install),
            None => format!("Correct agents.{}.command", launch.profile),
        };
        (format!("The agent program `{program}` was not found."), remedy)
    })
}

pub(crate) fn resolve() -> Host {
    let agent = installed_agent();
    Host { agent: agent.map(str::to_owned), model: agent.and_then(configured_model) }
}

/// The model that the agent's own settings name.
fn configured_model(agent: &str) -> Option<String> {
    let dir = |variable: &str, in_home: &str| {
        std::env::var_os(variable).map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(in_home)))
    };
    let file = match agent {
        "claude" => dir("CLAUDE_CONFIG_DIR", ".claude")?.join("settings.json"),
        "codex" => dir("CODEX_HOME", ".codex")?.join("config.toml"),
        "opencode" => dir("XDG_CONFIG_HOME", ".config")?.join("opencode/opencode.json"),
        _ => std::env::home_dir()?.join(format!(".{agent}/settings.json")),
    };
    let text = std::fs::read_to_string(file).ok()?;
    let settings: Value =
        if agent == "codex" { toml::from_str(&text).ok()? } else { serde_json::from_str(&text).ok()? };
    settings["model"].as_str().or(settings["model"]["name"].as_str()).map(str::to_owned)
}
