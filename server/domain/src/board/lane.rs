//! How much attention a task needs. The store keeps the lane beside each task, and counts and loads by it.

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Lane {
    /// Loaded with every board: it runs, needs a person, or must be looked at in each tick.
    Active,
    /// Moves only when another task does.
    Dormant,
    /// In the backlog and not queued, with its prerequisites done.
    Startable,
    /// In the backlog and not queued, behind prerequisites.
    Unqueued,
    /// Ready, and nobody has asked for a run.
    Unrequested,
    /// Ready, and waiting for a free worker.
    #[strum(serialize = "slot")]
    AwaitingSlot,
    Paused,
    Closed,
}
