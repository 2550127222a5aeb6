//! Checking a workspace's setup, and maintaining the data directory.

string_enums! {
    pub enum Health { Good = "good", Warning = "warning", Bad = "bad" }
}

camel_case_types! {
    pub struct Diagnosis {
        pub checks: Vec<Check>,
    }

    pub struct Check {
        pub name: String,
        pub health: Health,
        pub detail: String,
        pub remedy: Option<String>,
    }

    /// The run of setup and the gates on the base that is under way, or was the last.
    #[derive(Default)]
    pub struct BaseCheck {
        /// Such as "the test gate". Null when none is under way.
        pub step: Option<String>,
        /// What its commands printed, without colours.
        pub output: String,
        /// Send it as `after` to get only what follows.
        pub position: u64,
    }

    /// One workspace's share of the data directory.
    pub struct Storage {
        pub worktrees: u32,
        pub worktree_bytes: u64,
        pub run_bytes: u64,
    }

    pub struct Collected {
        pub freed_bytes: u64,
        pub storage: Storage,
    }

    #[serde(deny_unknown_fields)]
    pub struct Backup {
        /// An absolute path on the server's machine, at which there is no file yet.
        pub path: String,
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct BaseCheckQuery {
    /// The `position` of an earlier answer. Without it, the last lines are given.
    pub after: Option<u64>,
}

impl Storage {
    pub fn describe(&self) -> String {
        let [worktrees, runs] = [self.worktree_bytes, self.run_bytes].map(crate::text::size);
        let count = crate::text::count(self.worktrees as usize, "worktree");
        format!("In use: {worktrees} in {count}, and {runs} of transcripts and logs.")
    }
}
