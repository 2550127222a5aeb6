//! What the end of an agent's turn means. Each agent has its own way to report a limit or a missing sign-in.

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::{PromptResponse, StopReason};
use domain::agents::Launch;
use domain::{Failure, FailureCode};
use serde_json::Value;

use crate::executor::Ending;

/// Codex, opencode and Qwen pass on their provider's words, and no status.
const LIMITED: [&str; 5] = ["too many requests", "rate limit", "usage limit", "limit reached", "(429 "];
const SIGNED_OUT: [&str; 5] = ["api key", "api-key", "unauthorized", "authentication", "(401 "];

pub(super) enum Turn {
    NotStarted(Error),
    Failed(Error),
    Ended(Box<PromptResponse>),
}

/// `hidden_error` is an error that the agent flagged on the way and that its reply does not show.
pub(super) fn judge(turn: Turn, hidden_error: Option<String>, launch: &Launch) -> Ending {
    let response = match turn {
        Turn::Ended(response) => response,
        Turn::NotStarted(error) | Turn::Failed(error) if is_rate_limit(&error) => return Ending::RateLimited,
        Turn::NotStarted(error) | Turn::Failed(error) if is_signed_out(&error) => {
            return failed(FailureCode::AgentUnavailable, signed_out(launch));
        }
        Turn::NotStarted(error) => {
            let (profile, cause) = (&launch.profile, cause(&error));
            let detail = format!("The agent {profile} did not start: {cause}. Mend that, then retry.");
            return failed(FailureCode::AgentUnavailable, detail);
        }
        Turn::Failed(error) => {
            return failed(FailureCode::AgentFailed, format!("The agent failed: {}.", cause(&error)));
        }
    };
    let why = match (response.stop_reason, hidden_error) {
        (StopReason::EndTurn, None) => return Ending::Finished,
        (StopReason::EndTurn, Some(words)) => return model_failed(&words, &response, launch),
        (StopReason::MaxTokens | StopReason::MaxTurnRequests, _) => "it reached its limit for one turn",
        (StopReason::Refusal, _) => "its model refused the task",
        _ => "it gave up its turn",
    };
    failed(FailureCode::AgentFailed, format!("The agent stopped early: {why}."))
}

/// Codex ends its turn as if it were done when its model fails, and only its words tell the causes apart.
fn model_failed(words: &str, response: &PromptResponse, launch: &Launch) -> Ending {
    if mentions(words, &LIMITED) {
        return Ending::RateLimited;
    }
    let profile = &launch.profile;
    let failure = match response.usage {
        // Not one call was answered, so another attempt would end the same way.
        None => Failure::new(
            FailureCode::AgentUnavailable,
            format!("The agent {profile} got no answer from its model. Mend the cause below, then retry."),
        ),
        Some(_) => Failure::new(
            FailureCode::AgentFailed,
            "The agent stopped early: its model failed part of the way through.",
        ),
    };
    Ending::Failed(failure.with_evidence(words.trim().to_owned()))
}

fn failed(code: FailureCode, detail: String) -> Ending {
    Ending::Failed(Failure::new(code, detail))
}

fn is_rate_limit(error: &Error) -> bool {
    let says_so =
        |data: &Value| data["errorKind"] == "rate_limit" || data["codexErrorInfo"] == "usageLimitExceeded";
    i32::from(error.code) == 429
        || error.data.as_ref().is_some_and(says_so)
        || mentions(&cause(error), &LIMITED)
}

fn is_signed_out(error: &Error) -> bool {
    matches!(error.code.into(), -32000 | 401)
        || error.data.as_ref().is_some_and(|data| data["errorName"] == "ProviderAuthError")
        || mentions(&cause(error), &SIGNED_OUT)
}

fn mentions(words: &str, signs: &[&str]) -> bool {
    let words = words.to_lowercase();
    signs.iter().any(|sign| words.contains(sign))
}

fn signed_out(launch: &Launch) -> String {
    let how = launch.preset().map(|preset| format!(" with `{}`", preset.sign_in)).unwrap_or_default();
    format!(
        "The agent {} is signed out. Sign in{how}, or list its API key under passEnv, then retry.",
        launch.profile
    )
}

fn cause(error: &Error) -> String {
    let words = |data: &Value| {
        [data, &data["message"], &data["details"]].iter().find_map(|v| v.as_str()).map(str::to_owned)
    };
    let detail = error.data.as_ref().and_then(words).map(|detail| format!(" ({detail})")).unwrap_or_default();
    format!("{}{detail}", error.message.trim_end_matches('.'))
}
