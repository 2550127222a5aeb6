//! Sets a workspace up at its first request: a config from its toolchains, and the integration branch.

use domain::BaseBranch;
use std::collections::BTreeMap;

use anyhow::Result;
use api::config::{Config, Gate};
use api::{Changes, Error, ErrorCode, config, text};
use detect::{Detected, Tree};
use runner::host;
use serde_json::json;

use crate::detection;
use crate::workspace::Workspace;

const HEADER: &str =
    "# SDLC Flow's settings for this repository. Every key is optional; edits apply to the next run.\n";

/// Whether a repository in which no toolchain is detected is refused.
#[derive(PartialEq)]
pub(crate) enum Toolchain {
    Required,
    /// The person chose to go on without gates.
    Optional,
}

pub(crate) async fn is_done(workspace: &Workspace) -> Result<bool> {
    Ok(workspace.config.exists() && workspace.branches.stored_base().await?.is_some())
}

pub(crate) async fn run(workspace: &Workspace, toolchain: Toolchain) -> Result<()> {
    let _guard = workspace.config.write_lock.lock().await;
    if is_done(workspace).await? {
        return Ok(());
    }
    if !workspace.repo.root.is_dir() {
        return Err(
            Error::not_found(format!("{} no longer exists. Put it back to go on.", workspace.path)).into()
        );
    }
    let own_config = workspace.config.exists().then(|| workspace.config.load()).transpose()?;
    let base = choose_base_branch(workspace, own_config.as_ref()).await?;
    let tip = workspace.repo.resolve(&git::refs::branch(&base)).await?;
    let detected = match &tip {
        Some(tip) => detection::detect(&workspace.repo, tip).await?,
        None => detect::detect(&Tree { paths: Vec::new(), contents: BTreeMap::new() }),
    };
    if tip.is_some()
        && own_config.is_none()
        && detected.toolchains.is_empty()
        && toolchain == Toolchain::Required
    {
        return Err(no_project(&workspace.path).into());
    }
    workspace.branches.tips_with_name(&BaseBranch::USUAL, base.clone()).await?;
    if own_config.is_none() {
        workspace.config.write(&first_config(Some(&detected))?)?;
    }
    workspace
        .db
        .edit(&[], |board| {
            let found = match &detected.toolchains[..] {
                [] => "no known toolchain".to_owned(),
                toolchains => text::list(toolchains),
            };
            board.events.note(format!("Set up on {base}, with {found}"));
            detected.warnings.iter().for_each(|warning| board.events.note(warning));
            board.workspace.base_branch = Some(base.clone());
            if own_config.is_none() {
                let guesses = detected.gates.iter().filter(|gate| !gate.is_test);
                board.workspace.guessed_gates =
                    guesses.map(|gate| (gate.command.clone(), gate.formatter.clone())).collect();
            }
            board.workspace.known_gates = detected.gates.into_iter().map(|gate| gate.command).collect();
            Ok(())
        })
        .await
}

async fn choose_base_branch(workspace: &Workspace, config: Option<&Config>) -> Result<String> {
    let remembered = workspace.branches.stored_base().await?;
    let current = workspace.repo.current_branch().await?.filter(|branch| !branch.starts_with("sdlc/"));
    let chosen = config.and_then(|config| config.base_branch.clone()).or(remembered).or(current);
    Ok(chosen.ok_or_else(|| {
        let (path, file) = (&workspace.path, config::FILE);
        Error::refused(format!(
            "{path} is on no branch of yours. Run `git switch BRANCH`, or set baseBranch in {file}."
        ))
    })?)
}

fn no_project(path: &str) -> Error {
    ErrorCode::NoProject.because(format!(
            "{} has no committed stack marker, such as package.json, Cargo.toml or go.mod, so there are no tests to \
             run as gates. Commit one, or create {} (an empty file goes on without gates).", path,
            config::FILE
        ))
}

pub(crate) fn first_config(detected: Option<&Detected>) -> Result<String> {
    let nothing = Detected::default();
    let Detected { gates, setup, services, format, .. } = detected.unwrap_or(&nothing);
    let mut settings = Changes::from([(
        "gates".to_owned(),
        Gate::as_written(&Vec::from_iter(gates.iter().map(Gate::from))),
    )]);
    let others = [("setup", json!(setup)), ("services", json!(services)), ("format", json!(format))];
    settings.extend(
        others.into_iter().filter(|(_, list)| *list != json!([])).map(|(key, list)| (key.to_owned(), list)),
    );
    settings.insert("history".to_owned(), json!({"style": "squash", "tags": false}));
    if let Some(agent) = host::installed_agent() {
        settings.insert("tiers".to_owned(), json!({"cheap": agent, "base": agent, "elevated": agent}));
    }
    Ok(config_file::change(HEADER, &settings)?)
}
