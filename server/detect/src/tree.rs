//! The input of detection: the files of one commit.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Every file, relative to the root, with `/` between folders.
    pub paths: Vec<String>,
    /// The text of the files that [`crate::wanted()`] or [`crate::manifests`] named.
    pub contents: BTreeMap<String, String>,
}
