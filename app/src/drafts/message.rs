//! The draft of a goal, a message or a comment: words, and the files that are attached to them.

use api::Attachment;
use leptos::prelude::*;

use super::text::TextDraft;
use crate::server_fns::ApiResult;

#[derive(Clone, Copy)]
pub(crate) struct MessageDraft {
    pub text: TextDraft,
    /// The ids of the files, each followed by a line break. The server has their content already.
    pub files: TextDraft,
}

impl MessageDraft {
    pub fn new(key: &str) -> Self {
        Self { text: TextDraft::new(key), files: TextDraft::new(format!("files of {key}")) }
    }

    pub fn attachments(self) -> Vec<Attachment> {
        self.files.get().lines().map(|id| Attachment(id.to_owned())).collect()
    }

    pub fn detach(self, file: &Attachment) {
        self.files.set(self.files.get().replace(&format!("{}\n", file.0), ""));
    }

    pub fn is_blank(self) -> bool {
        self.text.get().trim().is_empty() && self.files.get().is_empty()
    }

    /// How many files are still on their way to the server.
    pub fn uploads(self) -> usize {
        self.files.drafts.requests_for(&self.files.key())
    }

    /// It cannot be sent before its files have arrived, nor while it is being sent.
    pub fn is_busy(self) -> Signal<bool> {
        Signal::derive(move || self.uploads() + self.text.drafts.requests_for(&self.text.key()) > 0)
    }

    pub fn discard(self) {
        self.text.discard();
        self.files.discard();
    }

    /// Once `request` has succeeded, drops what was sent. What was added meanwhile starts the next message.
    pub fn drop_after<T, F: Future<Output = ApiResult<T>>>(
        self,
        request: F,
    ) -> impl Future<Output = ApiResult<T>> + use<T, F> {
        let (drafts, sent) = (self.text.drafts, [self.text, self.files].map(|part| (part.key(), part.get())));
        let request = drafts.count(self.text.key(), request);
        async move {
            let response = request.await?;
            for (key, sent) in sent {
                let rest = |now: String| now.strip_prefix(&sent).unwrap_or(&now).to_owned();
                drafts.update(&key, |now| now.map(rest).filter(|rest| !rest.is_empty()));
            }
            Ok(response)
        }
    }
}
