//! The rules of working with GitHub: labels, comment directives, and what is still to be said or done there.

mod pull_body;
mod remote;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use pull_body::pull_body;
pub use remote::Remote;

use crate::TaskId;
use crate::api::Thread;

/// The label that hands an issue over.
pub const HANDOVER: &str = "agent";

words! {
    pub enum Label {
        InRefinement = "in-refinement",
        Refined = "refined",
        InReview = "in-review",
        Blocked = "agent-blocked",
    }

    /// All that a comment can ask for.
    pub enum Directive { Replan = "replan", Retry = "retry", Cancel = "cancel", Status = "status" }
}

/// Stored with the workspace, so that a change and what it owes to GitHub are one transaction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Correspondence {
    /// `owner/name`, while the server has a token and `origin` is on GitHub.
    pub repository: Option<String>,
    /// The tasks whose pull request is opening or open.
    pub pull_requests: BTreeSet<TaskId>,
    /// The tasks whose issue's label is kept up, each with the label that it was last given.
    pub labels: BTreeMap<TaskId, Option<Label>>,
    /// Oldest first.
    pub errands: Vec<Errand>,
    /// By GitHub's clock.
    pub comments_since: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Errand {
    Reply {
        to: Thread,
        text: String,
    },
    /// Clears away what a replan has outdated, and says so.
    Retire {
        task: TaskId,
        issue: Option<Thread>,
        pull: Option<Thread>,
        branch: Option<String>,
    },
}

impl Correspondence {
    pub fn hear_comments_from(&mut self, time: &str) {
        self.comments_since.get_or_insert_with(|| time.to_owned());
    }
}

impl Errand {
    /// Where it posts.
    pub fn audience(&self) -> Option<&Thread> {
        match self {
            Self::Reply { to, .. } => Some(to),
            Self::Retire { issue, pull, .. } => issue.as_ref().or(pull.as_ref()),
        }
    }
}

impl Directive {
    /// A directive starts its comment, so one that is quoted or mentioned is none. What follows is its note.
    /// The error is the reply to a word that is not on the list.
    pub fn in_comment(comment: &str) -> Option<Result<(Self, &str), String>> {
        let rest = comment.trim().strip_prefix("/agent")?;
        if rest.starts_with(|c: char| !c.is_whitespace()) {
            return None;
        }
        let (word, note) = rest.trim().split_once(char::is_whitespace).unwrap_or((rest.trim(), ""));
        let known = crate::text::list(Self::ALL.iter().map(|directive| format!("`/agent {directive}`")));
        Some(
            word.parse()
                .map(|it| (it, note.trim()))
                .map_err(|_| format!("That is no directive. Use one of {known}.")),
        )
    }
}

/// Text that someone else wrote, set so that GitHub reads no mention, link or HTML in it.
pub fn verbatim(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    format!("{fence} {text} {fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_comment_that_starts_with_a_listed_word_is_a_directive() {
        let read = Directive::in_comment;
        assert_eq!(read(" /agent Replan\r\nUse SQLite "), Some(Ok((Directive::Replan, "Use SQLite"))));
        assert_eq!(read("/agent status"), Some(Ok((Directive::Status, ""))));
        for other in ["> /agent cancel", "Try /agent cancel", "/agents cancel", ""] {
            assert_eq!(read(other), None, "{other}");
        }
        for unknown in ["/agent", "/agent approve"] {
            assert!(read(unknown).unwrap().unwrap_err().contains("`/agent retry`"));
        }
    }

    #[test]
    fn verbatim_text_cannot_close_its_span() {
        assert_eq!(verbatim("a `b`\n@all"), "`` a `b` @all ``");
    }
}
