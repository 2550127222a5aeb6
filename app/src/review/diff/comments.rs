//! Comments on the lines of one file.

use api::{Comment, DiffRow, DraftEdit, Finding};
use leptos::prelude::*;

use crate::boxed::view;

use crate::control_flow::when;

use crate::review::draft::ReviewDraft;
use crate::review::typed_lines::Line;
use crate::widgets::{Attachable, Button, Command, CommandError, DraftBox, attached_files};

#[derive(Clone, Copy)]
pub(super) struct Comments {
    draft: ReviewDraft,

    path: StoredValue<String>,
    saved: Memo<Vec<Comment>>,
}

impl Comments {
    pub fn new(draft: ReviewDraft, path: StoredValue<String>) -> Self {
        let is_here = move |comment: &Comment| comment.path.as_ref() == Some(&path.read_value());
        let saved = Memo::new(move |_| draft.get().comments.into_iter().filter(is_here).collect());
        Self { draft, path, saved }
    }

    fn line_of(self, row: &DiffRow) -> Option<Line> {
        Line::of(row, self.draft.run(), self.path.get_value())
    }

    pub fn button(self, row: &DiffRow) -> Option<AnyView> {
        let line = self.line_of(row)?;
        let label = format!("Comment on {}line {}", if line.removed { "removed " } else { "" }, line.number);
        let begin = move |_| self.draft.comments.begin(&line, "");
        Some(view! {
            <button type="button" class="add-comment" aria-label=label hidden=move || !self.draft.is_open.get() on:click=begin>
                "+"
            </button>
        })
    }

    pub fn under(self, row: &DiffRow) -> Option<AnyView> {
        let line = StoredValue::new(self.line_of(row)?);
        let written = move || {
            let Line { path, number, removed, .. } = &*line.read_value();
            let is_on = |comment: &&Comment| (comment.line, comment.removed) == (Some(*number), *removed);
            let is_found_here =
                |it: &&Finding| !removed && (it.path.as_ref(), it.line) == (Some(path), Some(*number));
            let findings = Vec::from_iter(
                self.draft.findings.read().iter().filter(is_found_here).map(|it| it.text.clone()),
            );
            (findings, Vec::from_iter(self.saved.read().iter().filter(is_on).cloned()))
        };
        let finding =
            |text| view! { <p class="comment prose"><span class="muted">"Second opinion: "</span>{text}</p> };
        let begun = move || self.draft.comments.at(&line.read_value()).filter(|_| self.draft.is_open.get());
        Some(view! {
            {when(written, move |(findings, saved)| {
                let saved = saved.into_iter().map(|comment| self.saved_comment(comment));
                findings.into_iter().map(finding).chain(saved).collect_view()
            })}
            {when(begun, move |begun| begun.map(|line| self.form(line)))}
        })
    }

    fn saved_comment(self, comment: Comment) -> AnyView {
        let (command, Comment { text, keep_as_rule, attachments, .. }) = (Command::new(), comment.clone());
        let remove = move || self.draft.edit(command, DraftEdit::Remove(comment.clone()), || ());
        view! {
            <div class="comment actions">
                <p class="prose origin">{text}</p>
                {attached_files(&attachments)}
                {keep_as_rule.then(|| view! { <span class="muted">"A standing rule"</span> })}
                <span hidden=move || !self.draft.is_open.get()><Button command on_press=remove>"Delete"</Button></span>
                <CommandError command />
            </div>
        }
    }

    fn form(self, line: Line) -> AnyView {
        let (command, typed, id) =
            (Command::new(), self.draft.comment_at(&line), self.draft.comments.box_id(&line));
        let message = typed.message;
        let save = move || {
            let request = self.draft.request(DraftEdit::Add(typed.on(&line, line.run)));
            self.draft.send(command, typed.keep_as_rule.drop_after(message.drop_after(request)), || ());
        };
        view! {
            <div class="comment stack">
                <Attachable message><DraftBox draft=message.text rows=2 attr:id=id attr:aria-label="Your comment" /></Attachable>
                {typed.rule_box("Keep it as a standing rule, with the verdict")}
                <div class="actions">
                    <Button command primary=true disabled=message.is_busy() on_press=save>"Save the comment"</Button>
                    <Button command on_press=move || typed.discard()>"Discard"</Button>
                    <CommandError command />
                </div>
            </div>
        }
    }
}
