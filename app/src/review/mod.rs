//! Review: a waiting change with its evidence, and any two runs of a task side by side.

mod approve_viewed;
mod candidates;
mod change;
mod comment_draft;
mod commit_message;
mod compare;
mod diff;
mod draft;
mod earlier_comments;
mod panel;
mod preview;
mod reviewer;
mod screenshots;
mod second_opinion;
mod task;
mod typed_lines;
mod verdict;
mod walk;

pub(crate) use panel::ReviewPanel;
