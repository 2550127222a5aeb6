//! What a workspace remembers of its forge. It is stored with the workspace as this JSON, so a change and the
//! comments that it calls for are one transaction.

use std::collections::{BTreeMap, BTreeSet};

use api::{ConnectedForge, TaskId, Thread};
use serde::{Deserialize, Serialize};

use crate::task::OpenedPull;

/// The label with which a person gives an issue to the agents.
pub const HANDOVER_LABEL: &str = "agent";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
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
    /// That forge's name. A state from before there were several has none.
    pub name: Option<String>,
    /// The tasks whose pull request is opening or open.
    pub pull_requests: BTreeSet<TaskId>,
    /// The tasks whose issue's label is kept up to date, each with the label that it was last given.
    pub labels: BTreeMap<TaskId, Option<Label>>,
    /// What is still to be done on the forge, oldest first.
    #[serde(rename = "errands")]
    pub outbox: Vec<ForgeAction>,
    /// The time from which comments are read, by the forge's clock.
    pub comments_since: Option<String>,
    /// Each plan that goes up as a chain of pull requests, with its steps once they are known.
    pub chains: BTreeMap<TaskId, Vec<TaskId>>,
    /// By the pull request's branch.
    pub followed: BTreeMap<String, Followed>,
}

/// What has been done about the checks, the reviews and the conflicts of one pull request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Followed {
    pub task: TaskId,
    /// The keys of all that has had its repair.
    pub handled: BTreeSet<String>,
    /// Counted since a person last had it tried again, as `catch_ups` are.
    pub repairs: u32,
    pub catch_ups: u32,
    /// It is not answered in the thread yet.
    pub under_way: Option<Repair>,
    pub pushed: Vec<TaskId>,
    pub waits_for_person: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub task: TaskId,
    /// What it is for, in Markdown.
    pub about: String,
}

impl Followed {
    pub fn of(task: TaskId) -> Self {
        Self {
            task,
            handled: BTreeSet::new(),
            repairs: 0,
            catch_ups: 0,
            under_way: None,
            pushed: Vec::new(),
            waits_for_person: false,
        }
    }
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
    pub fn connected(&self) -> Option<ConnectedForge> {
        Some(ConnectedForge {
            repository: self.repository.clone()?,
            name: self.name.clone().unwrap_or_else(|| api::GITHUB.to_owned()),
        })
    }

    /// The plan whose chain has this step, and all steps of that chain.
    pub fn chain_with(&self, step: TaskId) -> Option<(TaskId, &[TaskId])> {
        self.chains.iter().find(|(_, steps)| steps.contains(&step)).map(|(&plan, steps)| (plan, &steps[..]))
    }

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
