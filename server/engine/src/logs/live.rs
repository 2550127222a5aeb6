//! Output that a person watches while its commands run.

use std::sync::{Arc, Mutex};

use domain::api::BaseCheck;

use crate::locked;

const KEPT: usize = 256 * 1024;
const LAST_LINES: usize = 12;

#[derive(Clone, Default)]
pub(crate) struct LiveOutput(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    step: Option<String>,
    text: String,
    /// How many bytes came before `text`.
    dropped: u64,
}

impl LiveOutput {
    /// Forgets the output so far. Positions go on counting.
    pub fn clear(&self) {
        let state = &mut *locked(&self.0);
        state.dropped += std::mem::take(&mut state.text).len() as u64;
    }

    pub fn set_step(&self, step: Option<String>) {
        locked(&self.0).step = step;
    }

    pub fn write(&self, text: &str) {
        let state = &mut *locked(&self.0);
        state.text += &strip_ansi_escapes::strip_str(text.replace('\t', "    "));
        if state.text.len() > 2 * KEPT {
            let cut = state.text.floor_char_boundary(state.text.len() - KEPT);
            state.text.drain(..cut);
            state.dropped += cut as u64;
        }
    }

    /// What came after a position, or else the last lines.
    pub fn read(&self, after: Option<u64>) -> BaseCheck {
        let State { step, text, dropped } = &*locked(&self.0);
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
