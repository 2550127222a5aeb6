//! A server that tests need, such as a database. Each agent run and each gate run gets its own.

use std::collections::BTreeMap;

use super::values::Command;

string_enums! {
    /// A service that needs no command, since the engine knows how to start it from the machine's own programs.
    pub enum ServicePreset { Postgres = "postgres", Redis = "redis" }
}

camel_case_types! {
    #[serde(deny_unknown_fields)]
    pub struct Service {
        pub name: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub preset: Option<ServicePreset>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub command: Option<Command>,
        /// Run again and again until it passes. Without it, the service is ready once its port answers.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub ready: Option<Command>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub env: BTreeMap<String, String>,
        /// How long it may take to become ready: 120 unless given.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub timeout_seconds: Option<u32>,
    }
}

impl Service {
    /// Such as `SDLC_PORT_DB`.
    pub fn port_variable(&self) -> String {
        format!("SDLC_PORT_{}", self.name.to_ascii_uppercase().replace('-', "_"))
    }

    pub fn start_limit(&self) -> u32 {
        self.timeout_seconds.unwrap_or(120)
    }
}
