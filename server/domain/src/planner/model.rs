//! Which model the Planner uses, what it is told, and what is taken from its reply.

use api::{Priority, Speaker, SpecEdit, Timestamp, text};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::{Session, readiness};

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Provider {
    Gemini,
    OpenAi,
    Anthropic,
    Ollama,
}

/// Each provider with its key's variable and its light model, in the order in which they are looked for.
const HOSTED: [(Provider, &str, &str); 3] = [
    (Provider::Gemini, "GEMINI_API_KEY", "gemini-3.5-flash-lite"),
    (Provider::OpenAi, "OPENAI_API_KEY", "gpt-5.4-mini"),
    (Provider::Anthropic, "ANTHROPIC_API_KEY", "claude-haiku-4-5"),
];

/// Has no `Debug`, since it holds a key.
#[derive(Clone, PartialEq)]
pub struct ModelChoice {
    pub provider: Provider,
    pub model: String,
    pub key: Option<String>,
    /// Ends in a slash. `None` means the provider's own address.
    pub base_url: Option<String>,
    /// `PLANNER_MODEL` names it, as opposed to a key that happens to be set.
    pub is_named: bool,
}

impl ModelChoice {
    /// From the server's environment. `None` when no model is configured.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, String> {
        let variable = |name: &str| {
            variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let base_url = variable("PLANNER_BASE_URL").map(|url| format!("{}/", url.trim_end_matches('/')));
        let Some(named) = variable("PLANNER_MODEL") else {
            let with_key = |&(provider, key, model): &(_, _, &str)| {
                Some(Self {
                    provider,
                    model: model.to_owned(),
                    key: Some(variable(key)?),
                    base_url: None,
                    is_named: false,
                })
            };
            return match base_url {
                // Guessing the provider could send its key to a server that was never meant to have it.
                Some(_) => Err("PLANNER_BASE_URL needs PLANNER_MODEL too, such as openai/MODEL".to_owned()),
                None => Ok(HOSTED.iter().find_map(with_key)),
            };
        };
        let parts = named.split_once('/').filter(|(_, model)| !model.is_empty());
        let (provider, model) =
            parts.and_then(|(provider, model)| Some((provider.parse().ok()?, model))).ok_or_else(|| {
                format!(
                    "PLANNER_MODEL is `{named}`. Write it as PROVIDER/MODEL, with one of {}",
                    text::list(Provider::VARIANTS)
                )
            })?;
        let key_name = HOSTED.iter().find(|row| row.0 == provider).map(|row| row.1);
        let key = key_name.and_then(variable);
        match key_name.filter(|_| key.is_none() && base_url.is_none()) {
            Some(name) => Err(format!("PLANNER_MODEL names {provider}, so set {name} too")),
            None => Ok(Some(Self { provider, model: model.to_owned(), key, base_url, is_named: true })),
        }
    }
}

#[derive(Deserialize)]
struct Reply {
    message: String,
    #[serde(default, deserialize_with = "api::config::or_default")]
    fields: Map<String, Value>,
}

impl Session {
    pub fn instructions(&self) -> String {
        let missing = |priority| json!(readiness::missing(&self.spec, priority));
        format!(
            "You help a developer turn an idea into a task spec for coding agents. You have no tools and cannot read \
             their code. Record what they tell you, invent nothing, and ask one short question about the most \
             important thing that is missing. When nothing required is missing, say that they can submit.\n\n\
             Answer with one JSON object and nothing else: {{\"message\": \"what you say\", \"fields\": {{...}}}}. \
             In \"fields\" put only what changes, each with its whole new value: \"objective\" (text), \
             \"output_type\" (\"files\" for a code change, \"pr\" for one that they want as a pull request, \
             \"report\" for an answer or a command's output), and the \
             lists of text \"languages\", \"frameworks\" ([\"none\"] for none), \"acceptance_criteria\", \
             \"constraints\" and \"related_files\".\n\n\
             The spec so far: {}\nRequired and missing: {}\nRecommended and missing: {}",
            json!(self.spec),
            missing(Priority::Required),
            missing(Priority::Recommended)
        )
    }

    /// For an agent, which is started afresh for each turn and takes no system prompt.
    pub fn as_one_prompt(&self) -> String {
        let said = self.messages.iter().filter_map(|message| match message.speaker {
            Speaker::User => Some(json!({"developer": message.text})),
            Speaker::Planner => Some(json!({"you": message.text})),
            Speaker::System => None,
        });
        let said = Vec::from_iter(said.map(|line| line.to_string())).join("\n");
        format!(
            "{}\n\nThe conversation so far, whose last line you now answer:\n{said}\n",
            self.instructions()
        )
    }

    /// Applies a model's reply, or nothing if any part is invalid. Prose or a code fence around the JSON is
    /// ignored. A field that a person has edited since the model was `asked` stays as they left it.
    pub fn take_reply(&mut self, reply: &str, asked: &Self, now: Timestamp) -> Result<(), &'static str> {
        const MALFORMED: &str = "its reply was not in the agreed form";
        let mut objects = reply.match_indices('{').take(20).filter_map(|(start, _)| {
            serde_json::Deserializer::from_str(&reply[start..]).into_iter::<Reply>().next()?.ok()
        });
        let Reply { message, mut fields } =
            objects.find(|reply| !reply.message.trim().is_empty()).ok_or(MALFORMED)?;
        // Keep only editable fields with a value, so that a model can neither change the workspace nor blank a
        // field.
        let editable = json!(SpecEdit::default());
        fields.retain(|name, value| editable.get(name).is_some() && *value != "" && *value != json!([]));
        let [before, present] = [asked, &*self].map(|session| json!(session.spec));
        fields.retain(|name, _| before[name] == present[name]);
        self.edit(serde_json::from_value(fields.into()).map_err(|_| MALFORMED)?);
        self.say(Speaker::Planner, &message, now);
        Ok(())
    }
}
