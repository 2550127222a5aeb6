//! The list of changed files beside a diff.

use std::collections::BTreeMap;

use api::FileChange;
use leptos::prelude::*;

use super::counts::Counts;
use super::state::DiffState;
use crate::boxed::view;
use crate::browser;
use crate::widgets::{Glyph, Icon};

/// Files under their directory, with each directory's whole path as its heading.
pub(super) fn tree(diff: DiffState, files: &[FileChange]) -> AnyView {
    let mut directories = BTreeMap::<&str, Vec<AnyView>>::new();
    for (index, change) in files.iter().enumerate() {
        let (directory, name) = change.path.rsplit_once('/').unwrap_or(("", &change.path));
        let (name, FileChange { path, added, removed, binary, .. }) = (name.to_owned(), change.clone());
        let show = move |_| {
            diff.open_files.write().insert(index);
            browser::focus(diff.anchor(index));
        };
        let size = if binary {
            view! { <span class="muted">"binary"</span> }
        } else {
            view! { <Counts added removed /> }
        };
        let entry = view! {
            <li>
                <button type="button" on:click=show>
                    <span class="title">{name}</span>
                    {move || diff.is_viewed(&path).then(|| view! {
                        <Icon glyph=Glyph::Tick /><span class="unseen">"viewed"</span>
                    })}
                    {size}
                </button>
            </li>
        };
        directories.entry(directory).or_default().push(entry.into_any());
    }
    let directory = |(name, entries): (&str, Vec<AnyView>)| {
        let heading = (!name.is_empty()).then(|| view! { <p class="directory">{format!("{name}/")}</p> });
        view! { {heading}<ul class:nested=!name.is_empty()>{entries}</ul> }
    };
    directories.into_iter().map(directory).collect_view().into_any()
}
