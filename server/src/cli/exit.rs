//! The exit codes, which scripts rely on.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    Done = 0,
    Failed = 1,
    WaitsForPerson = 3,
}
