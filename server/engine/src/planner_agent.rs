//! The Planner's turn through a coding agent, for someone who has a subscription and no API key.

use std::collections::BTreeMap;
use std::time::Duration;

use domain::agents::Launch;
use domain::config::Config;
use domain::planner::Session;

use crate::executor::{Answer, Ending, Question};
use crate::workspace::Workspace;

impl Workspace {
    /// The error completes "The model gave no answer: …".
    pub async fn ask_agent(
        &self,
        config: &Config,
        profile: &str,
        session: &Session,
        limit: Duration,
    ) -> Result<String, String> {
        // In its usual mode an agent asks before it acts, and is then refused.
        let mut launch = Launch::of(config, profile);
        launch.sandboxed_mode = None;
        let model = launch.model.clone().unwrap_or_default();
        let env = [("SDLC_ROLE", "planner".to_owned()), ("SDLC_MODEL", model)];
        let env = BTreeMap::from(env.map(|(name, value)| (name.to_owned(), value)));
        let question = Question { launch, prompt: session.as_one_prompt(), env, preparation: config.into() };
        let stop = self.stopping.child_token();
        // The agent also ends if the caller leaves.
        let _guard = stop.clone().drop_guard();
        let mut asked = std::pin::pin!(self.shared.executor.ask(self.site(&stop), question));
        let Ok(answer) = tokio::time::timeout(limit, &mut asked).await else {
            stop.cancel();
            asked.await.ok();
            return Err(format!("the agent {profile} took over {} s", limit.as_secs()));
        };
        let Answer { ending, text } = answer.map_err(|fault| format!("{fault:#}"))?;
        let cause = match ending {
            Ending::Finished => return Ok(text),
            Ending::TryLater(outage) => outage.describe().to_owned(),
            Ending::Failed(failure) | Ending::OutOfCredit(failure) => {
                let said = failure.evidence.or(text.lines().last().map(str::to_owned)).unwrap_or_default();
                format!("{} {}", failure.detail, domain::text::title(&said))
            }
            Ending::Stopped | Ending::OverBudget(_) => "The agent was stopped".to_owned(),
        };
        Err(cause.trim_end().trim_end_matches('.').replacen("The ", "the ", 1))
    }
}
