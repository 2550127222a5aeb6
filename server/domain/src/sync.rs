//! How the integration branch follows the user's base branch.

/// How the base and the integration branch are related.
#[derive(Clone, Copy, Debug)]
pub struct Ancestry {
    pub base_in_integration: bool,
    pub integration_in_base: bool,
    /// The base still contains the commit that it stood at when last synced.
    pub base_kept_its_history: bool,
    /// Merging integration into the base would change no file.
    pub base_has_all_the_work: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncStep {
    UpToDate,
    FastForward,
    /// The user's commits enter the merge queue.
    Merge,
    /// The base was rewritten or squash-merged, and a person must decide.
    Escalate,
}

impl Ancestry {
    pub fn next_step(self) -> SyncStep {
        match self {
            Self { base_in_integration: true, integration_in_base: true, .. } => SyncStep::UpToDate,
            Self { integration_in_base: true, .. } => SyncStep::FastForward,
            Self { base_kept_its_history: false, .. } => SyncStep::Escalate,
            Self { base_in_integration: true, .. } => SyncStep::UpToDate,
            Self { base_has_all_the_work: true, .. } => SyncStep::Escalate,
            _ => SyncStep::Merge,
        }
    }
}
