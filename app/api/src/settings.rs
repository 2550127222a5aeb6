//! Reading and changing a workspace's config, and the reviewer's PIN.

use std::collections::BTreeMap;

use crate::config::{AutoAccept, Config, Problem};
use crate::{GateStatus, Timestamp};

/// Dotted key to new value. Null removes the key.
pub type Changes = BTreeMap<String, serde_json::Value>;

camel_case_types! {
    pub struct ConfigFile {
        /// With defaults filled in. Null when the file cannot be read as a config.
        pub config: Option<Config>,
        /// Changes whenever the file does.
        pub version: String,
        /// Empty when the config is valid.
        pub validation: Vec<Problem>,
    }

    #[serde(deny_unknown_fields)]
    pub struct ConfigChanges {
        #[cfg_attr(feature = "openapi", schema(value_type = Object))]
        pub changes: Changes,
        pub version: String,
    }

    /// The agent and model that this machine resolves. Null when it has none.
    pub struct Host {
        pub agent: Option<String>,
        pub model: Option<String>,
    }

    pub struct NotificationTrial {
        /// One for each of `notify.command` and `SDLC_NOTIFY_URL` that is set.
        pub deliveries: Vec<Delivery>,
    }

    pub struct Delivery {
        pub channel: String,
        /// Null if it was delivered.
        pub error: Option<String>,
    }

    pub struct GateTrial {
        pub status: GateStatus,
        pub summary: String,
        pub html: String,
    }

    /// An answer to one of the setup questions on Now.
    pub enum SetupAnswer {
        GoOnWithoutGates,
        AutoAccept(AutoAccept),
        AddProposedGates,
        DismissProposedGates,
        UsePreviewCommand(String),
    }

    pub struct PinState {
        pub is_set: bool,
        pub unlocked_until: Option<Timestamp>,
        pub locked_out_until: Option<Timestamp>,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewPin {
        pub new_pin: String,
    }
}
