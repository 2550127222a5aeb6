//! The Planner's one model call per turn. It offers no tools.

use std::time::Duration;

use anyhow::{Result, anyhow};
use api::Speaker;
use domain::agents::{Fault, Outage};
use domain::planner::{ModelChoice, Provider, Session};
use genai::adapter::AdapterKind;
use genai::chat::{ChatMessage, ChatRequest};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ModelSpec, ServiceTarget};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(45);

pub struct PlannerModel {
    choice: ModelChoice,
    timeout: Duration,
}

/// `PLANNER_TIMEOUT_SECONDS`, if that is set.
pub fn timeout() -> Result<Option<Duration>> {
    let seconds = std::env::var("PLANNER_TIMEOUT_SECONDS").ok().map(|text| text.parse()).transpose();
    Ok(seconds
        .map_err(|_| anyhow!("PLANNER_TIMEOUT_SECONDS must be a whole number"))?
        .map(Duration::from_secs))
}

impl PlannerModel {
    pub fn from_environment() -> Result<Option<Self>> {
        let choice =
            ModelChoice::from_variables(|name| std::env::var(name).ok()).map_err(|cause| anyhow!(cause))?;
        let timeout = timeout()?.unwrap_or(DEFAULT_TIMEOUT);
        Ok(choice.map(|choice| Self { choice, timeout }))
    }

    pub fn is_named(&self) -> bool {
        self.choice.is_named
    }

    /// The error completes "The model gave no answer: …". It never quotes the provider, which may echo the key.
    pub async fn reply(&self, session: &Session) -> Result<String, String> {
        let mut request = ChatRequest::default().with_system(session.instructions());
        // The Planner's opening question is left out, since some providers require the first message to be the
        // user's.
        for message in session.messages.iter().skip_while(|message| message.speaker != Speaker::User) {
            request = match message.speaker {
                Speaker::User => request.append_message(ChatMessage::user(&message.text)),
                // Sent as JSON, the form that is asked for, since a model imitates its own earlier turns.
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
        let response = response.map_err(|error| cause(&error))?;
        Ok(response.content.into_joined_texts().unwrap_or_default())
    }

    /// The adapter is always named, because genai takes an unknown model's name to mean Ollama.
    fn target(&self) -> ModelSpec {
        let ModelChoice { provider, model, key, base_url, .. } = self.choice.clone();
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

fn cause(error: &genai::Error) -> String {
    let status = error.status().map(|status| i32::from(status.as_u16()));
    let cause = match (Fault::read(status, &error.to_string()), status) {
        (Some(Fault::OutOfCredit), _) => "its account is out of credit",
        (Some(Fault::Outage(Outage::UsageLimit)), _) => "it is rate-limited",
        (Some(Fault::Outage(Outage::NoNetwork)), _) => {
            "it could not be reached. Check the network, and PLANNER_BASE_URL if that is set"
        }
        (Some(Fault::Outage(Outage::Overloaded)), _) | (_, Some(500..)) => "it is overloaded or down",
        (Some(Fault::SignedOut), _) | (_, Some(403)) => "it refused the server's API key",
        (None, Some(404)) => {
            "the provider has no such model or route. Check PLANNER_MODEL and PLANNER_BASE_URL"
        }
        (None, Some(status)) => return format!("the provider refused the request with status {status}"),
        (None, None) => "its reply could not be read",
    };
    cause.to_owned()
}
