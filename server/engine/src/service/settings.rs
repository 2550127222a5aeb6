//! Reading and changing `.sdlc/config.yml`, and the setup questions that end in a change to it.

use std::sync::Arc;

use async_trait::async_trait;
use domain::agents::Routing;
use domain::api::*;
use domain::board::Proposal;
use domain::config::{self, Command, Config, Gate};
use domain::services::{Caller, Settings};
use domain::{Error, ErrorCode, GateStatus, Result, access, text};
use serde_json::{Value, json};

use crate::bootstrap::Markers;

use crate::workspace::Workspace;
use crate::{Engine, digest, host, logs, render};

impl Engine {
    pub(super) async fn guard_safeguards(&self, caller: &Caller) -> Result<()> {
        access::may_change_safeguards(caller, self.shared.store.pin().await?.is_some())
    }

    /// A config that keeps its workspace from being set up can still be read and mended.
    async fn workspace_with_config(&self, name: &str) -> Result<Arc<Workspace>> {
        let workspace = self.find(name).await?;
        match workspace.bootstrap(Markers::Required).await {
            Err(error) if !workspace.config_path().exists() => Err(error.into()),
            _ => Ok(workspace),
        }
    }
}

fn config_file(text: &str) -> ConfigFile {
    let (config, validation) = config::inspect(text);
    ConfigFile { config, version: digest(text)[..16].to_owned(), validation }
}

fn changes<const N: usize>(pairs: [(&str, Value); N]) -> Changes {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

impl Workspace {
    /// `decide` gets the file's present text, and says what to change in it.
    async fn change_config(&self, decide: impl FnOnce(&str) -> Result<Changes>) -> Result<ConfigFile> {
        let turn = self.config_turn.lock().await;
        let text = self.config_text()?;
        let changes = decide(&text)?;
        let changed = config::change(&text, &changes)?;
        if changed != text {
            self.write_config(&changed)?;
            drop(turn);
            self.note(format!("Changed the settings: {}", text::list(changes.keys()))).await?;
        }
        Ok(config_file(&changed))
    }

    /// `formatter` is the entry of `format` that served only this gate.
    pub(crate) async fn remove_gate(&self, name: &str, formatter: Option<&str>) -> Result<ConfigFile> {
        self.change_config(|text| {
            let Config { mut gates, mut format, .. } = config::parse(text)?;
            gates.retain(|gate| gate.name != name);
            let mut changed = changes([("gates", Gate::as_written(&gates))]);
            if let Some(formatter) = formatter {
                format.retain(|command| command.to_string() != formatter);
                changed
                    .insert("format".to_owned(), if format.is_empty() { Value::Null } else { json!(format) });
            }
            Ok(changed)
        })
        .await
    }

    pub(super) async fn always_allow(&self, rule: String) -> Result<ConfigFile> {
        self.change_config(|text| {
            let mut rules = config::parse(text)?.execution.always_allow;
            rules.retain(|known| *known != rule);
            rules.push(rule);
            Ok(changes([("execution.alwaysAllow", json!(rules))]))
        })
        .await
    }

    async fn settle_proposal(&self, accept: bool) -> Result<()> {
        let proposal = self.read().await?.workspace_state().await?.proposal;
        let proposal =
            proposal.ok_or_else(|| Error::refused("No gates are proposed any more. Reload the page."))?;
        if accept {
            self.change_config(|text| Ok(with_proposal(config::parse(text)?, proposal.clone()))).await?;
        }
        let settled = self.edit(&[], |board| {
            board.workspace.proposal = None;
            board.workspace.known_gates.extend(proposal.gates.iter().map(|gate| gate.command.to_string()));
            Ok(())
        });
        Ok(settled.await?)
    }
}

fn with_proposal(mut config: Config, proposal: Proposal) -> Changes {
    let Some(proposal) = proposal.beyond(&config) else { return Changes::new() };
    for mut gate in proposal.gates {
        if config.gates.iter().any(|known| known.name == gate.name) {
            gate.name = format!("{}-{}", gate.name, config.gates.len() + 1);
        }
        config.gates.push(gate);
    }
    config.setup.extend(proposal.setup.into_iter().map(Command::Shell));
    let setup = if config.setup.is_empty() { Value::Null } else { json!(config.setup) };
    let mut changed = changes([("gates", Gate::as_written(&config.gates)), ("setup", setup)]);
    if !proposal.services.is_empty() {
        changed.insert("services".to_owned(), json!([config.services, proposal.services].concat()));
    }
    changed
}

#[async_trait]
impl Settings for Engine {
    async fn config(&self, _: &Caller, workspace: &str) -> Result<ConfigFile> {
        Ok(config_file(&self.workspace_with_config(workspace).await?.config_text()?))
    }

    async fn save(&self, caller: &Caller, workspace: &str, request: ConfigChanges) -> Result<ConfigFile> {
        self.find_to_change(caller, workspace).await?;
        if access::touches_safeguards(&request.changes) {
            self.guard_safeguards(caller).await?;
        }
        let unless_stale = |text: &str| match config_file(text).version == request.version {
            true => Ok(request.changes),
            false => Err(ErrorCode::ConfigChanged.because(format!(
                "{} changed on disk, so nothing was saved. Load it again first.",
                config::FILE
            ))),
        };
        self.workspace_with_config(workspace).await?.change_config(unless_stale).await
    }

    async fn host(&self, _: &Caller, workspace: &str) -> Result<Host> {
        self.workspace(workspace).await?;
        Ok(host::resolve())
    }

    async fn use_host(&self, caller: &Caller, workspace: &str) -> Result<Host> {
        let workspace = self.workspace_to_change(caller, workspace).await?;
        self.guard_safeguards(caller).await?;
        let host = host::resolve();
        let none =
            || Error::refused(format!("No agent is installed. Try `{}`.", host::install_commands()[0]));
        let mut profile = json!({"preset": host.agent.as_ref().ok_or_else(none)?});
        if let Some(model) = &host.model {
            profile["model"] = json!(model);
        }
        let mut settings = changes([("agents.host", profile)]);
        settings.extend(Routing::TIERS.map(|tier| (format!("tiers.{tier}"), json!("host"))));
        workspace.change_config(|_| Ok(settings)).await?;
        Ok(host)
    }

    async fn try_gate(&self, caller: &Caller, workspace: &str, gate: Gate) -> Result<GateTrial> {
        self.guard_safeguards(caller).await?;
        let workspace = self.workspace_to_change(caller, workspace).await?;
        config::change("", &changes([("gates", json!([gate]))]))?;
        let config = Config { gates: vec![gate], ..workspace.config()? };
        let tip = workspace.integration_tip().await?;
        let (report, logs) = workspace.try_gates(config, tip.clone()).await?;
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

    async fn answer_setup(&self, caller: &Caller, workspace: &str, answer: SetupAnswer) -> Result<()> {
        self.find_to_change(caller, workspace).await?;
        match answer {
            SetupAnswer::GoOnWithoutGates => {
                Ok(self.find(workspace).await?.bootstrap(Markers::Optional).await?)
            }
            SetupAnswer::DismissProposedGates => {
                self.workspace(workspace).await?.settle_proposal(false).await
            }
            SetupAnswer::AddProposedGates => {
                self.guard_safeguards(caller).await?;
                self.workspace(workspace).await?.settle_proposal(true).await
            }
            SetupAnswer::AutoAccept(level) => {
                self.guard_safeguards(caller).await?;
                let setting = changes([("review.autoAcceptUpTo", json!(level))]);
                self.workspace(workspace).await?.change_config(|_| Ok(setting)).await.map(drop)
            }
        }
    }
}
