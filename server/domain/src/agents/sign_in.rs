//! Which of the server's variables sign an agent in, and what to do when none does.
//!
//! A subscription's token and a cloud that the user has switched on are passed to the agent. An API key is not,
//! unless its profile lists it: an inherited key would silently bill someone who has a subscription.

use api::text;

use super::Launch;
use crate::environment::Variables;
use crate::secrets;
use crate::word_list::is_listed;

/// A cloud that serves models. It is in use if Claude's variable `switch` is on, or the agent's settings
/// mention `word`.
struct Cloud {
    switch: &'static str,
    word: &'static str,
    variables: &'static str,
}

const CLOUDS: [Cloud; 3] = [
    Cloud { switch: "CLAUDE_CODE_USE_BEDROCK", word: "bedrock", variables: "AWS_* ANTHROPIC_BEDROCK_*" },
    Cloud {
        switch: "CLAUDE_CODE_USE_VERTEX",
        word: "vertex",
        variables: "GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_* GOOGLE_VERTEX_* GCLOUD_PROJECT CLOUDSDK_CONFIG \
                    ANTHROPIC_VERTEX_* CLOUD_ML_REGION VERTEX_*",
    },
    Cloud { switch: "CLAUDE_CODE_USE_FOUNDRY", word: "foundry", variables: "AZURE_* ANTHROPIC_FOUNDRY_*" },
];

impl Launch {
    /// The names of the variables that it gets beside the usual ones. `settings` is the text of its own settings.
    pub fn passed_variables(&self, server: &Variables, settings: &str) -> Vec<String> {
        let mut names = self.pass_env.clone();
        let Some(preset) = self.preset() else { return names };
        let mut lists = vec![preset.sign_in_variables];
        for Cloud { switch, word, variables } in CLOUDS {
            let given = self
                .env
                .get(switch)
                .or(server.get(switch))
                .filter(|_| is_listed(preset.sign_in_variables, switch));
            let is_on = given.is_some_and(|value| !["", "0", "false"].contains(&value.as_str()));
            if is_on || settings.to_lowercase().contains(word) {
                // The sandbox reads this name too, and then exposes that cloud's credentials folder.
                names.push(switch.to_owned());
                lists.push(variables);
            }
        }
        names.extend(server.keys().filter(|name| lists.iter().any(|list| is_listed(list, name))).cloned());
        names
    }

    /// The values that must stay out of its transcript.
    pub fn secrets(&self, server: &Variables, settings: &str) -> Vec<String> {
        let is_secret = |name: &&String| self.pass_env.contains(name) || secrets::is_secret_name(name);
        let passed = self.passed_variables(server, settings);
        passed.iter().filter(is_secret).filter_map(|name| server.get(name).cloned()).collect()
    }

    /// A sentence about the keys that the server has and that this profile would need to list, if there are any.
    pub fn withheld_keys(&self, server: &Variables) -> Option<String> {
        let keys = self.preset()?.key_variables.split_whitespace();
        let is_withheld =
            |name: &&str| server.contains_key(*name) && !self.pass_env.iter().any(|it| it == name);
        let withheld = Vec::from_iter(keys.filter(is_withheld).filter(|name| !self.env.contains_key(*name)));
        let (listed, profile) = (withheld.join(", "), &self.profile);
        (!withheld.is_empty()).then(|| {
            let set = text::list(&withheld);
            format!(
                "It is not given {set}. To use that, add \
                 `agents: {{ {profile}: {{ passEnv: [{listed}] }} }}` to the config."
            )
        })
    }

    pub fn signed_out(&self, server: &Variables) -> String {
        let advice =
            self.preset().map_or("Sign in, or list its API key under passEnv.", |preset| preset.sign_in);
        let withheld = self.withheld_keys(server).map(|it| format!(" {it}")).unwrap_or_default();
        format!("The agent {} is signed out. {advice}{withheld} Then retry.", self.profile)
    }
}

/// Whether these variables sign an agent in with a subscription. An agent that signs in from a file reports
/// that itself.
pub fn is_subscription(given: &Variables) -> bool {
    let has = |list| given.keys().any(|name| is_listed(list, name));
    has("CLAUDE_CODE_OAUTH_TOKEN BAILIAN_*_PLAN_API_KEY")
        && !has("ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_USE_*")
}

#[cfg(test)]
mod tests {
    use api::config::Config;

    use super::*;

    #[test]
    fn a_clouds_variables_pass_only_when_it_is_switched_on_and_a_key_is_named_instead() {
        let server = |switch: &str| {
            let set =
                [("AWS_PROFILE", "work"), ("ANTHROPIC_API_KEY", "key"), ("CLAUDE_CODE_USE_BEDROCK", switch)];
            Variables::from(set.map(|(name, value)| (name.to_owned(), value.to_owned())))
        };
        let gets = |profile, switch, settings, name: &str| {
            Launch::of(&Config::default(), profile)
                .passed_variables(&server(switch), settings)
                .contains(&name.into())
        };
        assert!(gets("claude", "1", "", "AWS_PROFILE") && gets("codex", "", "amazon-bedrock", "AWS_PROFILE"));
        assert!(!gets("claude", "0", "", "AWS_PROFILE") && !gets("codex", "1", "", "AWS_PROFILE"));
        assert!(!gets("claude", "1", "", "ANTHROPIC_API_KEY"));
        let advice = Launch::of(&Config::default(), "claude").signed_out(&server(""));
        assert!(advice.contains("`agents: { claude: { passEnv: [ANTHROPIC_API_KEY] } }`"), "{advice}");
    }
}
