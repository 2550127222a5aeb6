//! A reviewer's edit of one line, made where the diff shows it.

use api::{DiffRow, LineEdit, Work};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::drafts::TextDraft;
use crate::navigation::Navigation;
use crate::review::draft::ReviewDraft;
use crate::review::reviewer::Reviewer;
use crate::review::typed_lines::Line;
use crate::server_fns;
use crate::widgets::{Button, Command, CommandError, DraftBox};

#[derive(Clone, Copy)]
pub(super) struct LineEdits {
    review: ReviewDraft,
    path: StoredValue<String>,
}

impl LineEdits {
    pub fn new(review: ReviewDraft, path: StoredValue<String>) -> Self {
        Self { review, path }
    }

    fn line_of(self, row: &DiffRow) -> Option<Line> {
        Line::of(row, self.review.run(), self.path.get_value()).filter(|line| !line.removed)
    }

    pub fn button(self, row: &DiffRow) -> Option<AnyView> {
        let line = self.line_of(row)?;
        let label = format!("Edit line {}", line.number);
        let begin = move |_| self.review.edits.begin(&line, &line.text);
        Some(view! {
            <button type="button" class="edit-line" aria-label=label hidden=move || !self.review.is_open.get() on:click=begin></button>
        })
    }

    pub fn under(self, row: &DiffRow) -> Option<AnyView> {
        let line = self.line_of(row)?;
        let begun = move || self.review.edits.at(&line).filter(|_| self.review.is_open.get());
        Some(when(begun, move |begun| begun.map(|line| self.form(line))))
    }

    fn form(self, line: Line) -> AnyView {
        let (nav, command, reviewer) = (Navigation::current(), Command::new(), Reviewer::new());
        let (draft, id) = (TextDraft::new(self.review.edits.key(&line)), self.review.edits.box_id(&line));
        let Line { number: line, text: old, .. } = line;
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
                <DraftBox draft rows=2 attr:id=id attr:class="mono" attr:spellcheck="false"
                    attr:aria-label="The new text of the line" />
                <p class="muted">"It becomes a run of yours, which is gated and then waits for your verdict."</p>
                {self.review.is_candidate.then(|| view! { <p class="caution">"It picks this candidate, and drops the others."</p> })}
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
