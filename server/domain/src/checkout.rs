//! What the user sees in their checkout, and an agent will not.

use api::{config, text};

pub struct Checkout {
    /// `None` on a detached HEAD.
    pub branch: Option<String>,
    /// HEAD has commits that the work does not start from.
    pub is_ahead: bool,
    pub uncommitted: Vec<String>,
}

impl Checkout {
    pub fn warnings(&self, base: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        let unseen = if self.is_ahead { ", so agents will not see its commits" } else { "" };
        match &self.branch {
            Some(branch) if branch == base || branch.starts_with("sdlc/") => {}
            Some(branch) => warnings.push(format!(
                "Work starts from {base} and not from {branch}, which you are on{unseen}. To change that, set \
                 `baseBranch: {branch}` in {}.",
                config::FILE
            )),
            None => warnings.push(format!(
                "Work starts from {base} and not from your detached HEAD{unseen}. To change that, make a branch \
                 and name it as `baseBranch` in {}.",
                config::FILE
            )),
        }
        if !self.uncommitted.is_empty() {
            warnings.push(format!(
                "Your checkout has uncommitted edits in {}. Agents will not see them. Commit what they need of {}.",
                text::count(self.uncommitted.len(), "file"),
                text::list(&self.uncommitted)
            ));
        }
        warnings
    }
}
