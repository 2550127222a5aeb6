//! Two checks of a change's own tests: the old tests hold on its source, and its new tests fail without it.
//!
//! `plan` says which checks need the gates, `test_reports` reads the names of failed tests from what those
//! gates wrote, and `conclusion` turns the answers into the run's record.

mod conclusion;
mod plan;
pub mod test_reports;

pub use conclusion::{blames_new_tests, conclude};
pub use plan::{Answer, Plan, Reason};
