//! `sdlc doctor`: whether work could run here, as the server sees the machine. No agent is started.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use domain::agents::{Launch, Routing};
use domain::api::{Check, Diagnosis, Health};
use domain::config::{self, Config, Sandbox};
use domain::services::Caller;
use domain::{Result, text};

use crate::bootstrap::Markers;
use crate::git::Repo;
use crate::workspace::Workspace;
use crate::{Engine, host};

const OLDEST_GIT: [u32; 2] = [2, 38];

fn good(name: &str, detail: impl Into<String>) -> Check {
    Check { name: name.to_owned(), health: Health::Good, detail: detail.into(), remedy: None }
}

fn bad(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Check {
    Check { health: Health::Bad, remedy: Some(remedy.into()), ..good(name, detail) }
}

fn doubtful(check: Check) -> Check {
    Check { health: Health::Warning, ..check }
}

impl Engine {
    pub(super) async fn examine(&self, caller: &Caller, name: &str) -> Result<Diagnosis> {
        let workspace = match self.find(name).await {
            Ok(found) => Some(self.find_to_change(caller, &found.id).await?),
            Err(_) => None,
        };
        let (config, verdict) = match &workspace {
            Some(workspace) => settings(workspace).await,
            None => {
                let remedy = "Run `sdlc workspace add .` in a repository that you trust.";
                (
                    None,
                    doubtful(bad(
                        "config",
                        "This is no workspace, so its config and gates are unchecked.",
                        remedy,
                    )),
                )
            }
        };
        let assumed = config.clone().unwrap_or_default();
        let mut checks = vec![git().await];
        match workspace.as_ref().and_then(|workspace| workspace.fleet()) {
            Some(fleet) if fleet.workers.is_empty() => {
                checks.push(bad("workers", "None is connected.", "Run `sdlc worker`."))
            }
            Some(fleet) => {
                checks.push(good("workers", text::list(fleet.workers.iter().map(|worker| &worker.name))))
            }
            None => {
                checks.extend(agents(&assumed, workspace.as_ref().map_or(Path::new("/"), |it| &it.repo.root)))
            }
        }
        checks.extend([self.sandbox(&assumed).await, verdict]);
        if let Some((workspace, config)) =
            workspace.zip(config).filter(|(it, _)| it.fleet().is_none_or(|fleet| !fleet.workers.is_empty()))
        {
            checks.push(gates(workspace, config).await?);
        }
        Ok(Diagnosis { checks })
    }

    async fn sandbox(&self, config: &Config) -> Check {
        let detail = "bubblewrap is missing, or may not make namespaces here.";
        let remedy = "On Linux, install the package `bubblewrap` and allow unprivileged user namespaces.";
        match (config.execution.sandbox, self.shared.executor.has_sandbox().await) {
            (Sandbox::Off, _) => {
                doubtful(bad("sandbox", "Off: agents run as you.", "Set execution.sandbox to auto."))
            }
            (_, true) => good("sandbox", "bubblewrap works."),
            (Sandbox::Auto, false) => {
                doubtful(bad("sandbox", format!("{detail} Agents run as you."), remedy))
            }
            (Sandbox::Require, false) => bad("sandbox", format!("It is required, and {detail}"), remedy),
        }
    }
}

async fn git() -> Check {
    let remedy = "Install git 2.38 or newer.";
    let Ok(version) = Repo::git_version().await else { return bad("git", "It was not found.", remedy) };
    let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
    if numbers[..] >= OLDEST_GIT[..] {
        good("git", version)
    } else {
        bad("git", format!("{version} is too old."), remedy)
    }
}

fn agents(config: &Config, dir: &Path) -> Vec<Check> {
    let Some(routing) = Routing::of(config, host::installed_agent) else {
        return vec![bad(
            "agent",
            "None is installed.",
            format!("Run `{}`.", host::install_commands().join("` or `")),
        )];
    };
    let pins = &config.workflow;
    let pins = [&pins.default, &pins.architect, &pins.worker, &pins.helper].into_iter().flatten().cloned();
    let used: BTreeSet<_> =
        routing.routes(config).into_iter().map(|route| route.profile).chain(pins).collect();
    let check = |profile: String| {
        let launch = Launch::of(config, &profile);
        match host::find_agent(&launch, dir) {
            Ok(path) => {
                good("agent", format!("{profile} runs {}. Its sign-in is not checked.", path.display()))
            }
            Err((cause, remedy)) => bad("agent", format!("{profile}: {cause}"), format!("{remedy}.")),
        }
    };
    used.into_iter().map(check).collect()
}

async fn settings(workspace: &Workspace) -> (Option<Config>, Check) {
    let ready = async {
        workspace.bootstrap(Markers::Required).await?;
        let config = workspace.config()?;
        workspace.branches(&config).await?;
        Result::Ok(config)
    };
    match ready.await {
        Ok(config) => (Some(config), good("config", format!("{} is valid.", config::FILE))),
        Err(domain::Error { detail, .. }) => {
            (None, bad("config", detail, "Mend that, then run `sdlc doctor` again."))
        }
    }
}

async fn gates(workspace: Arc<Workspace>, config: Config) -> Result<Check> {
    if config.gates.is_empty() {
        let remedy = format!("Add your tests under `gates` in {}.", config::FILE);
        return Ok(doubtful(bad("gates", "There are none, so every change waits for a review.", remedy)));
    }
    let base = workspace.branches(&config).await?;
    let names = text::list(config.gates.iter().map(|gate| &gate.name));
    let (report, _) = workspace.try_gates(config, base.base.commit).await?;
    Ok(match report.failure {
        None => good("gates", format!("Passed on {}: {names}.", base.base_name)),
        Some(failure) => bad(
            "gates",
            format!("On {}: {}\n{}", base.base_name, failure.detail, failure.evidence.unwrap_or_default()),
            "Commit a fix, or correct the gate. If it needs dependencies or ignored files, add `setup` or `copyFiles`.",
        ),
    })
}
