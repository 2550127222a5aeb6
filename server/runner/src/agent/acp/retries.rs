//! Detects an agent that silently keeps retrying a failing model, as opencode and Qwen do for hours.

use std::time::{Duration, Instant};

use domain::agents::RetryLog;

use crate::agent::session::Session;
use crate::{host, logs};

/// A single failed call is retried and answered within seconds, well inside this limit.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct RetryWatcher {
    /// The newest line about a failed call in the agent's log.
    last: Option<String>,
    /// When the first failed call since the model's last answer was seen.
    failing_since: Option<Instant>,
}

fn last_failed_call(session: &Session<'_>) -> Option<String> {
    let preset = session.input.launch.preset()?;
    let RetryLog { folder, signs } = preset.retry_log?;
    let text = match folder {
        None => session.state().last_output.clone(),
        Some(folder) => {
            let file = format!("{}.txt", session.state().session_id.as_ref().filter(|id| !id.contains('/'))?);
            logs::tail(
                &host::settings_file(preset, &session.environment.variables())?
                    .with_file_name(folder)
                    .join(file),
            )
            .ok()?
        }
    };
    text.lines()
        .rfind(|line| signs.iter().all(|sign| line.contains(sign)))
        .map(|line| session.environment.mask.whole(line))
}

impl RetryWatcher {
    /// Skips the failures that are already in the log, which a resumed session has from earlier runs.
    pub fn begin(&mut self, session: &Session<'_>) {
        (self.last, self.failing_since) = (last_failed_call(session), None);
    }

    pub fn model_answered(&mut self) {
        self.failing_since = None;
    }

    /// Returns the error once the model has been failing for too long. An agent that `is_busy` with a tool or a
    /// permission request is not stalled.
    pub fn check(&mut self, session: &Session<'_>, is_busy: bool) -> Option<String> {
        if let Some(line) = last_failed_call(session).filter(|line| self.last.as_ref() != Some(line)) {
            self.last = Some(line);
            self.failing_since.get_or_insert_with(Instant::now);
        }
        self.failing_since.take_if(|_| is_busy);
        self.failing_since.filter(|since| since.elapsed() > STALL_TIMEOUT).and(self.last.clone())
    }
}
