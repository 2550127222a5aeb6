//! A workspace's first request: a config from its stack markers, and the integration branch.

use std::collections::BTreeMap;

use anyhow::Result;
use domain::api::Changes;
use domain::board::Proposal;
use domain::config::{self, Config, Gate};
use domain::stack::{self, Detected, Tree};
use domain::{CommitId, Error, ErrorCode, text};
use serde_json::json;

use crate::data_dir::write_whole;
use crate::host;
use crate::workspace::Workspace;

const HEADER: &str =
    "# SDLC Flow's settings for this repository. Every key is optional; edits apply to the next run.\n";

#[derive(PartialEq)]
pub(crate) enum Markers {
    Required,
    /// The person chose to go on without gates.
    Optional,
}

impl Workspace {
    pub async fn is_bootstrapped(&self) -> Result<bool> {
        Ok(self.config_path().exists() && self.stored_base().await?.is_some())
    }

    pub async fn bootstrap(&self, markers: Markers) -> Result<()> {
        let _turn = self.config_turn.lock().await;
        if self.is_bootstrapped().await? {
            return Ok(());
        }
        if !self.repo.root.is_dir() {
            return Err(
                Error::not_found(format!("{} no longer exists. Put it back to go on.", self.path)).into()
            );
        }
        let own_config = self.config_path().exists().then(|| self.config()).transpose()?;
        let base = self.choose_base_branch(own_config.as_ref()).await?;
        let tip = self.repo.resolve(&crate::git::refs::branch(&base)).await?;
        let detected = match &tip {
            Some(tip) => self.detect(tip).await?,
            None => stack::detect(&Tree { paths: Vec::new(), contents: BTreeMap::new() }),
        };
        if tip.is_some() && own_config.is_none() && detected.stacks.is_empty() && markers == Markers::Required
        {
            return Err(self.no_project().into());
        }
        self.branches_from(base.clone()).await?;
        if own_config.is_none() {
            self.write_config(&first_config(Some(&detected))?)?;
        }
        self.edit(&[], |board| {
            let found = match &detected.stacks[..] {
                [] => "no stack marker".to_owned(),
                stacks => text::list(stacks),
            };
            board.note(format!("Set up on {base}, with {found}"));
            detected.warnings.iter().for_each(|warning| board.note(warning));
            board.workspace.base_branch = Some(base.clone());
            if own_config.is_none() {
                let guesses = detected.gates.iter().filter(|gate| !gate.is_test);
                board.workspace.guessed_gates =
                    guesses.map(|gate| (gate.command.clone(), gate.formatter.clone())).collect();
            }
            board.workspace.known_gates = detected.gates.into_iter().map(|gate| gate.command).collect();
            Ok(())
        })
        .await?;
        *crate::locked(&self.remembered_base) = Some(base);
        Ok(())
    }

    async fn choose_base_branch(&self, config: Option<&Config>) -> Result<String> {
        let remembered = self.stored_base().await?;
        let current = self.repo.current_branch().await?.filter(|branch| !branch.starts_with("sdlc/"));
        let chosen = config.and_then(|config| config.base_branch.clone()).or(remembered).or(current);
        Ok(chosen.ok_or_else(|| {
            let (path, file) = (&self.path, config::FILE);
            Error::refused(format!(
                "{path} is on no branch of yours. Run `git switch BRANCH`, or set baseBranch in {file}."
            ))
        })?)
    }

    fn no_project(&self) -> Error {
        ErrorCode::NoProject.because(format!(
            "{} has no committed stack marker, such as package.json, Cargo.toml or go.mod, so there are no tests to \
             run as gates. Commit one, or create {} (an empty file goes on without gates).",
            self.path,
            config::FILE
        ))
    }

    pub fn write_config(&self, text: &str) -> Result<()> {
        std::fs::create_dir_all(self.repo.root.join(".sdlc"))?;
        let path = self.config_path();
        // A config that is a link stays one.
        write_whole(&path.canonicalize().unwrap_or(path), text)?;
        self.wake.notify_one();
        Ok(())
    }

    /// Markers are read from a commit, because that is all that agents and gates will see.
    async fn detect(&self, commit: &CommitId) -> Result<Detected> {
        Ok(stack::detect(&self.tree(commit, stack::wanted).await?))
    }

    /// The languages and frameworks that an agent would find now. It only reads.
    pub async fn infer(&self) -> Result<stack::Inferred> {
        let tip = self.sync(&self.config()?).await?.integration.commit;
        Ok(stack::infer(&self.tree(&tip, stack::manifests).await?))
    }

    async fn tree(&self, commit: &CommitId, wanted: fn(&[String]) -> Vec<String>) -> Result<Tree> {
        let paths = self.repo.paths(commit).await?;
        let mut contents = BTreeMap::new();
        for path in wanted(&paths) {
            contents.insert(path.clone(), self.repo.file_text(commit, &path).await?);
        }
        Ok(Tree { paths, contents })
    }

    /// Proposes the gates that `commit` has and that were never seen before.
    pub async fn propose_gates(&self, commit: &CommitId, config: &Config) -> Result<()> {
        let detected = self.detect(commit).await?;
        self.edit(&[], |board| {
            let known = &board.workspace.known_gates;
            let gates =
                detected.gates.iter().filter(|gate| !known.contains(&gate.command)).map(Gate::from).collect();
            board.workspace.proposal =
                Proposal { gates, setup: detected.setup, services: detected.services }.beyond(config);
            Ok(())
        })
        .await
    }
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
    if let Some(agent) = host::installed_agent() {
        settings.insert("tiers".to_owned(), json!({"cheap": agent, "base": agent, "elevated": agent}));
    }
    Ok(config::change(HEADER, &settings)?)
}
