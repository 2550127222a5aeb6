//! One page of a file's diff: unchanged stretches folded into gaps, and each line ready to show.

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;

use api::{DiffRow, FileDiff, RowKind};

use super::escape::push_escaped;
use super::highlight::{Highlighter, Span};
use super::patch::{self, Ending, Line};
use super::words::changed_words;

const CONTEXT_LINES: usize = 3;
/// A gap costs a row and a click, so shorter runs of unchanged lines are shown.
const MIN_GAP_LINES: usize = 4;
const PAGE_ROWS: usize = 400;

const CUT_NOTE: &str = " ⟨line cut short⟩";
const NO_NEWLINE_NOTE: &str = " ⟨no newline at end of file⟩";
const CRLF_NOTE: &str = "␍";

pub struct RowRequest {
    /// Chooses the syntax.
    pub path: String,
    pub offset: usize,
    /// The gaps to open, by their `new` line numbers.
    pub expand: Vec<u32>,
    /// The patch was cut short.
    pub truncated: bool,
}

/// A row, by index into the patch's lines.
enum Row {
    Line(usize),
    Gap(Range<usize>),
}

/// `patch` is git's unified diff of one file, with the whole file as context.
pub fn file_diff(patch: &str, request: &RowRequest, highlighter: Option<&Highlighter>) -> FileDiff {
    let lines = patch::parse(patch, request.truncated);
    let all_rows = fold(&lines, &request.expand);
    let offset = request.offset.min(all_rows.len());
    let page = &all_rows[offset..all_rows.len().min(offset + PAGE_ROWS)];

    let mut html = match highlighter {
        Some(highlighter) => page_html(&lines, page, &request.path, highlighter),
        None => HashMap::new(),
    };
    let uses = |ending| lines.iter().any(|line| line.ending == ending);
    let mixed_endings = uses(Ending::Lf) && uses(Ending::CrLf);
    let rows = page.iter().map(|row| match row {
        Row::Line(index) => line_row(&lines[*index], html.remove(index), mixed_endings),
        Row::Gap(hidden) => gap_row(&lines[hidden.clone()]),
    });
    FileDiff { rows: rows.collect(), offset, total_rows: all_rows.len(), truncated: request.truncated }
}

fn fold(lines: &[Line], expand: &[u32]) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut start = 0;
    for run in lines.chunk_by(|a, b| a.kind == b.kind) {
        let end = start + run.len();
        // The two ends of the file have no change beside them to give context to.
        let gap_start = if start == 0 { start } else { start + CONTEXT_LINES };
        let gap_end = if end == lines.len() { end } else { end.saturating_sub(CONTEXT_LINES) };
        let folds = run[0].kind == RowKind::Context
            && gap_start + MIN_GAP_LINES <= gap_end
            && !lines[gap_start].new.is_some_and(|number| expand.contains(&number));
        if folds {
            rows.extend((start..gap_start).map(Row::Line));
            rows.push(Row::Gap(gap_start..gap_end));
            rows.extend((gap_end..end).map(Row::Line));
        } else {
            rows.extend((start..end).map(Row::Line));
        }
        start = end;
    }
    rows
}

fn gap_row(hidden: &[Line]) -> DiffRow {
    DiffRow {
        kind: RowKind::Gap,
        old: hidden[0].old,
        new: hidden[0].new,
        text: String::new(),
        html: None,
        hidden: u32::try_from(hidden.len()).ok(),
    }
}

fn line_row(line: &Line, html: Option<String>, mixed_endings: bool) -> DiffRow {
    // Without a note, a line that changed only in its ending would look the same on both sides.
    let note = match line.ending {
        _ if line.cut => CUT_NOTE,
        _ if line.kind == RowKind::Context => "",
        Ending::Missing => NO_NEWLINE_NOTE,
        Ending::CrLf if mixed_endings => CRLF_NOTE,
        Ending::CrLf | Ending::Lf | Ending::Unknown => "",
    };
    DiffRow {
        kind: line.kind,
        old: line.old,
        new: line.new,
        text: line.text() + note,
        html: html.map(|html| html + note),
        hidden: None,
    }
}

/// The HTML of each line on the page, by index into `lines`.
fn page_html(lines: &[Line], page: &[Row], path: &str, highlighter: &Highlighter) -> HashMap<usize, String> {
    let shown: Vec<usize> = page
        .iter()
        .filter_map(|row| match row {
            Row::Line(index) => Some(*index),
            Row::Gap(_) => None,
        })
        .collect();
    let (Some(&first), Some(&last)) = (shown.first(), shown.last()) else { return HashMap::new() };
    let mut marks = changed_words(lines, first..last + 1);

    // Each version of the file is parsed by itself. Unchanged lines take their colours from the new one.
    let (removed, kept): (Vec<_>, Vec<_>) = shown.iter().partition(|&&index| lines[index].new.is_none());
    let mut html = HashMap::new();
    for (wanted, other_side) in [(removed, RowKind::Added), (kept, RowKind::Removed)] {
        let (indices, file): (Vec<usize>, Vec<&Line>) =
            lines.iter().enumerate().filter(|(_, line)| line.kind != other_side).unzip();
        let positions: Vec<usize> =
            wanted.iter().filter_map(|index| indices.binary_search(index).ok()).collect();
        let mut spans = highlighter.spans(path, &file, &positions);
        for position in positions {
            let index = indices[position];
            let line_spans = spans.remove(&position).unwrap_or_default();
            let line_marks = marks.remove(&index).unwrap_or_default();
            html.insert(index, line_html(&lines[index].text(), &line_spans, &line_marks));
        }
    }
    html
}

/// A `<mark>` encloses syntax spans, and a span that crosses its edge is split, so the tags always nest.
fn line_html(text: &str, spans: &[Span], marks: &[Range<usize>]) -> String {
    let mut html = String::new();
    let mut written = 0;
    for mark in marks {
        push_spans(&mut html, text, written..mark.start, spans);
        html.push_str("<mark>");
        push_spans(&mut html, text, mark.clone(), spans);
        html.push_str("</mark>");
        written = mark.end;
    }
    push_spans(&mut html, text, written..text.len(), spans);
    html
}

fn push_spans(html: &mut String, text: &str, part: Range<usize>, spans: &[Span]) {
    let mut written = part.start;
    for (range, class) in spans {
        let (start, end) = (range.start.max(part.start), range.end.min(part.end));
        if start < end {
            push_escaped(html, &text[written..start]);
            html.push_str(&format!("<span class=\"{class}\">"));
            push_escaped(html, &text[start..end]);
            html.push_str("</span>");
            written = end;
        }
    }
    push_escaped(html, &text[written..part.end]);
}
