//! What every file of one diff shares.

use std::collections::BTreeSet;

use api::{DiffQuery, RunId};
use leptos::prelude::*;

use crate::review::draft::ReviewDraft;

#[derive(Clone, Copy)]
pub(super) struct DiffState {
    pub run: RunId,
    pub against: Option<RunId>,
    pub draft: Option<ReviewDraft>,
    pub is_split: RwSignal<bool>,
    pub open_files: RwSignal<BTreeSet<usize>>,
}

impl DiffState {
    pub fn query(self, offset: usize) -> DiffQuery {
        DiffQuery {
            run: self.run,
            against: self.against,
            file: None,
            offset: Some(offset),
            expand: None,
            html: Some(true),
        }
    }

    pub fn anchor(self, index: usize) -> String {
        format!("file-{}-{}-{index}", self.run, self.against.is_some())
    }

    pub fn is_viewed(self, path: &String) -> bool {
        self.draft.is_some_and(|draft| draft.get().viewed.contains(path))
    }
}
