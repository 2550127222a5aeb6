//! Boards and tasks for tests.

use super::{Board, WorkspaceState};
use crate::{State, Task};

pub(crate) fn board() -> Board {
    Board::new(WorkspaceState::default(), Vec::new(), Vec::new(), 0)
}

pub(crate) fn task() -> Task {
    board().create("A task", "/repo", State::Backlog).clone()
}
