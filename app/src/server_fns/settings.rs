//! The config file as it is sent to the settings form.

use api::ConfigFile;
use api::config::{Gate, Problem};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A [`ConfigFile`] as the form reads it. The browser needs none of the config's types.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// Null when the file cannot be read as a config.
    pub config: Value,
    pub version: String,
    pub validation: Vec<Problem>,
}

impl From<ConfigFile> for Settings {
    fn from(ConfigFile { config, version, validation }: ConfigFile) -> Self {
        let mut written = json!(config);
        if let Some(config) = config {
            written["gates"] = Gate::as_written(&config.gates);
        }
        Self { config: written, version, validation }
    }
}
