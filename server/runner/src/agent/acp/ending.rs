//! Turns the result of an agent's last turn into the run's ending.

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::{PromptResponse, StopReason};
use api::{Failure, FailureCode};
use domain::agents::{Fault, Launch, Outage};
use serde_json::Value;

use crate::job::Ending;

pub(super) enum Turn {
    NotStarted(Error),
    Failed(Error),
    Ended(Box<PromptResponse>),
    /// The agent keeps retrying its model without reporting it. Holds the error from its log.
    Stalled(String),
}

/// `hidden_error` is an error that the agent flagged on the way and that its reply does not show.
pub(super) fn ending_of(turn: Turn, hidden_error: Option<String>, launch: &Launch) -> Ending {
    let profile = &launch.profile;
    let response = match turn {
        Turn::Ended(response) => response,
        Turn::Stalled(message) => {
            // Agents retry only temporary errors, so an unknown one counts as a usage limit.
            let fault = Fault::read(None, &message).unwrap_or(Fault::Outage(Outage::UsageLimit));
            return ending_for(fault, &message, launch);
        }
        Turn::NotStarted(error) | Turn::Failed(error) if let Some(fault) = fault_in(&error) => {
            return ending_for(fault, &cause(&error), launch);
        }
        Turn::NotStarted(error) => {
            let detail =
                format!("The agent {profile} did not start: {}. Mend that, then retry.", cause(&error));
            return failed(FailureCode::AgentUnavailable, detail);
        }
        Turn::Failed(error) => {
            return failed(FailureCode::AgentFailed, format!("The agent failed: {}.", cause(&error)));
        }
    };
    let why = match (response.stop_reason, hidden_error) {
        (StopReason::EndTurn, None) => return Ending::Finished,
        (StopReason::EndTurn, Some(message)) => return model_failed(&message, &response, launch),
        (StopReason::MaxTokens | StopReason::MaxTurnRequests, _) => "it reached its limit for one turn",
        (StopReason::Refusal, _) => "its model refused the task",
        _ => "it gave up its turn",
    };
    failed(FailureCode::AgentFailed, format!("The agent stopped early: {why}."))
}

fn ending_for(fault: Fault, message: &str, launch: &Launch) -> Ending {
    let unavailable =
        |detail| Failure::new(FailureCode::AgentUnavailable, detail).with_evidence(message.trim().to_owned());
    match fault {
        Fault::Outage(outage) => Ending::TryLater(outage),
        Fault::SignedOut => Ending::Failed(unavailable(launch.signed_out(&crate::host::variables()))),
        Fault::OutOfCredit => Ending::OutOfCredit(unavailable(format!(
            "The agent {} is out of credit, so its tasks wait. Add credit or choose another profile, then retry.",
            launch.profile
        ))),
    }
}

/// When its model fails, Codex ends its turn normally, and only its last message shows the cause.
fn model_failed(message: &str, response: &PromptResponse, launch: &Launch) -> Ending {
    if let Some(fault) = Fault::read(None, message) {
        return ending_for(fault, message, launch);
    }
    let profile = &launch.profile;
    let failure = match response.usage {
        // No model call succeeded, so another attempt would end the same way.
        None => Failure::new(
            FailureCode::AgentUnavailable,
            format!("The agent {profile} got no answer from its model. Mend the cause below, then retry."),
        ),
        Some(_) => Failure::new(
            FailureCode::AgentFailed,
            "The agent stopped early: its model failed part of the way through.",
        ),
    };
    Ending::Failed(failure.with_evidence(message.trim().to_owned()))
}

fn failed(code: FailureCode, detail: String) -> Ending {
    Ending::Failed(Failure::new(code, detail))
}

/// Claude, Codex and opencode each name an error's kind in a field of their own.
fn fault_in(error: &Error) -> Option<Fault> {
    let data = error.data.as_ref().unwrap_or(&Value::Null);
    let kinds =
        ["errorKind", "codexErrorInfo", "errorName"].map(|field| data[field].as_str().unwrap_or_default());
    Fault::read(Some(error.code.into()), &format!("{} {}", cause(error), kinds.join(" ")))
}

pub(super) fn cause(error: &Error) -> String {
    let text_of = |data: &Value| {
        [data, &data["message"], &data["details"]].iter().find_map(|v| v.as_str()).map(str::to_owned)
    };
    let detail =
        error.data.as_ref().and_then(text_of).map(|detail| format!(" ({detail})")).unwrap_or_default();
    format!("{}{detail}", error.message.trim_end_matches('.'))
}
