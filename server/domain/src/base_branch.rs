//! The branch that a task's work is for. Each has its own integration branch and merge queue.

use serde::{Deserialize, Serialize};

/// What the name of each branch that is pushed for a pull request starts with.
pub const PULL_BRANCH_PREFIX: &str = "sdlc/pr/";

/// `None` is the workspace's own base branch, whatever that is at the time.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct BaseBranch(pub Option<String>);

impl BaseBranch {
    pub const USUAL: Self = Self(None);

    pub fn named(name: &str) -> Self {
        Self(Some(name.to_owned()))
    }

    /// The repairs of a pull request have its branch as their base. They are pushed where other work is landed.
    pub fn is_pull_request(&self) -> bool {
        self.0.as_ref().is_some_and(|name| name.starts_with(PULL_BRANCH_PREFIX))
    }

    /// Where its work gathers. For a pull request that is no branch, so that nothing but a gated repair can get there.
    pub fn integration(&self) -> String {
        match &self.0 {
            None => "sdlc/integration".to_owned(),
            Some(name) if self.is_pull_request() => format!("sdlc/repairs/{name}"),
            Some(name) => format!("sdlc/into/{name}"),
        }
    }
}
