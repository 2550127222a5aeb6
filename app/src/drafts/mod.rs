//! Text that was typed and is not sent yet. It outlasts its field, its panel and a reload of the tab.

mod message;
mod store;
mod text;

pub(crate) use message::MessageDraft;
pub(crate) use store::Drafts;
pub(crate) use text::TextDraft;
