//! How a profile is launched: its command, model and variables.

use std::collections::BTreeMap;

use api::config::{Command, Config, Permissions, Protocol};
use serde::{Deserialize, Serialize};

use super::presets::{ModelChoice, PRESETS, Preset, Quirk};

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
    /// Takes the place of `mode` inside the sandbox.
    #[serde(default)]
    pub sandboxed_mode: Option<String>,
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
            Some((ModelChoice::Variable(variable), model)) => {
                drop(env.insert(variable.to_owned(), model.to_owned()))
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
            // The agent never asks for permission in that mode, so it is not used when the config says to ask.
            sandboxed_mode: preset
                .and_then(|it| it.sandboxed_mode)
                .filter(|_| config.execution.permissions != Permissions::Ask)
                .map(str::to_owned),
            env,
            queue: profile.queue,
            pass_env: config_variables.map(|&name| name.to_owned()).chain(profile.pass_env).collect(),
            preset: preset.map(|preset| preset.name.to_owned()),
        }
    }

    pub fn preset(&self) -> Option<&'static Preset> {
        find_preset(self.preset.as_deref()?)
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.preset().is_some_and(|preset| preset.quirks.contains(&quirk))
    }

    /// Whether the model is passed in a variable. Such an agent ignores a model that it does not know.
    pub fn has_model_in_variable(&self) -> bool {
        self.preset().is_some_and(|preset| matches!(preset.model_choice, ModelChoice::Variable(_)))
    }

    /// The program that it starts. For a shell command, that is the first word, or `sh` if that is shell syntax
    /// or a builtin.
    pub fn program(&self) -> String {
        const SHELL_BUILTINS: &str = "if for while until case cd set export unset exec exit eval read trap umask ulimit \
            command test true false echo printf source alias local kill wait shift type pwd . :";
        let is_plain = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || "-_./+".contains(c));
        let named = match &self.command {
            Command::Shell(script) => script.split_whitespace().next().filter(is_plain),
            Command::Direct(words) => return words.first().cloned().unwrap_or_default(),
        };
        named.filter(|word| !crate::word_list::is_listed(SHELL_BUILTINS, word)).unwrap_or("sh").to_owned()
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
    use crate::testing;

    #[test]
    fn placeholders_are_whole_list_items_only() {
        let config = testing::config(
            "agents: { a: { command: [x, '{prompt}', '-p={prompt}', '{model}'], model: m } }",
        );
        assert_eq!(Launch::of(&config, "a").argv("$(hi)"), ["x", "$(hi)", "-p={prompt}", "m"]);
    }

    #[test]
    fn codex_is_configured_with_its_model_unless_the_profile_has_settings_of_its_own() {
        let settings = |profile: &str| {
            let config = testing::config(&format!("agents: {{ codex: {profile} }}"));
            Launch::of(&config, "codex").env.remove("CODEX_CONFIG")
        };
        let with_model: serde_json::Value = settings("{ model: m }").unwrap().parse().unwrap();
        assert_eq!(
            (&with_model["model"], &with_model["mcp_optional_startup_grace_ms"]),
            (&"m".into(), &10000.into())
        );
        assert_eq!(settings("{ model: m, env: { CODEX_CONFIG: mine } }").unwrap(), "mine");
        assert_eq!(settings("{ model: m, passEnv: [CODEX_CONFIG] }"), None);
        assert!(!settings("{}").unwrap().contains("model"));
    }

    #[test]
    fn gemini_takes_its_model_as_a_flag() {
        let config = testing::config("agents: { a: { preset: gemini, model: m } }");
        assert_eq!(Launch::of(&config, "a").argv(""), ["gemini", "--acp", "-m", "m"]);
        assert_eq!(Launch::of(&config, "gemini").argv(""), ["gemini", "--acp"]);
    }
}
