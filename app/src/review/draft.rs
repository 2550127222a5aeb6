//! The reviewer's line comments and viewed marks, before a verdict is given.

use api::{Draft, DraftEdit, Finding, RunId, Work};
use leptos::prelude::*;

use super::comment_draft::CommentDraft;
use super::typed_lines::{Line, TypedLines};
use crate::load::{Loaded, load};
use crate::navigation::Navigation;
use crate::server_fns::{self, ApiResult};
use crate::widgets::Command;

/// The server keeps the draft, so it survives a reload.
#[derive(Clone, Copy)]
pub(crate) struct ReviewDraft {
    loaded: Loaded<Draft>,
    pub work: StoredValue<Work>,
    /// What typed text is kept under: the task, or the run if it is one of several candidates.
    pub subject: StoredValue<String>,
    pub is_candidate: bool,
    /// The comments that are not saved, and the edits that are not committed.
    pub comments: TypedLines,
    pub edits: TypedLines,
    nav: Navigation,
    /// Comments can be added only while the change waits, since only then can they reach an agent.
    pub is_open: Memo<bool>,
    /// Those of a second opinion, to show at their lines.
    pub findings: Memo<Vec<Finding>>,
}

impl ReviewDraft {
    pub fn load(work: Work, is_candidate: bool, is_open: Memo<bool>, findings: Memo<Vec<Finding>>) -> Self {
        let (nav, run) = (Navigation::current(), work.run);
        let subject = if is_candidate { run.to_string() } else { run.task.to_string() };
        Self {
            loaded: load(None, move || server_fns::draft(nav.workspace(), run)),
            work: StoredValue::new(work),
            is_candidate,
            comments: TypedLines::under(format!("comment {subject} ")),
            edits: TypedLines::under(format!("edit {subject} ")),
            subject: StoredValue::new(subject),
            nav,
            is_open,
            findings,
        }
    }

    pub fn run(self) -> RunId {
        self.work.read_value().run
    }

    pub(super) fn comment_at(self, line: &Line) -> CommentDraft {
        CommentDraft::new(&self.comments.key(line))
    }

    pub fn get(self) -> Draft {
        self.loaded.value.get().unwrap_or_default()
    }

    pub fn edit(self, command: Command, edit: DraftEdit, then: impl FnOnce() + 'static) {
        self.send(command, self.request(edit), then);
    }

    pub fn request(self, edit: DraftEdit) -> impl Future<Output = ApiResult<Draft>> {
        server_fns::edit_draft(self.nav.workspace(), self.run(), edit)
    }

    pub fn send(
        self,
        command: Command,
        request: impl Future<Output = ApiResult<Draft>> + 'static,
        then: impl FnOnce() + 'static,
    ) {
        command.send(request, move |draft| {
            self.loaded.value.set(Some(draft));
            then();
        });
    }
}
