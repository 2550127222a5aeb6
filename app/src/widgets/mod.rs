//! The small parts that every panel is made of.

mod attachments;
mod badge;
mod base_picker;
mod button;
mod click_guard;
mod command;
mod dialog;
mod draft_box;
mod history;
mod icon;
mod notice;
mod picture;
mod select;
mod task_row;
mod text;
mod time_ago;
mod trial;
mod typed_answers;

pub(crate) use attachments::{Attachable, attached_files};
pub(crate) use badge::{GateMark, RiskBadge, StateBadge, state_class};
pub(crate) use base_picker::BasePicker;
pub(crate) use button::{ActionButton, Button, CommandError};
pub(crate) use click_guard::ClickGuard;
pub(crate) use command::Command;
pub(crate) use dialog::{Confirmation, Dialog};
pub(crate) use draft_box::DraftBox;
pub(crate) use history::History;
pub(crate) use icon::{Glyph, Icon};
pub(crate) use notice::{EmptyState, Notice, warning_lines};
pub(crate) use picture::picture;
pub(crate) use select::Select;
pub(crate) use task_row::TaskRow;
pub(crate) use text::{Output, bullets, inline_code};
pub(crate) use time_ago::TimeAgo;
pub(crate) use trial::Trial;
pub(crate) use typed_answers::decision_note;
