//! Reads a table's rows into a draft.

use std::collections::HashMap;

use api::Result;
use domain::plan::Warnings;

use super::columns::Column;
use super::table::{Row, Table};
use crate::draft::{Document, Draft, Entry, Status, labelled};
use crate::markdown;
use crate::naming::StepIds;

pub(crate) const FORMAT: &str = "csv";

pub(crate) fn read(document: &Document, table: &Table) -> Result<Draft> {
    let has_ids = table.has(Column::Key) || table.has(Column::InternalId);
    let mut draft = Draft::titled(if has_ids { "Issues from a tracker" } else { "" });
    let rows = table.rows(document, &mut draft.warnings)?;
    let ids = ids(&rows);
    // A link names an issue in any of these ways. Later ones win.
    let mut names = HashMap::new();
    for column in [Column::Title, Column::EpicName, Column::InternalId, Column::Key] {
        names.extend(
            rows.iter()
                .enumerate()
                .rev()
                .flat_map(|(at, row)| row.values(column).map(move |name| (name, at))),
        );
    }
    let id_of = |name: &str| names.get(name).map_or_else(|| name.to_owned(), |&at| ids[at].clone());

    let mut blockers = vec![Vec::new(); rows.len()];
    for (at, row) in rows.iter().enumerate() {
        blockers[at].extend(links(row, Column::BlockedBy, &names).map(id_of));
        for blocked in links(row, Column::Blocks, &names) {
            match names.get(blocked) {
                Some(&other) => blockers[other].push(ids[at].clone()),
                None => draft.warnings.at(
                    &document.line(row.line),
                    format_args!(
                        "`{}` blocks `{blocked}`, which is not in the plan, so that link was dropped.",
                        ids[at]
                    ),
                ),
            }
        }
    }
    for ((row, id), depends_on) in rows.iter().zip(&ids).zip(blockers) {
        let location = document.line(row.line);
        // Of `10042` and `LIB-1`, a warning should name the key.
        let parent =
            row.values(Column::Parent).max_by_key(|name| (names.contains_key(name), name.contains('-')));
        let status = status(row, &location, &mut draft.warnings);
        draft.add(Entry {
            location,
            id: id.clone(),
            title: row.first(Column::Title).to_owned(),
            details: details(row),
            acceptance: acceptance(row),
            status,
            depends_on,
            parent: parent.or(row.values(Column::Epic).next()).map(id_of),
            position: None,
        })?;
    }
    Ok(draft)
}

/// A row that was added by hand may have only a title.
fn ids(rows: &[Row]) -> Vec<String> {
    let mut made = StepIds::default();
    let id = |row: &Row| match (
        row.values(Column::Key).chain(row.values(Column::InternalId)).next(),
        row.first(Column::Title),
    ) {
        (Some(id), _) => id.to_owned(),
        (None, "") => String::new(),
        (None, title) => made.make_from(title),
    };
    rows.iter().map(id).collect()
}

/// Linear joins several links in one cell.
fn links<'a>(row: &'a Row, column: Column, names: &HashMap<&str, usize>) -> impl Iterator<Item = &'a str> {
    let parts = row.values(column).flat_map(|cell| {
        let is_one_name = names.contains_key(cell);
        cell.split(move |c| !is_one_name && matches!(c, ',' | ';' | '\n'))
    });
    parts.map(str::trim).filter(|name| !["", "-", "none"].contains(&name.to_lowercase().as_str()))
}

fn details(row: &Row) -> Vec<String> {
    let texts = row.values(Column::Title).skip(1).chain(row.values(Column::Description)).map(str::to_owned);
    let facts: Vec<_> =
        row.cells(Column::Detail).map(|(header, value)| labelled(header.trim(), value)).collect();
    texts.chain([facts.join("\n")]).collect()
}

fn acceptance(row: &Row) -> Vec<String> {
    match row.first(Column::Acceptance) {
        "" => markdown::items(&markdown::section(row.first(Column::Description), "acceptance")),
        criteria => markdown::items(criteria),
    }
}

/// Teams name their own statuses, so the columns that the tracker itself fills count as well.
fn status(row: &Row, location: &str, warnings: &mut Warnings) -> Status {
    let known = |column| Some(row.first(column)).filter(|cell| !cell.is_empty()).and_then(Status::parse);
    let has_date = |column| row.first(column).matches(char::is_numeric).count() >= 4;
    let (named, category, resolution) =
        (known(Column::Status), known(Column::StatusCategory), known(Column::Resolution));
    let stated = category.or(named).or(resolution);
    // An issue that was opened again may keep its resolution.
    let is_given_up = resolution == Some(Status::Cancelled) && stated != Some(Status::Open);
    if named == Some(Status::Cancelled) || is_given_up || has_date(Column::CancelledAt) {
        Status::Cancelled
    } else if stated == Some(Status::Finished) || has_date(Column::CompletedAt) {
        Status::Finished
    } else if has_date(Column::ArchivedAt) {
        Status::Cancelled
    } else {
        stated.unwrap_or_else(|| Status::read(row.first(Column::Status), location, warnings))
    }
}
