//! A whole diff: its totals, its layout switch and one page of files.

use api::{DiffPage, RunId, text};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::counts::Counts;
use super::file::FileCard;
use super::state::DiffState;
use super::tree::tree;
use crate::boxed::view;
use crate::control_flow::when;
use crate::load::load;
use crate::navigation::Navigation;
use crate::review::draft::ReviewDraft;
use crate::{browser, server_fns};

/// More would make a large change slow to open.
const FILES_OPEN_AT_FIRST: usize = 8;

/// `compact` leaves out the tree and the split view, for a diff that has half the width.
#[component]
pub(crate) fn Diff(
    run: RunId,
    against: Option<RunId>,
    label: &'static str,
    #[prop(optional)] draft: Option<ReviewDraft>,
    #[prop(optional)] compact: bool,
) -> impl IntoView {
    let (nav, offset) = (Navigation::current(), RwSignal::new(0));
    let diff =
        DiffState { run, against, draft, is_split: RwSignal::new(false), open_files: RwSignal::default() };
    Effect::new(move || {
        diff.is_split.set(!compact && browser::read_stored("diff").as_deref() == Some("Split"))
    });
    let list = load(None, move || {
        let offset = offset.get();
        let request = server_fns::diff(nav.workspace(), diff.query(offset));
        async move { Ok((offset, request.await?)) }
    });
    let layout = move |(name, is_split): (&'static str, bool)| {
        let pick = move |_| {
            diff.is_split.set(is_split);
            browser::store("diff", name);
        };
        view! {
            <button type="button" aria-pressed=move || (diff.is_split.get() == is_split).to_string()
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
    let turn = move |click: MouseEvent, first: usize| {
        offset.set(first);
        browser::scroll_to_start(&click, ".diff");
    };
    let files = move |(first, page): (usize, DiffPage)| {
        diff.open_files.set((0..FILES_OPEN_AT_FIRST).collect());
        let next = first + page.files.len();
        let commits = [page.base, page.commit];
        let card = move |(index, change)| view! { <FileCard diff index change commits=commits.clone() /> };
        view! {
            <div class="diff-body" class:compact=compact>
                {(!compact && !page.files.is_empty()).then(|| view! {
                    <nav class="tree" aria-label=format!("Files: {label}")>{tree(diff, &page.files)}</nav>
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
                    <button type="button" class="button" disabled=first == 0 on:click=move |click| turn(click, 0)>
                        "First files"
                    </button>
                    <button type="button" class="button" disabled={next >= page.total_files}
                        on:click=move |click| turn(click, next)>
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
