//! The Markdown that prompts are made of.

pub(super) struct Prompt(pub String);

impl Prompt {
    pub fn section(&mut self, heading: &str, body: String) {
        if !body.is_empty() {
            self.0.push_str(&format!("\n## {heading}\n\n{}\n", body.trim_end()));
        }
    }

    /// A prompt may be passed as an argument, which cannot hold a NUL.
    pub fn finish(self) -> String {
        self.0.replace('\0', "")
    }
}

pub(super) fn bullets<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| format!("- {}\n", item.to_string().replace('\n', "\n  "))).collect()
}

/// The fence is longer than any run of backticks in the text, so output cannot close it.
pub(crate) fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}
