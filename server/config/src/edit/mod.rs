//! Changes settings in the text of a config file and leaves the rest as its author wrote it.
//!
//! The changes are first applied to the file's value. The text is then edited only where the two values
//! differ, and read back: a result that means anything else is refused.
//!
//! The yaml-edit crate replaces values, and adds and removes the keys of block maps. What it gets wrong is
//! done by hand, and `editor`, `entries` and `render` each say what that is.

mod apply;
mod editor;
mod entries;
mod outline;
mod pairing;
mod render;
mod settings;
mod spelling;
#[cfg(test)]
mod tests;

pub(crate) use apply::apply;
pub(crate) use spelling::keep_spelling;
