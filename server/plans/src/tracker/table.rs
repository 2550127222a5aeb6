//! The header and the rows of a CSV file.

use std::collections::BTreeSet;

use api::{PlanFile, Result, text};
use csv::{ReaderBuilder, StringRecord};
use domain::plan::Warnings;

use super::columns::Column;
use crate::draft::Document;
use crate::limits::MAX_STEPS;

/// A spreadsheet separates cells by one of these, depending on its language and the chosen file type.
const SEPARATORS: [u8; 3] = *b",;\t";
/// A spreadsheet may put the sheet's name or `sep=;` above the header.
const LAST_HEADER_ROW: usize = 3;

pub(crate) struct Table {
    separator: u8,
    pub(super) header: StringRecord,
    columns: Vec<Option<Column>>,
}

pub(super) struct Row<'a> {
    pub line: usize,
    table: &'a Table,
    record: StringRecord,
}

impl Table {
    /// A text is a table of issues if its header names a title and at least one other known column.
    pub(crate) fn find(text: &str) -> Option<Self> {
        let mut tables = SEPARATORS.into_iter().flat_map(|separator| {
            records(text, separator).take(LAST_HEADER_ROW).map(move |header| Self {
                separator,
                columns: header.iter().map(Column::of).collect(),
                header,
            })
        });
        tables.find(|table| table.has(Column::Title) && table.columns.iter().flatten().count() > 1)
    }

    pub(super) fn has(&self, column: Column) -> bool {
        self.columns.contains(&Some(column))
    }

    /// The rows below the header that are not blank. Warns of every cell that will not be read.
    pub(super) fn rows(&self, document: &Document, warnings: &mut Warnings) -> Result<Vec<Row<'_>>> {
        let header_start = start(&self.header);
        let (mut rows, mut last_start) = (Vec::new(), header_start);
        for record in records(&document.text, self.separator) {
            let line = record.position().map_or(0, |position| position.line() as usize);
            last_start = start(&record);
            if last_start == header_start || is_blank(record.iter()) || record[0].starts_with("sep=") {
                continue;
            }
            if last_start < header_start {
                warnings.at(&document.line(line), "this is above the header, and was left out.");
                continue;
            }
            if !is_blank(record.iter().skip(self.header.len())) {
                warnings.at(
                    &document.line(line),
                    "this row has more cells than the header. The last were left out.",
                );
            }
            if rows.len() == MAX_STEPS {
                return Err(PlanFile::too_large());
            }
            rows.push(Row { line, table: self, record });
        }
        if let Some(last) = rows.last() {
            // Linear ends its rows one cell early.
            let is_short = last.record.len() + 1 < self.header.len();
            if document.text[last_start..].matches('"').count() % 2 == 1 {
                warnings.at(
                    &document.line(last.line),
                    "a quote is never closed, so the rest was read as one cell.",
                );
            } else if is_short {
                warnings
                    .at(&document.line(last.line), "the last row lacks cells, so the file may be cut off.");
            }
        }
        self.warn_of_unread_columns(&rows, warnings);
        Ok(rows)
    }

    fn warn_of_unread_columns(&self, rows: &[Row], warnings: &mut Warnings) {
        let cells = rows.iter().flat_map(|row| row.record.iter().zip(self.header.iter().zip(&self.columns)));
        let unread = cells.filter(|(cell, (_, column))| column.is_none() && !cell.trim().is_empty());
        // Links come first, since only the first few names are shown.
        let names: BTreeSet<_> = unread.map(|(_, (name, _))| (!name.contains(" link "), name)).collect();
        if !names.is_empty() {
            let names = text::list(names.iter().map(|(_, name)| format!("`{name}`")));
            warnings.add(format_args!("These columns were not read: {names}."));
        }
    }
}

impl Row<'_> {
    /// The filled cells of a column, each with its header. Jira repeats a column for each value.
    pub(super) fn cells(&self, column: Column) -> impl Iterator<Item = (&str, &str)> {
        let cells = self.table.header.iter().zip(self.record.iter().map(text_of)).zip(&self.table.columns);
        cells.filter(move |((_, cell), of)| **of == Some(column) && !cell.is_empty()).map(|(cell, _)| cell)
    }

    pub(super) fn values(&self, column: Column) -> impl Iterator<Item = &str> {
        self.cells(column).map(|(_, value)| value)
    }

    pub(super) fn first(&self, column: Column) -> &str {
        self.values(column).next().unwrap_or_default()
    }
}

/// Reading cannot fail, since the text is in memory and rows may have any length.
fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    reader.into_records().flatten()
}

fn start(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}

fn is_blank<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    cells.all(|cell| cell.trim().is_empty())
}

/// Trackers put `'` before a text that a spreadsheet would take for a formula.
fn text_of(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| text.starts_with(['+', '-', '=', '@'])).unwrap_or(cell).trim()
}
