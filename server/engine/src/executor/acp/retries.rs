//! Notices an agent that keeps calling a failing model and says nothing of it, as opencode and Qwen do for hours.

use std::time::{Duration, Instant};

use domain::agents::RetryLog;

use crate::executor::session::Session;
use crate::{host, logs};

/// A call that fails once is tried again within seconds, and its answer then starts to arrive.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Retries {
    /// The newest note of a failed call.
    last: Option<String>,
    /// When the first of them was seen, with no answer since.
    failing_since: Option<Instant>,
}

fn newest_note(session: &Session<'_>) -> Option<String> {
    let preset = session.terms.launch.preset()?;
    let RetryLog { folder, signs } = preset.retry_log?;
    let text = match folder {
        None => session.notes().last_output.clone(),
        Some(folder) => {
            let file = format!("{}.txt", session.notes().session_id.as_ref().filter(|id| !id.contains('/'))?);
            logs::tail(
                &host::settings_file(preset, &session.room.variables())?.with_file_name(folder).join(file),
            )
            .ok()?
        }
    };
    text.lines()
        .rfind(|line| signs.iter().all(|sign| line.contains(sign)))
        .map(|line| session.room.mask.whole(line))
}

impl Retries {
    /// The log of a session that was loaded holds the notes of earlier runs.
    pub fn begin(&mut self, session: &Session<'_>) {
        (self.last, self.failing_since) = (newest_note(session), None);
    }

    pub fn model_answered(&mut self) {
        self.failing_since = None;
    }

    /// Returns the failure's words once the silence has lasted too long. An agent that `is_busy` with a tool or a
    /// question is silent for that reason.
    pub fn check(&mut self, session: &Session<'_>, is_busy: bool) -> Option<String> {
        if let Some(note) = newest_note(session).filter(|note| self.last.as_ref() != Some(note)) {
            self.last = Some(note);
            self.failing_since.get_or_insert_with(Instant::now);
        }
        self.failing_since.take_if(|_| is_busy);
        self.failing_since.filter(|since| since.elapsed() > LONGEST_SILENCE).and(self.last.clone())
    }
}
