//! A workspace's `.sdlc/config.yml` on disk.
//!
//! A stash or a switch of branch can take the file away for a while. A copy of the last valid one is then in force,
//! and no file is written, since that would keep the real one from coming back.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use api::config::{Config, Gate};
use api::{Changes, ConfigFile, ErrorCode, Result, config, text};
use domain::digest;
use parking_lot::Mutex;
use runner::write_whole;
use serde_json::{Value, json};

use super::database::Database;

pub(crate) const WHILE_AWAY: &str = "The last one stays in force until it is back, such as after `git stash pop`. \
    To have a new one detected, remove the workspace and add it again.";

pub(crate) struct ConfigOnDisk {
    root: PathBuf,
    path: PathBuf,
    last_valid: PathBuf,
    db: Arc<Database>,
    /// Held while the file is read in order to be written.
    pub write_lock: tokio::sync::Mutex<()>,
    /// The text that was last read, and what it parsed to.
    last_parsed: Mutex<Option<(String, Result<Config>)>>,
}

impl ConfigOnDisk {
    pub fn new(root: &Path, last_valid: PathBuf, db: Arc<Database>) -> Self {
        Self {
            root: root.to_owned(),
            path: root.join(config::FILE),
            last_valid,
            db,
            write_lock: Default::default(),
            last_parsed: Mutex::default(),
        }
    }

    pub fn exists(&self) -> bool {
        self.path.exists() || self.is_away()
    }

    /// Whether the file is missing, and its copy is in force.
    pub fn is_away(&self) -> bool {
        !self.path.exists() && self.last_valid.exists() && self.root.is_dir()
    }

    /// After this, a missing file is detected anew.
    pub fn forget_copy(&self) {
        std::fs::remove_file(&self.last_valid).ok();
    }

    fn keep_copy(&self, text: &str) {
        let made = self.last_valid.parent().map(std::fs::create_dir_all).transpose();
        if let Err(error) = made.map_err(Into::into).and_then(|_| write_whole(&self.last_valid, text)) {
            tracing::warn!("Cannot keep a copy of the config: {error:#}");
        }
    }

    pub fn text(&self) -> Result<String> {
        let text = std::fs::read_to_string(&self.path);
        text.or_else(
            |error| if self.is_away() { std::fs::read_to_string(&self.last_valid) } else { Err(error) },
        )
        .map_err(|error| {
            let detail = format!("Cannot read {}: {error}. It must be a text file in UTF-8.", config::FILE);
            ErrorCode::InvalidConfig.because(detail)
        })
    }

    /// Reads the file each time, so that an edit on disk applies to the next run.
    pub fn load(&self) -> Result<Config> {
        let (text, mut last) = (self.text()?, self.last_parsed.lock());
        last.take_if(|(known, _)| *known != text);
        let parse = || (text.clone(), config_file::parse(&text).inspect(|_| self.keep_copy(&text)));
        last.get_or_insert_with(parse).1.clone()
    }

    /// For telling a person that the file is broken, through the command that it named before.
    pub fn load_or_last_valid(&self) -> Config {
        let last_valid = || config_file::parse(&std::fs::read_to_string(&self.last_valid).ok()?).ok();
        self.load().ok().or_else(last_valid).unwrap_or_default()
    }

    pub fn write(&self, text: &str) -> anyhow::Result<()> {
        self.path.parent().map(std::fs::create_dir_all).transpose()?;
        // If the config is a symbolic link, its target is written.
        write_whole(&self.path.canonicalize().unwrap_or_else(|_| self.path.clone()), text)?;
        self.keep_copy(text);
        self.db.wake_scheduler.notify_one();
        Ok(())
    }

    /// `decide` gets the file's present text, and says what to change in it.
    pub async fn change(&self, decide: impl FnOnce(&str) -> Result<Changes>) -> Result<ConfigFile> {
        let guard = self.write_lock.lock().await;
        if self.is_away() {
            return Err(api::Error::refused(format!(
                "{} is missing, so it cannot be changed. {WHILE_AWAY}",
                config::FILE
            )));
        }
        let text = self.text()?;
        let changes = decide(&text)?;
        let changed = config_file::change(&text, &changes)?;
        if changed != text {
            self.write(&changed)?;
            drop(guard);
            self.db.note(format!("Changed the settings: {}", text::list(changes.keys()))).await?;
        }
        Ok(config_view(&changed))
    }

    /// `formatter` is the entry of `format` that served only this gate.
    pub async fn remove_gate(&self, name: &str, formatter: Option<&str>) -> Result<ConfigFile> {
        self.change(|text| {
            let Config { mut gates, mut format, .. } = config_file::parse(text)?;
            gates.retain(|gate| gate.name != name);
            let mut changed = config_changes([("gates", Gate::as_written(&gates))]);
            if let Some(formatter) = formatter {
                format.retain(|command| command.to_string() != formatter);
                changed
                    .insert("format".to_owned(), if format.is_empty() { Value::Null } else { json!(format) });
            }
            Ok(changed)
        })
        .await
    }

    pub async fn always_allow(&self, rule: String) -> Result<ConfigFile> {
        self.change(|text| {
            let mut rules = config_file::parse(text)?.execution.always_allow;
            rules.retain(|known| *known != rule);
            rules.push(rule);
            Ok(config_changes([("execution.alwaysAllow", json!(rules))]))
        })
        .await
    }
}

/// The config as Settings shows it.
pub(crate) fn config_view(text: &str) -> ConfigFile {
    let (config, validation) = config_file::inspect(text);
    ConfigFile { config, version: digest(text)[..16].to_owned(), validation }
}

pub(crate) fn config_changes<const N: usize>(pairs: [(&str, Value); N]) -> Changes {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
