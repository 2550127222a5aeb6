//! The reviewer's line comments and viewed marks, before a verdict is given.

use api::{Draft, DraftEdit, Finding, RunId};
use leptos::prelude::*;

use crate::load::{Loaded, load};
use crate::navigation::Navigation;
use crate::server_fns;
use crate::widgets::Command;

/// The server keeps the draft, so it survives a reload.
#[derive(Clone, Copy)]
pub(crate) struct ReviewDraft {
    loaded: Loaded<Draft>,
    run: RunId,
    nav: Navigation,
    /// Comments can be added only while the change waits, since only then can they reach an agent.
    pub is_open: Memo<bool>,
    /// Those of a second opinion, to show at their lines.
    pub findings: Memo<Vec<Finding>>,
}

impl ReviewDraft {
    pub fn load(run: RunId, is_open: Memo<bool>, findings: Memo<Vec<Finding>>) -> Self {
        let nav = Navigation::current();
        Self {
            loaded: load(None, move || server_fns::draft(nav.workspace(), run)),
            run,
            nav,
            is_open,
            findings,
        }
    }

    pub fn get(self) -> Draft {
        self.loaded.value.get().unwrap_or_default()
    }

    pub fn edit(self, command: Command, edit: DraftEdit, then: impl FnOnce() + 'static) {
        command.send(server_fns::edit_draft(self.nav.workspace(), self.run, edit), move |draft| {
            self.loaded.value.set(Some(draft));
            then();
        });
    }
}
