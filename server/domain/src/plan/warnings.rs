//! Warnings about a plan, bounded so that a large broken file still gets a short answer.

use api::text;

const MAX_SHOWN: usize = 100;

#[derive(Default)]
pub struct Warnings {
    shown: Vec<String>,
    hidden: usize,
}

impl Warnings {
    pub fn add(&mut self, warning: impl std::fmt::Display) {
        if self.shown.len() < MAX_SHOWN {
            self.shown.push(warning.to_string());
        } else {
            self.hidden += 1;
        }
    }

    pub fn at(&mut self, place: &str, warning: impl std::fmt::Display) {
        self.add(format_args!("{place}: {warning}"));
    }

    pub fn finish(mut self) -> Vec<String> {
        if self.hidden > 0 {
            self.shown.push(format!("And {}.", text::count(self.hidden, "more warning")));
        }
        self.shown
    }
}
