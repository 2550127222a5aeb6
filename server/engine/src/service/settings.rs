//! Settings, and the setup questions on Now that end in a change to the config.

use domain::BaseBranch;
use domain::gate_order::Purpose;
use std::sync::Arc;

use api::config::{Command, Config, Gate};
use api::services::{Caller, Settings};
use api::{
    Changes, CommitId, ConfigChanges, ConfigFile, Error, ErrorCode, GateStatus, GateTrial, Host,
    NotificationTrial, Result, SetupAnswer, config, text,
};
use async_trait::async_trait;
use domain::access;
use domain::agents::Routing;
use domain::board::Proposal;
use runner::{GateReport, host, logs};
use serde_json::{Value, json};
use tempfile::TempDir;
use tracing::Instrument;

use super::notifier;
use super::pins::PinService;
use super::registry::Registry;
use crate::bootstrap;
use crate::bootstrap::Toolchain;
use crate::workspace::{Workspace, config_changes, config_view};

pub(crate) struct SettingsService {
    pub registry: Arc<Registry>,
    pub pins: Arc<PinService>,
}

impl SettingsService {
    /// A config that keeps its workspace from being set up can still be read and mended.
    async fn workspace_with_config(&self, name: &str) -> Result<Arc<Workspace>> {
        let workspace = self.registry.find(name).await?;
        match bootstrap::run(&workspace, Toolchain::Required).await {
            Err(error) if !workspace.config.exists() => Err(error.into()),
            _ => Ok(workspace),
        }
    }

    async fn set(&self, caller: &Caller, workspace: &str, key: &str, value: Value) -> Result<()> {
        self.pins.guard_safeguards(caller).await?;
        let setting = config_changes([(key, value)]);
        self.registry.bootstrapped(workspace).await?.config.change(|_| Ok(setting)).await.map(drop)
    }
}

async fn answer_proposal(workspace: &Workspace, accept: bool) -> Result<()> {
    let proposal = workspace.db.state().await?.proposal;
    let proposal =
        proposal.ok_or_else(|| Error::refused("No gates are proposed any more. Reload the page."))?;
    if accept {
        workspace
            .config
            .change(|text| Ok(with_proposal(config_file::parse(text)?, proposal.clone())))
            .await?;
    }
    let recorded = workspace.db.edit_state(|state| {
        state.proposal = None;
        state.known_gates.extend(proposal.gates.iter().map(|gate| gate.command.to_string()));
    });
    Ok(recorded.await?)
}

fn with_proposal(mut config: Config, proposal: Proposal) -> Changes {
    let Some(proposal) = proposal.missing_from(&config) else { return Changes::new() };
    for mut gate in proposal.gates {
        if config.gates.iter().any(|known| known.name == gate.name) {
            gate.name = format!("{}-{}", gate.name, config.gates.len() + 1);
        }
        config.gates.push(gate);
    }
    config.setup.extend(proposal.setup.into_iter().map(Command::Shell));
    let setup = if config.setup.is_empty() { Value::Null } else { json!(config.setup) };
    let mut changed = config_changes([("gates", Gate::as_written(&config.gates)), ("setup", setup)]);
    if !proposal.services.is_empty() {
        changed.insert("services".to_owned(), json!([config.services, proposal.services].concat()));
    }
    changed
}

#[async_trait]
impl Settings for SettingsService {
    async fn config(&self, _: &Caller, workspace: &str) -> Result<ConfigFile> {
        Ok(config_view(&self.workspace_with_config(workspace).await?.config.text()?))
    }

    async fn save(&self, caller: &Caller, workspace: &str, request: ConfigChanges) -> Result<ConfigFile> {
        self.registry.find_to_change(caller, workspace).await?;
        if access::touches_safeguards(&request.changes) {
            self.pins.guard_safeguards(caller).await?;
        }
        let unless_stale = |text: &str| match config_view(text).version == request.version {
            true => Ok(request.changes),
            false => Err(ErrorCode::ConfigChanged.because(format!(
                "{} changed on disk, so nothing was saved. Load it again first.",
                config::FILE
            ))),
        };
        self.workspace_with_config(workspace).await?.config.change(unless_stale).await
    }

    async fn host(&self, _: &Caller, workspace: &str) -> Result<Host> {
        self.registry.bootstrapped(workspace).await?;
        Ok(host::resolve())
    }

    async fn use_host(&self, caller: &Caller, workspace: &str) -> Result<Host> {
        let workspace = self.registry.bootstrapped_to_change(caller, workspace).await?;
        self.pins.guard_safeguards(caller).await?;
        let host = host::resolve();
        let none =
            || Error::refused(format!("No agent is installed. Try `{}`.", host::install_commands()[0]));
        let mut profile = json!({"preset": host.agent.as_ref().ok_or_else(none)?});
        if let Some(model) = &host.model {
            profile["model"] = json!(model);
        }
        let mut settings = config_changes([("agents.host", profile)]);
        settings.extend(Routing::TIERS.map(|tier| (format!("tiers.{tier}"), json!("host"))));
        workspace.config.change(|_| Ok(settings)).await?;
        Ok(host)
    }

    async fn try_gate(&self, caller: &Caller, workspace: &str, gate: Gate) -> Result<GateTrial> {
        self.pins.guard_safeguards(caller).await?;
        let workspace = self.registry.bootstrapped_to_change(caller, workspace).await?;
        config_file::change("", &config_changes([("gates", json!([gate]))]))?;
        let config = Config { gates: vec![Gate { retries: 0, ..gate }], ..workspace.config.load()? };
        let tip = workspace.branches.integration_tip(&BaseBranch::USUAL).await?;
        let (report, logs) = try_gates(workspace, config, tip.clone()).await?;
        let took = text::duration(report.results[0].duration_ms.unwrap_or(0));
        let output = match &report.results[0].log {
            Some(log) => logs::tail(&logs.path().join(log))?,
            None => report.failure.as_ref().and_then(|failure| failure.evidence.clone()).unwrap_or_default(),
        };
        let (status, summary) = match report.failure {
            Some(failure) => (GateStatus::Fail, failure.detail),
            None => (GateStatus::Pass, format!("Passed on {} in {took}.", tip.short())),
        };
        Ok(GateTrial { status, summary, html: render::ansi_html(&output) })
    }

    async fn try_notifications(&self, caller: &Caller, workspace: &str) -> Result<NotificationTrial> {
        notifier::try_channels(&*self.registry.bootstrapped_to_change(caller, workspace).await?).await
    }

    async fn answer_setup(&self, caller: &Caller, workspace: &str, answer: SetupAnswer) -> Result<()> {
        self.registry.find_to_change(caller, workspace).await?;
        match answer {
            SetupAnswer::GoOnWithoutGates => {
                Ok(bootstrap::run(&*self.registry.find(workspace).await?, Toolchain::Optional).await?)
            }
            SetupAnswer::DismissProposedGates => {
                answer_proposal(&*self.registry.bootstrapped(workspace).await?, false).await
            }
            SetupAnswer::AddProposedGates => {
                self.pins.guard_safeguards(caller).await?;
                answer_proposal(&*self.registry.bootstrapped(workspace).await?, true).await
            }
            SetupAnswer::AutoAccept(level) => {
                self.set(caller, workspace, "review.autoAcceptUpTo", json!(level)).await
            }
            SetupAnswer::UsePreviewCommand(command) => {
                self.set(caller, workspace, "preview.command", json!(command)).await
            }
        }
    }
}

/// Runs the gates for no task, with their logs in a scratch folder. They run to their end even if the caller leaves.
async fn try_gates(
    workspace: Arc<Workspace>,
    config: Config,
    commit: CommitId,
) -> anyhow::Result<(GateReport, TempDir)> {
    let (background, span) = (workspace.shared.background.clone(), workspace.span.clone());
    let trial = async move {
        let logs = tempfile::tempdir()?;
        let job = workspace.gates.job(&config, &commit, logs.path().to_owned(), Purpose::Trial);
        Ok((workspace.gates.run(job, &config, &workspace.stopping).await?, logs))
    };
    background.spawn(trial.instrument(span)).await?
}
