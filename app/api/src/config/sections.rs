//! The sections of the config file, with their defaults.

use std::collections::BTreeMap;

use super::service::Service;
use super::values::{
    AutoAccept, Command, HistoryStyle, Limit, Permissions, Protocol, Sandbox, SecondOpinions, or_default,
};

pub const FILE: &str = ".sdlc/config.yml";

/// The queue of every profile and gate that names none.
pub const USUAL_QUEUE: &str = "sdlc";

/// Whether `name` is valid for a queue or a service.
pub fn is_plain_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}

/// The profiles that need no entry under `agents`, in the order in which they are looked for.
pub const BUILT_IN_AGENTS: [&str; 9] =
    ["claude", "codex", "gemini", "opencode", "qwen", "copilot", "cline", "kilo", "vibe"];

camel_case_types! {
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Config {
        pub base_branch: Option<String>,
        #[serde(deserialize_with = "or_default")]
        pub agents: BTreeMap<String, Profile>,
        #[serde(deserialize_with = "or_default")]
        pub tiers: Tiers,
        #[serde(deserialize_with = "or_default")]
        pub workflow: Workflow,
        #[serde(deserialize_with = "or_default")]
        pub setup: Vec<Command>,
        #[serde(deserialize_with = "or_default")]
        pub copy_files: Vec<String>,
        #[serde(deserialize_with = "or_default")]
        pub services: Vec<Service>,
        /// Run on an agent's files before they are committed.
        #[serde(deserialize_with = "or_default")]
        pub format: Vec<Command>,
        #[serde(deserialize_with = "or_default")]
        pub gates: Vec<Gate>,
        #[serde(deserialize_with = "or_default")]
        pub review: ReviewPolicy,
        #[serde(deserialize_with = "or_default")]
        pub risk: RiskPolicy,
        #[serde(deserialize_with = "or_default")]
        pub execution: Execution,
        #[serde(deserialize_with = "or_default")]
        pub budget: Budget,
        #[serde(deserialize_with = "or_default")]
        pub pricing: BTreeMap<String, Price>,
        /// Files that every prompt carries.
        #[serde(deserialize_with = "or_default")]
        pub instructions: Vec<String>,
        /// Standing rules, which every prompt carries too.
        #[serde(deserialize_with = "or_default")]
        pub rules: Vec<String>,
        #[serde(deserialize_with = "or_default")]
        pub notify: Notify,
        #[serde(deserialize_with = "or_default")]
        pub preview: PreviewSettings,
        #[serde(deserialize_with = "or_default")]
        pub schedules: Vec<Schedule>,
        #[serde(deserialize_with = "or_default")]
        pub history: History,
        #[serde(deserialize_with = "or_default")]
        pub pull_requests: PullRequests,
    }

    #[serde(default, deny_unknown_fields)]
    pub struct History {
        pub style: HistoryStyle,
        /// Without tags, `refs/sdlc/accepted/ID` names each merged task's commit.
        pub tags: bool,
        /// The repository's `commit-msg` hook checks each message.
        pub check_message: bool,
    }

    #[serde(default, deny_unknown_fields)]
    pub struct PullRequests {
        /// A plan goes up as one pull request for each step.
        pub chain: bool,
        /// How often an agent repairs one pull request before a person is asked. 0 switches that off.
        pub max_repairs: u32,
    }

    #[serde(default, deny_unknown_fields)]
    pub struct PreviewSettings {
        /// Serves the app on `$SDLC_PORT`.
        pub command: Option<Command>,
        /// It stops after so long with no request.
        pub idle_seconds: u32,
    }

    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Notify {
        /// Gets each notification as JSON on standard input.
        pub command: Option<Command>,
    }

    #[serde(deny_unknown_fields)]
    pub struct Schedule {
        pub name: String,
        /// In the server's time zone.
        pub cron: String,
        pub goal: String,
    }

    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Profile {
        pub preset: Option<String>,
        pub protocol: Option<Protocol>,
        pub command: Option<Command>,
        pub model: Option<String>,
        pub env: BTreeMap<String, String>,
        pub pass_env: Vec<String>,
        /// With Temporal: the workers that run it.
        pub queue: Option<String>,
        /// The profile that takes over while this one is at a usage limit or out of credit.
        pub fallback: Option<String>,
    }

    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Tiers {
        pub cheap: Option<String>,
        pub base: Option<String>,
        pub elevated: Option<String>,
    }

    /// Pins that override tiers and requests.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Workflow {
        pub default: Option<String>,
        pub architect: Option<String>,
        pub worker: Option<String>,
        pub helper: Option<String>,
        pub planner: Option<String>,
        pub reviewer: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    pub struct Gate {
        pub name: String,
        pub command: Command,
        #[serde(default = "Gate::default_timeout")]
        pub timeout_seconds: u32,
        /// How often it runs again on the same tree after a failure.
        #[serde(default = "Gate::default_retries")]
        pub retries: u32,
        /// Globs. With any, the gate is skipped when no such file changed.
        #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
        pub paths: Vec<String>,
        /// With Temporal: the workers that run it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub queue: Option<String>,
    }

    #[serde(default, deny_unknown_fields)]
    pub struct ReviewPolicy {
        pub auto_accept_up_to: AutoAccept,
        pub in_browser: bool,
        /// Check that the old tests hold on a change's source, and that its new tests fail without it.
        pub proof: bool,
        pub second_opinion: SecondOpinions,
    }

    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct RiskPolicy {
        /// Replaces the built-in list. `.sdlc/` stays sensitive either way.
        pub sensitive_paths: Option<Vec<String>>,
    }

    #[serde(default, deny_unknown_fields)]
    pub struct Execution {
        pub max_parallel_workers: Limit,
        pub max_parallel_gates: Limit,
        pub max_attempts: u32,
        pub run_timeout_seconds: u32,
        pub permissions: Permissions,
        /// Requests that need no person, as "Always in this workspace" wrote them.
        #[serde(deserialize_with = "or_default")]
        pub always_allow: Vec<String>,
        pub sandbox: Sandbox,
        /// Further paths that sandboxed agents, setup and gates may write.
        #[serde(deserialize_with = "or_default")]
        pub sandbox_writable: Vec<String>,
        /// Paths that the sandbox would hide, and that they may read.
        #[serde(deserialize_with = "or_default")]
        pub sandbox_readable: Vec<String>,
        /// Setup and the gates run on the base before an agent starts from it.
        pub check_base: bool,
        pub pass_env: Vec<String>,
        pub worktree_retention_days: u32,
        pub reuse_worktrees: bool,
        /// The most waiting changes that a task may be stacked on. 0 switches working ahead off.
        pub work_ahead: u32,
        /// How long a running agent's question or permission request waits for an answer.
        pub wait_for_person_seconds: u32,
    }

    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Budget {
        pub task_usd: Option<f64>,
        pub daily_usd: Option<f64>,
        pub task_tokens: Option<u64>,
    }

    /// USD per million tokens.
    #[serde(deny_unknown_fields)]
    pub struct Price {
        pub input: f64,
        pub output: f64,
    }

    pub struct Problem {
        /// Dotted, as in `gates.0.command`. Empty when the whole file is at fault.
        pub key: String,
        pub message: String,
    }
}

impl Config {
    /// The commands of setup, the services, the formatters, the preview and the gates.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        let services = self.services.iter().flat_map(|service| service.command.iter().chain(&service.ready));
        self.setup
            .iter()
            .chain(services)
            .chain(&self.format)
            .chain(&self.preview.command)
            .chain(self.gates.iter().map(|gate| &gate.command))
    }
}

impl Gate {
    pub fn default_timeout() -> u32 {
        900
    }

    pub fn default_retries() -> u32 {
        1
    }

    /// A list of gates as a person would write it, without the values that are the default.
    pub fn as_written(gates: &[Self]) -> serde_json::Value {
        // Every field is named, so that the compiler asks for a new one to be written too.
        let written = |Self { name, command, timeout_seconds, retries, paths, queue }: &Self| {
            let mut written = serde_json::json!({"name": name, "command": command});
            if *timeout_seconds != Self::default_timeout() {
                written["timeoutSeconds"] = (*timeout_seconds).into();
            }
            if *retries != Self::default_retries() {
                written["retries"] = (*retries).into();
            }
            if !paths.is_empty() {
                written["paths"] = paths.clone().into();
            }
            if let Some(queue) = queue {
                written["queue"] = queue.as_str().into();
            }
            written
        };
        gates.iter().map(written).collect()
    }

    pub fn new(name: String, command: String) -> Self {
        let (command, timeout_seconds) = (Command::Shell(command), Self::default_timeout());
        Self {
            name,
            command,
            timeout_seconds,
            retries: Self::default_retries(),
            paths: Vec::new(),
            queue: None,
        }
    }
}

impl Default for PreviewSettings {
    fn default() -> Self {
        Self { command: None, idle_seconds: 600 }
    }
}

impl Default for History {
    fn default() -> Self {
        Self { style: HistoryStyle::Merge, tags: true, check_message: false }
    }
}

impl Default for PullRequests {
    fn default() -> Self {
        Self { chain: false, max_repairs: 3 }
    }
}

impl Default for ReviewPolicy {
    fn default() -> Self {
        Self {
            auto_accept_up_to: AutoAccept::R1,
            in_browser: true,
            proof: true,
            second_opinion: SecondOpinions::Off,
        }
    }
}

impl Default for Execution {
    fn default() -> Self {
        Self {
            max_parallel_workers: Limit::Auto,
            max_parallel_gates: Limit::Auto,
            max_attempts: 3,
            run_timeout_seconds: 3600,
            permissions: Permissions::Auto,
            always_allow: Vec::new(),
            sandbox: Sandbox::Auto,
            sandbox_writable: Vec::new(),
            sandbox_readable: Vec::new(),
            check_base: true,
            pass_env: Vec::new(),
            worktree_retention_days: 7,
            reuse_worktrees: true,
            work_ahead: 100,
            wait_for_person_seconds: 900,
        }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.key.is_empty() {
            write!(f, "{}: ", self.key)?;
        }
        f.write_str(&self.message)
    }
}
