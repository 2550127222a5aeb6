//! The agents that are built in, and how a profile is launched.

mod routing;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use routing::{Routing, Wish, require_profile};

use crate::config::{BUILT_IN_AGENTS, Command, Config, Protocol};

pub struct Preset {
    pub name: &'static str,
    /// The program that speaks ACP, and its arguments.
    pub command: &'static [&'static str],
    /// The vendor's own program, which is no use without the adapter.
    pub vendor_program: &'static str,
    pub install: &'static str,
    pub sign_in: &'static str,
    /// The mode in which the agent asks the client, rather than a model, for permission.
    mode: Option<&'static str>,
    model_choice: ModelChoice,
    /// Where it keeps its settings. Never a key: an inherited key would silently bill a subscriber.
    pub config_variables: &'static [&'static str],
    /// Where under the home directory it keeps its sign-in and sessions, which a sandbox leaves writable.
    pub state_paths: &'static [&'static str],
    /// Set unless the profile sets or passes the same variable.
    env: &'static [(&'static str, &'static str)],
}

/// How an agent is told its model.
#[derive(Clone, Copy)]
enum ModelChoice {
    SessionOption,
    Flag(&'static str),
    /// The session option takes only the vendor's models and the configured one, so the model is first
    /// configured through this variable, which holds settings as JSON.
    SettingsVariable(&'static str),
}

pub const PRESETS: [Preset; 5] = [
    Preset {
        name: BUILT_IN_AGENTS[0],
        command: &["claude-agent-acp"],
        vendor_program: "claude",
        install: "npm install -g @agentclientprotocol/claude-agent-acp",
        sign_in: "claude",
        mode: Some("default"),
        model_choice: ModelChoice::SessionOption,
        config_variables: &["CLAUDE_CONFIG_DIR"],
        state_paths: &[".claude/", ".claude.json"],
        // Otherwise each turn ends in a paid call whose answer nobody reads.
        env: &[("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false")],
    },
    Preset {
        name: BUILT_IN_AGENTS[1],
        command: &["codex-acp"],
        vendor_program: "codex",
        install: "npm install -g @agentclientprotocol/codex-acp",
        sign_in: "codex login",
        mode: Some("workspace-write"),
        model_choice: ModelChoice::SettingsVariable("CODEX_CONFIG"),
        config_variables: &["CODEX_HOME"],
        state_paths: &[".codex/"],
        // Otherwise it soon begins its turn without MCP servers that are still connecting.
        env: &[("CODEX_CONFIG", r#"{"mcp_optional_startup_grace_ms":10000}"#)],
    },
    Preset {
        name: BUILT_IN_AGENTS[2],
        command: &["gemini", "--acp"],
        vendor_program: "gemini",
        install: "npm install -g @google/gemini-cli",
        sign_in: "gemini",
        mode: Some("default"),
        model_choice: ModelChoice::Flag("-m"),
        config_variables: &["GEMINI_CLI_HOME"],
        state_paths: &[".gemini/"],
        // Otherwise it drops its MCP servers without a word.
        env: &[("GEMINI_CLI_TRUST_WORKSPACE", "true")],
    },
    Preset {
        name: BUILT_IN_AGENTS[3],
        command: &["opencode", "acp"],
        vendor_program: "opencode",
        install: "npm install -g opencode-ai",
        sign_in: "opencode auth login",
        mode: None,
        model_choice: ModelChoice::SessionOption,
        config_variables: &["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"],
        state_paths: &[".local/share/opencode/", ".local/state/opencode/", ".config/opencode/"],
        // It has no mode for this, and never asks by default.
        env: &[("OPENCODE_PERMISSION", r#"{"edit":"ask","bash":"ask","webfetch":"ask"}"#)],
    },
    Preset {
        name: BUILT_IN_AGENTS[4],
        command: &["qwen", "--acp"],
        vendor_program: "qwen",
        install: "npm install -g @qwen-code/qwen-code",
        sign_in: "qwen",
        mode: Some("default"),
        model_choice: ModelChoice::Flag("-m"),
        config_variables: &["QWEN_HOME"],
        state_paths: &[".qwen/"],
        // Otherwise it calls the model while its MCP servers are still connecting.
        env: &[("QWEN_CODE_LEGACY_MCP_BLOCKING", "1")],
    },
];

/// What every agent, setup command and gate inherits from the server. Anything else needs `passEnv`.
pub const INHERITED_VARIABLES: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "TMPDIR",
    "TZ",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "GOPATH",
    "GOROOT",
    "JAVA_HOME",
    "DOTNET_ROOT",
    "PYENV_ROOT",
    "GEM_HOME",
];

/// A profile with its preset filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub profile: String,
    pub protocol: Protocol,
    pub command: Command,
    pub model: Option<String>,
    /// The model is already in `command`, so the session need not be told.
    pub model_in_command: bool,
    pub mode: Option<String>,
    pub env: BTreeMap<String, String>,
    pub pass_env: Vec<String>,
    pub queue: Option<String>,
    preset: Option<String>,
}

impl Launch {
    /// `name` is a profile of a valid config.
    pub fn of(config: &Config, name: &str) -> Self {
        let profile = config.agents.get(name).cloned().unwrap_or_default();
        let preset = find_preset(profile.preset.as_deref().unwrap_or(name));
        let mut model_words = Vec::new();
        let defaults = preset.iter().flat_map(|preset| preset.env);
        let mut env: BTreeMap<_, _> =
            defaults.map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        match preset.map(|preset| preset.model_choice).zip(profile.model.as_deref()) {
            Some((ModelChoice::Flag(flag), _)) => model_words.extend([flag, "{model}"]),
            Some((ModelChoice::SettingsVariable(variable), model)) => {
                let text = env.entry(variable.to_owned()).or_default();
                let mut settings: serde_json::Value = text.parse().unwrap_or_default();
                settings["model"] = model.into();
                *text = settings.to_string();
            }
            _ => {}
        }
        env.retain(|name, _| !profile.pass_env.contains(name));
        env.extend(profile.env);
        let command = profile.command.unwrap_or_else(|| {
            let words = preset.map_or(&[][..], |preset| preset.command).iter().copied();
            Command::Direct(words.chain(model_words).map(str::to_owned).collect())
        });
        let config_variables = preset.iter().flat_map(|preset| preset.config_variables);
        Self {
            profile: name.to_owned(),
            protocol: profile.protocol.unwrap_or(if preset.is_some() {
                Protocol::Acp
            } else {
                Protocol::Command
            }),
            model_in_command: command.argv().iter().any(|word| word == "{model}"),
            command,
            model: profile.model,
            mode: preset.and_then(|preset| preset.mode).map(str::to_owned),
            env,
            queue: profile.queue,
            pass_env: config_variables.map(|&name| name.to_owned()).chain(profile.pass_env).collect(),
            preset: preset.map(|preset| preset.name.to_owned()),
        }
    }

    pub fn preset(&self) -> Option<&'static Preset> {
        find_preset(self.preset.as_deref()?)
    }

    /// Placeholders count only as whole list items, so a prompt never reaches a shell as code.
    pub fn argv(&self, prompt: &str) -> Vec<String> {
        let Command::Direct(words) = &self.command else { return self.command.argv() };
        let fill = |word: &String| match word.as_str() {
            "{prompt}" => prompt.to_owned(),
            "{model}" => self.model.clone().unwrap_or_default(),
            _ => word.clone(),
        };
        words.iter().map(fill).collect()
    }
}

fn find_preset(name: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|preset| preset.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::parse;

    #[test]
    fn placeholders_are_whole_list_items_only() {
        let config = parse("agents: { a: { command: [x, '{prompt}', '-p={prompt}', '{model}'], model: m } }");
        assert_eq!(Launch::of(&config.unwrap(), "a").argv("$(hi)"), ["x", "$(hi)", "-p={prompt}", "m"]);
    }

    #[test]
    fn codex_is_configured_with_its_model_unless_the_profile_has_settings_of_its_own() {
        let settings = |profile: &str| {
            let config = parse(&format!("agents: {{ codex: {profile} }}")).unwrap();
            Launch::of(&config, "codex").env.remove("CODEX_CONFIG")
        };
        assert_eq!(
            settings("{ model: m }").unwrap(),
            r#"{"mcp_optional_startup_grace_ms":10000,"model":"m"}"#
        );
        assert_eq!(settings("{ model: m, env: { CODEX_CONFIG: mine } }").unwrap(), "mine");
        assert_eq!(settings("{ model: m, passEnv: [CODEX_CONFIG] }"), None);
        assert!(!settings("{}").unwrap().contains("model"));
    }

    #[test]
    fn gemini_takes_its_model_as_a_flag() {
        let config = parse("agents: { a: { preset: gemini, model: m } }").unwrap();
        assert_eq!(Launch::of(&config, "a").argv(""), ["gemini", "--acp", "-m", "m"]);
        assert_eq!(Launch::of(&config, "gemini").argv(""), ["gemini", "--acp"]);
    }
}
