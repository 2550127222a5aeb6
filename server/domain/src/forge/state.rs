//! What a workspace remembers of its forge. It is stored with the workspace as this JSON, so a change and the
//! comments that it calls for are one transaction.

use std::collections::{BTreeMap, BTreeSet};

use api::{TaskId, Thread};
use serde::{Deserialize, Serialize};

use crate::task::OpenedPull;

/// The label with which a person gives an issue to the agents.
pub const HANDOVER_LABEL: &str = "agent";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Label {
    InRefinement,
    Refined,
    InReview,
    #[serde(rename = "agent-blocked")]
    #[strum(serialize = "agent-blocked")]
    Blocked,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ForgeState {
    /// `owner/name`, while the server has a token for the forge that hosts `origin`.
    pub repository: Option<String>,
    /// The tasks whose pull request is opening or open.
    pub pull_requests: BTreeSet<TaskId>,
    /// The tasks whose issue's label is kept up to date, each with the label that it was last given.
    pub labels: BTreeMap<TaskId, Option<Label>>,
    /// What is still to be done on the forge, oldest first.
    #[serde(rename = "errands")]
    pub outbox: Vec<ForgeAction>,
    /// The time from which comments are read, by the forge's clock.
    pub comments_since: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ForgeAction {
    Reply {
        to: Thread,
        text: String,
    },
    /// After a replan: closes the pull request, deletes its branch, resets the issue's label, and says so.
    #[serde(rename = "retire")]
    CleanUp {
        task: TaskId,
        issue: Option<Thread>,
        pull: Option<Thread>,
        branch: Option<String>,
    },
}

impl ForgeState {
    pub fn reply(&mut self, to: &Thread, text: String) {
        self.outbox.push(ForgeAction::Reply { to: to.clone(), text });
    }

    /// Does nothing if comments are being read already.
    pub fn read_comments_from(&mut self, time: &str) {
        self.comments_since.get_or_insert_with(|| time.to_owned());
    }
}

impl ForgeAction {
    pub(crate) fn clean_up(task: TaskId, issue: Option<Thread>, pull: Option<OpenedPull>) -> Self {
        let (pull, branch) = pull.map(|pull| (pull.thread, pull.branch)).unzip();
        Self::CleanUp { task, issue, pull, branch }
    }

    /// The issue or pull request that gets its comment.
    pub fn thread(&self) -> Option<&Thread> {
        match self {
            Self::Reply { to, .. } => Some(to),
            Self::CleanUp { issue, pull, .. } => issue.as_ref().or(pull.as_ref()),
        }
    }
}
