//! A target of a Makefile, or a recipe of a justfile.

use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Target {
    pub prerequisites: Vec<String>,
    /// Each runs in a shell of its own.
    pub scripts: Vec<String>,
}

pub(super) type Targets = BTreeMap<String, Target>;
