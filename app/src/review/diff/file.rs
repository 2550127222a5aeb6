//! One file of a diff. One page of its rows is in the document at a time.

use api::{CommitId, DiffQuery, DraftEdit, FileChange, FileDiff, FileMode, FileStatus, MAX_READABLE_BYTES};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::comments::Comments;
use super::counts::Counts;
use super::line_edits::LineEdits;
use super::pictures::before_and_after;
use super::rows::Rows;
use super::state::DiffState;
use crate::boxed::view;
use crate::control_flow::when;
use crate::load::load;
use crate::navigation::Navigation;
use crate::widgets::{Command, CommandError, Glyph, Icon};
use crate::{browser, server_fns};

#[component]
pub(super) fn FileCard(
    diff: DiffState,
    index: usize,
    change: FileChange,
    commits: [CommitId; 2],
) -> impl IntoView {
    let whole = change.clone();
    let (nature, note) = (change.nature(), note_on(&change));
    let FileChange { path, old_path, status, added, removed, binary, .. } = change;
    let name = old_path.map_or_else(|| path.clone(), |old| format!("{old} → {path}"));
    let (command, path) = (Command::new(), StoredValue::new(path));
    let is_viewed = Memo::new(move |_| diff.is_viewed(&path.read_value()));
    let is_open = move || diff.open_files.read().contains(&index);
    let set_open = move |open: bool| {
        diff.open_files.update(|files| _ = if open { files.insert(index) } else { files.remove(&index) })
    };
    Effect::new(move || {
        if is_viewed.get() {
            set_open(false);
        }
    });

    let viewed = diff.draft.map(|draft| {
        let mark = move |event| {
            let viewed = event_target_checked(&event);
            draft.edit(command, DraftEdit::Viewed { path: path.get_value(), viewed }, move || {
                set_open(!viewed)
            });
        };
        view! {
            <label class="check">
                <input type="checkbox" prop:checked=is_viewed on:change=mark />"Viewed"
            </label>
        }
    });
    let body = move |is_open: bool| match is_open {
        false => ().into_any(),
        true => view! {
            {before_and_after(&whole, &commits)}
            {note.map(|note| view! { <p class="muted file-note">{note}</p> })}
            {(!binary).then(|| view! { <FileRows diff path /> })}
        },
    };
    view! {
        <div class="file" data-path=path.get_value()>
            <div class="file-head">
                <button type="button" id=diff.anchor(index) aria-expanded=move || is_open().to_string()
                    on:click=move |_| set_open(!is_open())>
                    <Icon glyph=Glyph::Chevron /><span class="mono">{name}</span>
                </button>
                {(status != FileStatus::Modified).then(|| view! {
                    <span class="tag">{status.as_str()}</span>
                })}
                {nature.map(|nature| view! { <span class="tag">{nature}</span> })}
                {(!binary).then(|| view! { <Counts added removed /> })}
                {viewed}
            </div>
            <CommandError command />
            {when(is_open, body)}
        </div>
    }
}

/// How to read a file whose lines, if it has any, are not its content.
fn note_on(change: &FileChange) -> Option<&'static str> {
    Some(match change.mode.or(change.old_mode)? {
        FileMode::Link => "A symbolic link. Its line is the path that it leads to.",
        FileMode::Submodule => {
            "A submodule. Its line is the commit that it points at, whose files are not shown."
        }
        _ if !change.binary => return None,
        _ if change.size > Some(MAX_READABLE_BYTES) => "A very large file, so its content is not shown.",
        _ => "A binary file, so there are no lines to show.",
    })
}

#[component]
fn FileRows(diff: DiffState, path: StoredValue<String>) -> impl IntoView {
    let (nav, expanded) = (Navigation::current(), RwSignal::new(Vec::<String>::new()));
    // The offsets of the pages visited so far, so that "Previous rows" can go back.
    let pages = RwSignal::new(Vec::<usize>::new());
    let tools = diff.draft.map(|draft| (Comments::new(draft, path), LineEdits::new(draft, path)));
    let page = load(None, move || {
        let (offset, expand) = (pages.read().last().copied().unwrap_or(0), Some(expanded.read().join(",")));
        server_fns::diff(
            nav.workspace(),
            DiffQuery { file: Some(path.get_value()), expand, ..diff.query(offset) },
        )
    });
    let expand = Callback::new(move |line: u32| expanded.write().push(line.to_string()));
    let turn = move |click: MouseEvent, next: Option<usize>| {
        pages.update(|pages| match next {
            Some(offset) => pages.push(offset),
            None => drop(pages.pop()),
        });
        browser::scroll_to_start(&click, ".file");
    };
    let render = move |(file, is_split): (Option<FileDiff>, bool)| {
        let FileDiff { rows, offset, total_rows, truncated } = file?;
        let end = offset + rows.len();
        Some(view! {
            {rows.is_empty().then(|| view! { <p class="muted file-note">"No line changed."</p> })}
            <Rows rows is_split tools expand />
            {truncated.then(|| view! {
                <p class="caution file-note">
                    "This file is too large to show whole. Read the rest with git."
                </p>
            })}
            {(offset > 0 || end < total_rows).then(|| view! {
                <div class="actions pager file-note">
                    <span class="muted">{format!("Rows {} to {end} of {total_rows}", offset + 1)}</span>
                    <button type="button" class="button" disabled=offset == 0
                        on:click=move |click| turn(click, None)>
                        "Previous rows"
                    </button>
                    <button type="button" class="button" disabled={end >= total_rows}
                        on:click=move |click| turn(click, Some(end))>
                        "Next rows"
                    </button>
                </div>
            })}
        })
    };
    page.view(move |page| when(move || (page.get().file, diff.is_split.get()), render))
}
