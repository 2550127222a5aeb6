//! A diff: its file tree, and its files, each loaded when it is opened.

mod comments;
mod file;
mod rows;

use std::collections::{BTreeMap, BTreeSet};

use domain::api::{DiffPage, DiffQuery, FileChange};
use domain::{RunId, text};
use leptos::prelude::*;

use self::file::FileCard;
use super::change::Notes;
use crate::load::{load, when};
use crate::place::Place;
use crate::widgets::{Glyph, Icon};
use crate::{api, browser};

/// More would make a large change slow to open.
const OPEN_AT_FIRST: usize = 8;

/// What every file of one diff shares.
#[derive(Clone, Copy)]
struct Source {
    run: RunId,
    against: Option<RunId>,
    notes: Option<Notes>,
    is_split: RwSignal<bool>,
    open_files: RwSignal<BTreeSet<usize>>,
}

impl Source {
    fn query(self, offset: usize) -> DiffQuery {
        DiffQuery {
            run: self.run,
            against: self.against,
            file: None,
            offset: Some(offset),
            expand: None,
            html: Some(true),
        }
    }

    fn anchor(self, index: usize) -> String {
        format!("file-{}-{}-{index}", self.run, self.against.is_some())
    }

    fn is_viewed(self, path: &String) -> bool {
        self.notes.is_some_and(|notes| notes.get().viewed.contains(path))
    }
}

/// `compact` leaves out the tree and the split view, for a diff that has half the width.
#[component]
pub(super) fn Diff(
    run: RunId,
    against: Option<RunId>,
    label: &'static str,
    #[prop(optional)] notes: Option<Notes>,
    #[prop(optional)] compact: bool,
) -> impl IntoView {
    let (place, offset) = (Place::here(), RwSignal::new(0));
    let source =
        Source { run, against, notes, is_split: RwSignal::new(false), open_files: RwSignal::default() };
    Effect::new(move || source.is_split.set(!compact && browser::recall("diff").as_deref() == Some("Split")));
    let list = load(None, move || {
        let offset = offset.get();
        let request = api::diff(place.workspace(), source.query(offset));
        async move { Ok((offset, request.await?)) }
    });
    let layout = move |(name, is_split): (&'static str, bool)| {
        let pick = move |_| {
            source.is_split.set(is_split);
            browser::remember("diff", name);
        };
        view! {
            <button type="button" aria-pressed=move || (source.is_split.get() == is_split).to_string()
                on:click=pick>
                {name}
            </button>
        }
    };
    let layouts = (!compact).then(|| {
        view! {
            <div class="segments">{[("Unified", false), ("Split", true)].map(layout).collect_view()}</div>
        }
    });
    let totals = move || {
        let (_, page): (usize, DiffPage) = list.value.get()?;
        Some(view! {
            <span class="muted">{text::count(page.total_files, "file")}</span>
            <Counts added=page.added removed=page.removed />
        })
    };
    let files = move |(first, page): (usize, DiffPage)| {
        source.open_files.set((0..OPEN_AT_FIRST).collect());
        let next = first + page.files.len();
        let card = move |(index, change)| view! { <FileCard source index change /> };
        view! {
            <div class="diff-body" class:compact=compact>
                {(!compact && !page.files.is_empty()).then(|| view! {
                    <nav class="tree" aria-label=format!("Files: {label}")>{tree(source, &page.files)}</nav>
                })}
                <div class="stack" data-empty="No file differs.">
                    {page.files.into_iter().enumerate().map(card).collect_view()}
                </div>
            </div>
            {(first > 0 || next < page.total_files).then(|| view! {
                <div class="actions pager">
                    <span class="muted">
                        {format!("Files {} to {next} of {}", first + 1, page.total_files)}
                    </span>
                    <button type="button" class="button" disabled=first == 0 on:click=move |_| offset.set(0)>
                        "First files"
                    </button>
                    <button type="button" class="button" disabled={next >= page.total_files}
                        on:click=move |_| offset.set(next)>
                        "Next files"
                    </button>
                </div>
            })}
        }
    };
    view! {
        <section class="diff stack" aria-label=label>
            <div class="section-head wraps">
                <div class="standing"><h3>{label}</h3>{totals}</div>{layouts}
            </div>
            {list.view(move |list| when(move || list.get(), files))}
        </section>
    }
}

#[component]
fn Counts(added: u64, removed: u64) -> impl IntoView {
    view! {
        <span class="counts">
            <span class="added">{format!("+{added}")}</span>
            <span class="removed">{format!("−{removed}")}</span>
        </span>
    }
}

/// Files under their directory, with each directory's whole path as its heading.
fn tree(source: Source, files: &[FileChange]) -> AnyView {
    let mut directories = BTreeMap::<&str, Vec<AnyView>>::new();
    for (index, change) in files.iter().enumerate() {
        let (directory, name) = change.path.rsplit_once('/').unwrap_or(("", &change.path));
        let (name, FileChange { path, added, removed, binary, .. }) = (name.to_owned(), change.clone());
        let show = move |_| {
            source.open_files.write().insert(index);
            browser::focus(source.anchor(index));
        };
        let size = if binary {
            view! { <span class="muted">"binary"</span> }.into_any()
        } else {
            view! { <Counts added removed /> }.into_any()
        };
        let entry = view! {
            <li>
                <button type="button" on:click=show>
                    <span class="title">{name}</span>
                    {move || source.is_viewed(&path).then(|| view! {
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
