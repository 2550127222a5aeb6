//! Comments on the lines of one file.

use api::{Comment, DiffRow, DraftEdit, Finding};
use leptos::prelude::*;

use crate::boxed::view;
use crate::browser;
use crate::control_flow::when;
use crate::review::draft::ReviewDraft;
use crate::widgets::{Button, Command, CommandError};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Line {
    number: u32,
    removed: bool,
}

impl Line {
    pub fn of(row: &DiffRow) -> Option<Self> {
        Some(Self { number: row.new.or(row.old)?, removed: row.new.is_none() })
    }

    fn label(self) -> String {
        format!("Comment on {}line {}", if self.removed { "removed " } else { "" }, self.number)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Comments {
    draft: ReviewDraft,
    path: StoredValue<String>,
    saved: Memo<Vec<Comment>>,
    /// The line that is being commented on. The text is kept here so that it survives a switch of layout.
    writing: RwSignal<Option<Line>>,
    text: RwSignal<String>,
    is_rule: RwSignal<bool>,
}

impl Comments {
    pub fn new(draft: ReviewDraft, path: StoredValue<String>) -> Self {
        let is_here = move |comment: &Comment| comment.path.as_ref() == Some(&path.read_value());
        let saved = Memo::new(move |_| draft.get().comments.into_iter().filter(is_here).collect());
        Self {
            draft,
            path,
            saved,
            writing: RwSignal::new(None),
            text: RwSignal::default(),
            is_rule: RwSignal::default(),
        }
    }

    pub fn button(self, line: Line) -> impl IntoView {
        let write = move |_| {
            self.writing.set(Some(line));
            browser::focus(self.box_id());
        };
        view! {
            <button type="button" class="add-comment" aria-label=line.label()
                hidden=move || !self.draft.is_open.get() on:click=write>
                "+"
            </button>
        }
    }

    pub fn under(self, lines: Vec<Line>) -> AnyView {
        let here = move || {
            let is_on = |comment: &&Comment| {
                lines.iter().any(|line| Some(line.number) == comment.line && line.removed == comment.removed)
            };
            let is_found_here = |finding: &&Finding| {
                finding.path.as_ref() == Some(&self.path.read_value())
                    && lines.iter().any(|line| !line.removed && Some(line.number) == finding.line)
            };
            (
                self.draft
                    .findings
                    .read()
                    .iter()
                    .filter(is_found_here)
                    .map(|finding| finding.text.clone())
                    .collect::<Vec<_>>(),
                self.saved.read().iter().filter(is_on).cloned().collect::<Vec<_>>(),
                self.writing.get().filter(|line| lines.contains(line)),
            )
        };
        when(here, move |(findings, saved, writing)| {
            let finding = |text: String| view! { <p class="comment prose"><span class="muted">"Second opinion: "</span>{text}</p> };
            (
                findings.into_iter().map(finding).collect_view(),
                saved.into_iter().map(|comment| self.saved_comment(comment)).collect_view(),
                writing.map(|line| self.form(line)),
            )
        })
    }

    fn box_id(self) -> String {
        format!("comment-{}", self.path.read_value().replace(' ', "_"))
    }

    fn saved_comment(self, comment: Comment) -> AnyView {
        let (command, text, is_rule) = (Command::new(), comment.text.clone(), comment.keep_as_rule);
        let remove = move || self.draft.edit(command, DraftEdit::Remove(comment.clone()), || ());
        view! {
            <div class="comment actions">
                <p class="prose origin">{text}</p>
                {is_rule.then(|| view! { <span class="muted">"A standing rule"</span> })}
                <span hidden=move || !self.draft.is_open.get()>
                    <Button command on_press=remove>"Delete"</Button>
                </span>
                <CommandError command />
            </div>
        }
    }

    fn form(self, line: Line) -> AnyView {
        let (command, text) = (Command::new(), self.text);
        let close = move || {
            self.writing.set(None);
            text.set(String::new());
            self.is_rule.set(false);
        };
        let save = move || {
            let comment = Comment {
                path: Some(self.path.get_value()),
                line: Some(line.number),
                removed: line.removed,
                text: text.get(),
                keep_as_rule: self.is_rule.get(),
            };
            self.draft.edit(command, DraftEdit::Add(comment), close);
        };
        view! {
            <div class="comment stack">
                <textarea id=self.box_id() rows="2" aria-label="Your comment" bind:value=text></textarea>
                <label class="check">
                    <input type="checkbox" bind:checked=self.is_rule />"Keep it as a standing rule, with the verdict"
                </label>
                <div class="actions">
                    <Button command primary=true on_press=save>"Save the comment"</Button>
                    <Button command on_press=close>"Discard"</Button>
                    <CommandError command />
                </div>
            </div>
        }
    }
}
