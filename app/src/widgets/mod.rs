//! The small parts that every panel is made of.

mod badge;
mod button;
mod command;
mod history;
mod icon;
mod notice;
mod select;
mod task_row;
mod text;
mod time_ago;

pub(crate) use badge::{GateMark, RiskBadge, StateBadge, state_class};
pub(crate) use button::{ActionButton, Button, CommandError};
pub(crate) use command::Command;
pub(crate) use history::History;
pub(crate) use icon::{Glyph, Icon};
pub(crate) use notice::{EmptyState, Notice, warning_lines};
pub(crate) use select::Select;
pub(crate) use task_row::TaskRow;
pub(crate) use text::{Output, bullets, inline_code};
pub(crate) use time_ago::TimeAgo;
