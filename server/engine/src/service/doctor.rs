//! `sdlc doctor`: whether work could run here, as the server sees the machine. No agent is started.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use domain::agents::{Launch, Routing};
use domain::api::{Check, Diagnosis, Health};
use domain::board::Checked;
use domain::config::{self, Config, Sandbox};
use domain::services::Caller;
use domain::{Result, text};

use crate::bootstrap::Markers;
use crate::executor::Availability;
use crate::git::Repo;
use crate::workspace::Workspace;
use crate::{Engine, host};

const AGAIN: &str = "Mend that, then run `sdlc doctor` again.";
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
        let root = match &workspace {
            Some(workspace) => Some(workspace.repo.root.clone()),
            None => Repo::discover(Path::new(name)).await.ok().and_then(|found| Some(found.ok()?.root)),
        };
        let (config, verdict) = match &workspace {
            Some(workspace) => settings(workspace).await,
            None => {
                let remedy = "Run `sdlc workspace add .` in a repository that you trust.";
                (None, doubtful(bad("config", "This is no workspace, so its gates are unchecked.", remedy)))
            }
        };
        // It is only read, so it need not be trusted.
        let text =
            root.as_ref().and_then(|root| std::fs::read(root.join(config::FILE)).ok()).unwrap_or_default();
        let (assumed, unreadable) = match config::parse(&String::from_utf8_lossy(&text)) {
            Ok(config) => (config, None),
            Err(error) => (Config::default(), Some(bad("config", error.detail, AGAIN))),
        };
        let mut checks = vec![git().await];
        match workspace.as_ref().and_then(|workspace| workspace.fleet()) {
            Some(fleet) if fleet.workers.is_empty() => {
                checks.push(bad("workers", "None is connected.", "Run `sdlc worker`."))
            }
            Some(fleet) => {
                checks.push(good("workers", text::list(fleet.workers.iter().map(|worker| &worker.name))))
            }
            None if unreadable.is_some() => checks.push(doubtful(bad(
                "agent",
                "Not checked, since the config is not valid.",
                "Correct the config first.",
            ))),
            None => checks.extend(agents(&assumed, root.as_deref().unwrap_or(Path::new("/")))),
        }
        checks.extend([self.sandbox(&assumed).await, unreadable.unwrap_or(verdict)]);
        checks.extend(odd_worktree_dir(&self.shared.data.worktree_root));
        if let Some((workspace, config)) =
            workspace.zip(config).filter(|(it, _)| it.fleet().is_none_or(|fleet| !fleet.workers.is_empty()))
        {
            checks.push(gates(workspace, config).await?);
        }
        Ok(Diagnosis { checks })
    }

    async fn sandbox(&self, config: &Config) -> Check {
        if config.execution.sandbox == Sandbox::Off {
            return doubtful(bad("sandbox", "Off: agents run as you.", "Set execution.sandbox to auto."));
        }
        let Availability { kind, obstacles, remedy } = self.shared.executor.sandbox().await;
        let why = obstacles.join(" ");
        let remedy = remedy.unwrap_or("Run sdlc outside any other sandbox.");
        match kind.map(|kind| kind.name()) {
            Some(name) if obstacles.is_empty() => good("sandbox", format!("{name} works.")),
            Some(name) => doubtful(bad(
                "sandbox",
                format!("{name} works, and protects less than bubblewrap. {why}"),
                remedy,
            )),
            None if self.shared.executor.has_sandbox().await => good("sandbox", "Every worker has one."),
            None if config.execution.sandbox == Sandbox::Require => {
                bad("sandbox", format!("It is required, and there is none. {why}"), remedy)
            }
            None => doubtful(bad("sandbox", format!("There is none, so agents run as you. {why}"), remedy)),
        }
    }
}

fn odd_worktree_dir(root: &Path) -> Option<Check> {
    let detail =
        format!("Worktrees go in {}, and some tools fail under a dot folder or on a space.", root.display());
    let remedy = "Name another folder with --worktree-dir or SDLC_WORKTREE_DIR.";
    (!crate::worktree_dir::is_plain(root)).then(|| doubtful(bad("disk", detail, remedy)))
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
            format!("With Node.js 22 or newer, run `{}`.", host::install_commands().join("` or `")),
        )];
    };
    let pins = &config.workflow;
    let pins = [&pins.default, &pins.architect, &pins.worker, &pins.helper, &pins.planner]
        .into_iter()
        .flatten()
        .cloned();
    let used: BTreeSet<_> =
        routing.routes(config).into_iter().map(|route| route.profile).chain(pins).collect();
    let check = |profile: String| {
        let launch = Launch::of(config, &profile);
        match host::find_agent(&launch, dir) {
            Ok(path) => {
                let runs = format!("{profile} runs {}.", path.display());
                let outdated = launch.preset().and_then(|it| it.outdated(&host::package_version(it, &path)?));
                match (outdated, launch.withheld_keys(&host::variables())) {
                    (Some(outdated), _) => doubtful(bad("agent", runs, outdated)),
                    (_, keys) => good(
                        "agent",
                        format!("{runs} Its sign-in is not checked. {}", keys.unwrap_or_default()).trim_end(),
                    ),
                }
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
        Err(domain::Error { detail, .. }) => (None, bad("config", detail, AGAIN)),
    }
}

async fn gates(workspace: Arc<Workspace>, mut config: Config) -> Result<Check> {
    if config.gates.is_empty() {
        let remedy = format!("Add your tests under `gates` in {}.", config::FILE);
        return Ok(doubtful(bad("gates", "There are none, so every change waits for a review.", remedy)));
    }
    let base = workspace.branches(&config).await?;
    // They run to their end even if the caller leaves.
    let (commit, work) = (base.base.commit, workspace.shared.work.clone());
    let checked =
        work.spawn(async move { anyhow::Ok((workspace.recheck_base(&mut config, &commit).await?, config)) });
    let (failed, config) = checked.await.context("The gates failed to run")??;
    let names = text::list(config.gates.iter().map(|gate| &gate.name));
    Ok(match failed {
        None => good("gates", format!("Passed on {}: {names}.", base.base_name)),
        Some(Checked { failure, .. }) => bad(
            "gates",
            format!("On {}:\n{}", base.base_name, failure.evidence.unwrap_or_default()),
            failure.detail,
        ),
    })
}
