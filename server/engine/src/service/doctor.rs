//! `sdlc doctor`: whether work could run here, as the server sees the machine. No agent is started.

use domain::BaseBranch;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use api::config::{Config, Sandbox};
use api::services::Caller;
use api::{Check, Diagnosis, Health, Result, config, text};
use domain::agents::{Launch, Routing};
use domain::board::failures::CheckFailure;
use git::Repo;
use runner::{Availability, Executor, host};

use super::registry::Registry;
use crate::bootstrap;
use crate::bootstrap::Toolchain;
use crate::pipeline::base_check;
use crate::shared::Shared;
use crate::workspace::{WHILE_AWAY, Workspace};

const AGAIN: &str = "Mend that, then run `sdlc doctor` again.";
const OLDEST_GIT: [u32; 2] = [2, 38];

pub(super) async fn examine(
    registry: &Registry,
    shared: &Shared,
    caller: &Caller,
    name: &str,
) -> Result<Diagnosis> {
    let workspace = match registry.find(name).await {
        Ok(found) => Some(registry.find_to_change(caller, &found.id).await?),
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
            (None, as_warning(bad("config", "This is no workspace, so its gates are unchecked.", remedy)))
        }
    };
    // The config of a folder that is no workspace is safe to read, since none of its commands runs.
    let in_force =
        workspace.as_ref().and_then(|workspace| workspace.config.text().ok()).map(String::into_bytes);
    let text = in_force.or_else(|| std::fs::read(root.as_ref()?.join(config::FILE)).ok()).unwrap_or_default();
    let (assumed, unreadable) = match config_file::parse(&String::from_utf8_lossy(&text)) {
        Ok(config) => (config, None),
        Err(error) => (Config::default(), Some(bad("config", error.detail, AGAIN))),
    };
    let mut checks = vec![git().await];
    match workspace.as_ref().and_then(|workspace| workspace.executor.worker_pool()) {
        Some(pool) if pool.workers.is_empty() => {
            checks.push(bad("workers", "None is connected.", "Run `sdlc worker`."))
        }
        Some(pool) => {
            checks.push(good("workers", text::list(pool.workers.iter().map(|worker| &worker.name))))
        }
        None if unreadable.is_some() => checks.push(as_warning(bad(
            "agent",
            "Not checked, since the config is not valid.",
            "Correct the config first.",
        ))),
        None => checks.extend(agents(&assumed, root.as_deref().unwrap_or(Path::new("/")))),
    }
    checks.extend([sandbox(&*shared.executor, &assumed).await, unreadable.unwrap_or(verdict)]);
    checks.extend(odd_worktree_dir(&shared.data.worktree_root));
    if let Some((workspace, config)) = workspace.as_ref().zip(config.as_ref()) {
        checks.extend(hidden_version(&workspace.repo, config).await?);
    }
    if let Some((workspace, config)) = workspace
        .zip(config)
        .filter(|(it, _)| it.executor.worker_pool().is_none_or(|pool| !pool.workers.is_empty()))
    {
        checks.push(gates(workspace, config).await?);
    }
    Ok(Diagnosis { checks })
}

fn good(name: &str, detail: impl Into<String>) -> Check {
    Check { name: name.to_owned(), health: Health::Good, detail: detail.into(), remedy: None }
}

fn bad(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Check {
    Check { health: Health::Bad, remedy: Some(remedy.into()), ..good(name, detail) }
}

fn as_warning(check: Check) -> Check {
    Check { health: Health::Warning, ..check }
}

fn odd_worktree_dir(root: &Path) -> Option<Check> {
    let detail =
        format!("Worktrees go in {}, and some tools fail under a dot folder or on a space.", root.display());
    let remedy = "Name another folder with --worktree-dir or SDLC_WORKTREE_DIR.";
    (!runner::worktree_dir::is_plain(root)).then(|| as_warning(bad("disk", detail, remedy)))
}

/// Many builds take their version from the nearest tag.
async fn hidden_version(repo: &Repo, config: &Config) -> Result<Option<Check>> {
    let Some(own) = repo.newest_project_tag().await? else { return Ok(None) };
    let tagged = repo.accepted_tags().await?.len();
    let detail = match tagged {
        0 => format!("The tag of each merged task will hide {own} from `git describe --tags`."),
        _ => format!(
            "`git describe --tags` may give a task's tag in place of {own}. There are {tagged} such tags."
        ),
    };
    let remedy =
        "Run `sdlc move-tags`. It keeps each name as a ref that is no tag, and sets history.tags to false.";
    Ok((tagged > 0 || config.history.tags).then(|| as_warning(bad("tags", detail, remedy))))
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
                    (Some(outdated), _) => as_warning(bad("agent", runs, outdated)),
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
        bootstrap::run(workspace, Toolchain::Required).await?;
        let config = workspace.config.load()?;
        workspace.branches.tips(&config, &BaseBranch::USUAL).await?;
        Result::Ok(config)
    };
    match ready.await {
        Ok(config) if workspace.config.is_away() => {
            (Some(config), as_warning(bad("config", format!("{} is missing.", config::FILE), WHILE_AWAY)))
        }
        Ok(config) => (Some(config), good("config", format!("{} is valid.", config::FILE))),
        Err(api::Error { detail, .. }) => (None, bad("config", detail, AGAIN)),
    }
}

async fn gates(workspace: Arc<Workspace>, mut config: Config) -> Result<Check> {
    if config.gates.is_empty() {
        let remedy = format!("Add your tests under `gates` in {}.", config::FILE);
        return Ok(as_warning(bad("gates", "There are none, so every change waits for a review.", remedy)));
    }
    let base = workspace.branches.tips(&config, &BaseBranch::USUAL).await?;
    // They run to their end even if the caller leaves.
    let (commit, work) = (base.base.commit, workspace.shared.background.clone());
    let checked = work.spawn(async move {
        anyhow::Ok((base_check::check_again(&workspace, &mut config, &commit).await?, config))
    });
    let (failed, config) = checked.await.context("The gates failed to run")??;
    let names = text::list(config.gates.iter().map(|gate| &gate.name));
    Ok(match failed {
        None => good("gates", format!("Passed on {}: {names}.", base.base_name)),
        Some(CheckFailure { failure, .. }) => bad(
            "gates",
            format!("On {}:\n{}", base.base_name, failure.evidence.unwrap_or_default()),
            failure.detail,
        ),
    })
}

async fn sandbox(executor: &dyn Executor, config: &Config) -> Check {
    if config.execution.sandbox == Sandbox::Off {
        return as_warning(bad("sandbox", "Off: agents run as you.", "Set execution.sandbox to auto."));
    }
    let Availability { kind, obstacles, remedy } = executor.sandbox().await;
    let why = obstacles.join(" ");
    let remedy = remedy.unwrap_or("Run sdlc outside any other sandbox.");
    match kind.map(|kind| kind.name()) {
        Some(name) if obstacles.is_empty() => good("sandbox", format!("{name} works.")),
        Some(name) => as_warning(bad(
            "sandbox",
            format!("{name} works, and protects less than bubblewrap. {why}"),
            remedy,
        )),
        None if executor.has_sandbox().await => good("sandbox", "Every worker has one."),
        None if config.execution.sandbox == Sandbox::Require => {
            bad("sandbox", format!("It is required, and there is none. {why}"), remedy)
        }
        None => as_warning(bad("sandbox", format!("There is none, so agents run as you. {why}"), remedy)),
    }
}
