//! A page of diff rows, unified or split.

use api::{DiffRow, RowKind, text};
use leptos::prelude::*;

use super::comments::Comments;
use super::line_edits::LineEdits;
use crate::boxed::view;

#[component]
pub(super) fn Rows(
    rows: Vec<DiffRow>,
    is_split: bool,
    tools: Option<(Comments, LineEdits)>,
    expand: Callback<u32>,
) -> impl IntoView {
    let lines =
        if is_split { side_by_side(&rows) } else { rows.iter().map(|row| [Some(row), None]).collect() };
    let line = |[left, right]: [Option<&DiffRow>; 2]| {
        if let Some(gap) = left.filter(|row| row.kind == RowKind::Gap) {
            let (label, at) = (
                format!("Show {}", text::count(gap.hidden.unwrap_or(0) as usize, "unchanged line")),
                gap.new,
            );
            return view! {
                <button type="button" class="gap" on:click=move |_| expand.run(at.unwrap_or(0))>
                    {label}
                </button>
            };
        }
        let cells = match is_split {
            true => {
                vec![cell(left, &[|row| row.old], tools, false), cell(right, &[|row| row.new], tools, true)]
            }
            false => vec![cell(left, &[|row| row.old, |row| row.new], tools, true)],
        };
        let mut shown = Vec::from_iter([left, right].into_iter().flatten());
        shown.dedup();
        let under = |row| tools.map(|(comments, edits)| (edits.under(row), comments.under(row)));
        view! { <div class="row">{cells}</div> {shown.into_iter().map(under).collect_view()} }
    };
    view! { <div class="code" class:split=is_split>{lines.into_iter().map(line).collect_view()}</div> }
}

/// Pairs each block of removed rows with the block of added rows that follows it.
fn side_by_side(rows: &[DiffRow]) -> Vec<[Option<&DiffRow>; 2]> {
    let is_one_change = |a: &DiffRow, b: &DiffRow| {
        matches!(
            (a.kind, b.kind),
            (RowKind::Removed, RowKind::Removed) | (RowKind::Removed | RowKind::Added, RowKind::Added)
        )
    };
    let mut lines = Vec::new();
    for run in rows.chunk_by(is_one_change) {
        let side = |absent| run.iter().filter(|row| row.kind != absent).collect::<Vec<_>>();
        let (old, new) = (side(RowKind::Added), side(RowKind::Removed));
        lines.extend(
            (0..old.len().max(new.len())).map(|index| [old.get(index).copied(), new.get(index).copied()]),
        );
    }
    lines
}

/// The row's HTML was escaped on the server.
fn cell(
    row: Option<&DiffRow>,
    numbers: &[fn(&DiffRow) -> Option<u32>],
    tools: Option<(Comments, LineEdits)>,
    is_editable: bool,
) -> AnyView {
    let Some(row) = row else { return view! { <div class="cell absent"></div> } };
    let numbers =
        numbers.iter().map(|number| view! { <span class="number">{number(row)}</span> }).collect_view();
    let sign = match row.kind {
        RowKind::Added => "+",
        RowKind::Removed => "−",
        _ => " ",
    };
    view! {
        <div class=format!("cell {}", row.kind)>
            {numbers}
            {tools.map(|(comments, _)| comments.button(row))}
            <span class="sign">{sign}</span>
            <code inner_html=row.html.clone()></code>
            {tools.filter(|_| is_editable).map(|(_, edits)| edits.button(row))}
        </div>
    }
}
