//! A reviewer's edit of one line, made where the diff shows it.

use api::{DiffRow, LineEdit, Work};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::drafts::{Drafts, TextDraft};
use crate::navigation::Navigation;
use crate::review::draft::ReviewDraft;
use crate::review::reviewer::Reviewer;
use crate::widgets::{Button, Command, CommandError, DraftBox};
use crate::{browser, server_fns};

#[derive(Clone, Copy)]
pub(super) struct LineEdits {
    review: ReviewDraft,
    path: StoredValue<String>,
    drafts: Drafts,
    /// The rest of the key of each edit that is begun in this file.
    begun: Memo<Vec<String>>,
}

/// The line's text is part of it, so that an edit never moves to another line that has come to have its number.
fn name(line: u32, old: &str) -> String {
    format!("{line} {old}")
}

impl LineEdits {
    pub fn new(review: ReviewDraft, path: StoredValue<String>) -> Self {
        let drafts = Drafts::current();
        let begun = Memo::new(move |_| {
            drafts.under(&key(review, path, "")).into_iter().map(|(rest, _)| rest).collect()
        });
        Self { review, path, drafts, begun }
    }

    pub fn button(self, row: &DiffRow) -> Option<AnyView> {
        let (line, old) = (row.new?, row.text.clone());
        let begin = move |_| {
            self.drafts
                .update(&key(self.review, self.path, &name(line, &old)), |typed| typed.or(Some(old.clone())));
            browser::focus(self.box_id(line));
        };
        Some(view! {
            <button type="button" class="edit-line" aria-label=format!("Edit line {line}")
                hidden=move || !self.review.is_open.get() on:click=begin></button>
        })
    }

    pub fn under(self, row: &DiffRow) -> Option<AnyView> {
        let (line, old) = (row.new?, row.text.clone());
        let name = name(line, &old);
        let is_begun = move || self.begun.read().contains(&name) && self.review.is_open.get();
        Some(when(is_begun, move |is_begun| is_begun.then(|| self.form(line, old.clone()))))
    }

    fn box_id(self, line: u32) -> String {
        format!("edit-{line}-{}", self.path.read_value().replace(' ', "_"))
    }

    fn form(self, line: u32, old: String) -> AnyView {
        let (nav, command, reviewer) = (Navigation::current(), Command::new(), Reviewer::new());
        let draft = TextDraft::new(key(self.review, self.path, &name(line, &old)));
        let commit = move || {
            let Some(reviewer) = reviewer.name_for(command) else { return };
            let (Work { run, commit, .. }, path) = (self.review.work.get_value(), self.path.get_value());
            let edit = LineEdit {
                task_id: run.task,
                commit,
                reviewer,
                path,
                line,
                old: old.clone(),
                new: draft.get(),
            };
            command.announce(draft.drop_after(server_fns::edit_line(nav.workspace(), edit)), || ());
        };
        let is_locked = Signal::derive(move || !reviewer.is_unlocked.get());
        view! {
            <div class="comment stack" role="group" aria-label=format!("Edit of line {line}")>
                <DraftBox draft rows=2 attr:id=self.box_id(line) attr:class="mono" attr:spellcheck="false"
                    attr:aria-label="The new text of the line" />
                <p class="muted">"It becomes a run of yours, which is gated and then waits for your verdict."</p>
                <Show when=move || is_locked.get()>{reviewer.unlock()}</Show>
                <div class="actions pin">
                    {reviewer.name_field()}
                    <Button command primary=true disabled=is_locked on_press=commit>"Commit the edit"</Button>
                    <Button command on_press=move || draft.discard()>"Discard"</Button>
                    <CommandError command />
                </div>
            </div>
        }
    }
}

fn key(review: ReviewDraft, path: StoredValue<String>, name: &str) -> String {
    format!("edit {} {}\n{name}", review.work.read_value().run.task, path.read_value())
}
