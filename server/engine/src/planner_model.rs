//! The Planner's one model call per turn. It offers no tools.

use std::time::Duration;

use anyhow::{Result, anyhow};
use domain::api::Speaker;
use domain::planner::{ModelChoice, Provider, Session};
use genai::adapter::AdapterKind;
use genai::chat::{ChatMessage, ChatRequest};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ModelSpec, ServiceTarget};

const USUAL_TIMEOUT_SECONDS: u64 = 45;

pub(crate) struct PlannerModel {
    choice: ModelChoice,
    timeout: Duration,
}

impl PlannerModel {
    pub fn from_environment() -> Result<Option<Self>> {
        let choice =
            ModelChoice::from_variables(|name| std::env::var(name).ok()).map_err(|cause| anyhow!(cause))?;
        let seconds =
            std::env::var("PLANNER_TIMEOUT_SECONDS").map_or(Ok(USUAL_TIMEOUT_SECONDS), |text| text.parse());
        let seconds = seconds.map_err(|_| anyhow!("PLANNER_TIMEOUT_SECONDS must be a whole number"))?;
        Ok(choice.map(|choice| Self { choice, timeout: Duration::from_secs(seconds) }))
    }

    /// The error completes "The model gave no answer: …". It never quotes the provider, which may echo the key.
    pub async fn reply(&self, session: &Session) -> Result<String, String> {
        let mut request = ChatRequest::default().with_system(session.instructions());
        // The opening question is left out: some providers insist that a person speaks first.
        for message in session.messages.iter().skip_while(|message| message.speaker != Speaker::User) {
            request = match message.speaker {
                Speaker::User => request.append_message(ChatMessage::user(&message.text)),
                // In the form that is asked for, since a model imitates its own earlier turns.
                Speaker::Planner => request.append_message(ChatMessage::assistant(
                    serde_json::json!({"message": message.text}).to_string(),
                )),
                Speaker::System => request,
            };
        }
        let client = Client::new().map_err(|error| format!("no HTTP client could be made ({error})"))?;
        let response =
            tokio::time::timeout(self.timeout, client.exec_chat(self.target(), request, None)).await;
        let response = response.map_err(|_| format!("it took over {} s", self.timeout.as_secs()))?;
        let response = response.map_err(|error| match error.status().map(|status| status.as_u16()) {
            Some(429) => "it is rate-limited".to_owned(),
            Some(401 | 403) => "it refused the server's API key".to_owned(),
            Some(status) => format!("the provider answered {status}, so check PLANNER_MODEL"),
            None => "it could not be reached, or its reply could not be read".to_owned(),
        })?;
        Ok(response.content.into_joined_texts().unwrap_or_default())
    }

    /// The adapter is always named, because genai takes an unknown model's name to mean Ollama.
    fn target(&self) -> ModelSpec {
        let ModelChoice { provider, model, key, base_url } = self.choice.clone();
        let adapter = match provider {
            Provider::Gemini => AdapterKind::Gemini,
            Provider::OpenAi => AdapterKind::OpenAI,
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::Ollama => AdapterKind::Ollama,
        };
        let model = ModelIden::new(adapter, model);
        match base_url {
            Some(url) => {
                let auth = AuthData::from_single(key.unwrap_or_default());
                ModelSpec::Target(ServiceTarget { model, endpoint: Endpoint::from_owned(url), auth })
            }
            None => ModelSpec::Iden(model),
        }
    }
}
