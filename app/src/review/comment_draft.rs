//! A review comment that is being typed.

use api::{Comment, RunId};
use leptos::prelude::*;

use super::typed_lines::Line;
use crate::boxed::view;
use crate::drafts::{MessageDraft, TextDraft};

#[derive(Clone, Copy)]
pub(super) struct CommentDraft {
    pub message: MessageDraft,
    /// There while the box is ticked.
    pub keep_as_rule: TextDraft,
}

impl CommentDraft {
    pub fn new(key: &str) -> Self {
        Self { message: MessageDraft::new(key), keep_as_rule: TextDraft::new(format!("rule of {key}")) }
    }

    pub fn keys(self) -> [String; 3] {
        [self.message.text, self.message.files, self.keep_as_rule].map(TextDraft::key)
    }

    pub fn discard(self) {
        self.message.discard();
        self.keep_as_rule.discard();
    }

    pub fn general(self) -> Comment {
        Comment {
            keep_as_rule: self.keep_as_rule.typed().is_some(),
            attachments: self.message.attachments(),
            ..Comment::general(self.message.text.get())
        }
    }

    /// A line of another run than `run` is quoted, since its number may have changed.
    pub fn on(self, line: &Line, run: RunId) -> Comment {
        let comment = Comment { path: Some(line.path.clone()), ..self.general() };
        match line.run == run {
            true => Comment { line: Some(line.number), removed: line.removed, ..comment },
            false => {
                Comment { text: format!("On the line `{}`: {}", line.text.trim(), comment.text), ..comment }
            }
        }
    }

    pub fn rule_box(self, label: &'static str) -> AnyView {
        let rule = self.keep_as_rule;
        let tick =
            move |event| if event_target_checked(&event) { rule.set(String::new()) } else { rule.discard() };
        view! {
            <label class="check"><input type="checkbox" prop:checked=move || rule.typed().is_some() on:change=tick />{label}</label>
        }
    }
}
