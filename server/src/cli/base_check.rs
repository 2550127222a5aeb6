//! Shows setup and the gates while they run on the base: all of their output in a log, its last lines at a terminal.

use std::io::IsTerminal;

use anyhow::Result;
use api::{BaseCheck, BaseCheckQuery};
use indicatif::ProgressBar;

use super::client::Client;
use super::print;

const SHOWN_LINES: usize = 6;
const LONGEST_LINE: usize = 120;

pub(super) struct Watcher<'a> {
    client: &'a Client,
    position: u64,
    step: Option<String>,
    last_lines: Vec<String>,
}

impl<'a> Watcher<'a> {
    /// Shows only what is printed from now on.
    pub async fn new(client: &'a Client) -> Self {
        let earlier = client.get::<BaseCheck>("/api/sdlc.baseCheck", &()).await;
        Self {
            client,
            position: earlier.map_or(0, |it| it.value.position),
            step: None,
            last_lines: Vec::new(),
        }
    }

    /// Returns what the spinner should say, while a check runs.
    pub async fn poll(&mut self, spinner: &ProgressBar) -> Result<Option<String>> {
        let query = BaseCheckQuery { after: Some(self.position) };
        let BaseCheck { step, output, position } =
            self.client.get("/api/sdlc.baseCheck", &query).await?.value;
        self.position = position;
        if let Some(step) = step.as_ref().filter(|_| step != self.step) {
            spinner.suspend(|| print::progress(&format!("Checking the base: {step}")));
        }
        self.step = step;
        if std::io::stderr().is_terminal() {
            let shown = |line: &str| format!("  {}", String::from_iter(line.chars().take(LONGEST_LINE)));
            self.last_lines.extend(print::plain(&output).lines().map(shown));
            self.last_lines.drain(..self.last_lines.len().saturating_sub(SHOWN_LINES));
        } else if !output.is_empty() {
            print::progress(&print::indented(&output));
        }
        let message = |step| {
            format!("{step}, {} s so far\n{}", spinner.elapsed().as_secs(), self.last_lines.join("\n"))
        };
        Ok(self.step.as_ref().map(message))
    }
}
