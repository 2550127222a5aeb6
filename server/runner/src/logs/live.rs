//! Output that a person watches while its commands run.

use std::sync::Arc;

use api::BaseCheck;
use parking_lot::Mutex;

const KEPT_BYTES: usize = 256 * 1024;
const LAST_LINES: usize = 12;

#[derive(Clone, Default)]
pub struct LiveOutput(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    step: Option<String>,
    text: String,
    /// How many bytes came before `text`.
    dropped: u64,
}

impl LiveOutput {
    /// Drops the output so far. Positions keep counting from where they were.
    pub fn clear(&self) {
        let state = &mut *self.0.lock();
        state.dropped += std::mem::take(&mut state.text).len() as u64;
    }

    pub fn set_step(&self, step: Option<String>) {
        self.0.lock().step = step;
    }

    pub fn write(&self, text: &str) {
        let state = &mut *self.0.lock();
        state.text += &strip_ansi_escapes::strip_str(text.replace('\t', "    "));
        if state.text.len() > 2 * KEPT_BYTES {
            let cut = state.text.floor_char_boundary(state.text.len() - KEPT_BYTES);
            state.text.drain(..cut);
            state.dropped += cut as u64;
        }
    }

    /// The output after the position `after`, or else the last lines.
    pub fn read(&self, after: Option<u64>) -> BaseCheck {
        let State { step, text, dropped } = &*self.0.lock();
        let last_lines = || {
            text.rmatch_indices('\n')
                .nth(LAST_LINES)
                .map_or(0, |(end, _)| end + 1)
                .max(text.len().saturating_sub(2048))
        };
        let start = after.map_or_else(last_lines, |after| after.saturating_sub(*dropped) as usize);
        let output = text[text.floor_char_boundary(start)..].to_owned();
        BaseCheck { step: step.clone(), output, position: dropped + text.len() as u64 }
    }
}
