//! The draft of one field.

use leptos::prelude::*;

use super::store::Drafts;
use crate::server_fns::ApiResult;

#[derive(Clone, Copy)]
pub(crate) struct TextDraft {
    pub drafts: Drafts,
    key: StoredValue<String>,
    /// What the field shows until it is edited.
    saved: Signal<String>,
}

impl TextDraft {
    pub fn new(key: impl Into<String>) -> Self {
        Self::over(key, String::new())
    }

    pub fn over(key: impl Into<String>, saved: impl Into<Signal<String>>) -> Self {
        Self { drafts: Drafts::current(), key: StoredValue::new(key.into()), saved: saved.into() }
    }

    pub fn key(self) -> String {
        self.key.get_value()
    }

    /// `None` while the field is not edited.
    pub fn typed(self) -> Option<String> {
        self.drafts.get(&self.key.read_value())
    }

    pub fn get(self) -> String {
        self.typed().unwrap_or_else(|| self.saved.get())
    }

    pub fn set(self, text: String) {
        self.drafts.update(&self.key(), |_| Some(text));
    }

    pub fn discard(self) {
        self.drafts.update(&self.key(), |_| None);
    }

    /// See [`Drafts::drop_after`].
    pub fn drop_after<T, F: Future<Output = ApiResult<T>>>(
        self,
        request: F,
    ) -> impl Future<Output = ApiResult<T>> + use<T, F> {
        self.drafts.drop_after(vec![self.key()], request)
    }
}
