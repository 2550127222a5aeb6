//! The Planner's turn through a coding agent, for someone who has a subscription and no API key.

use std::collections::BTreeMap;
use std::time::Duration;

use api::Result;
use api::config::Config;
use domain::agents::Launch;
use domain::planner::Session;
use runner::{Answer, Ending, Question};

use crate::workspace::Workspace;

/// The error completes "The model gave no answer: …".
pub(super) async fn ask(
    workspace: &Workspace,
    config: &Config,
    profile: &str,
    session: &Session,
    limit: Duration,
) -> Result<String, String> {
    // The agent keeps its default mode, in which it asks before it acts. Every such request is refused.
    let mut launch = Launch::of(config, profile);
    launch.sandboxed_mode = None;
    let model = launch.model.clone().unwrap_or_default();
    let env = [("SDLC_ROLE", "planner".to_owned()), ("SDLC_MODEL", model)];
    let env = BTreeMap::from(env.map(|(name, value)| (name.to_owned(), value)));
    let question = Question { launch, prompt: session.as_one_prompt(), env, preparation: config.into() };
    let stop = workspace.stopping.child_token();
    // The agent also ends if the caller leaves.
    let _guard = stop.clone().drop_guard();
    let mut asked = std::pin::pin!(workspace.executor.ask(question, &stop));
    let Ok(answer) = tokio::time::timeout(limit, &mut asked).await else {
        stop.cancel();
        asked.await.ok();
        return Err(format!("the agent {profile} took over {} s", limit.as_secs()));
    };
    let Answer { ending, text } = answer.map_err(|error| format!("{error:#}"))?;
    let cause = match ending {
        Ending::Finished => return Ok(text),
        Ending::TryLater(outage) => outage.describe().to_owned(),
        Ending::Failed(failure) | Ending::OutOfCredit(failure) => {
            let said = failure.evidence.or(text.lines().last().map(str::to_owned)).unwrap_or_default();
            format!("{} {}", failure.detail, api::text::title(&said))
        }
        Ending::Stopped | Ending::OverBudget(_) => "The agent was stopped".to_owned(),
    };
    Err(cause.trim_end().trim_end_matches('.').replacen("The ", "the ", 1))
}
