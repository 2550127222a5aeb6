//! The result of detection, for a whole repository.

use api::config::{Gate, Service};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DetectedGate {
    pub name: String,
    /// Run by `sh -c` at the repository root.
    pub command: String,
    /// Globs of the files that can affect it. With none, any file can.
    pub paths: Vec<String>,
    /// It runs tests, or builds what they need. Any other gate can be left out.
    pub is_test: bool,
    /// The entry of [`Detected::format`] that this gate enforces, and that goes if the gate does.
    pub formatter: Option<String>,
}

impl From<&DetectedGate> for Gate {
    fn from(gate: &DetectedGate) -> Self {
        Self { paths: gate.paths.clone(), ..Self::new(gate.name.clone(), gate.command.clone()) }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detected {
    pub toolchains: Vec<&'static str>,
    pub setup: Vec<String>,
    pub gates: Vec<DetectedGate>,
    /// Commands that rewrite an agent's files before they are committed.
    pub format: Vec<String>,
    pub services: Vec<Service>,
    pub warnings: Vec<String>,
}
