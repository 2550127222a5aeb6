//! Turns another tool's draft into a valid plan. Each repair gives a warning that names its file and line.

use std::collections::{BTreeSet, HashMap};

use api::{Result, text};
use domain::plan::{Plan, PlanStep, Warnings};

use crate::draft::{Draft, Entry, Status};
use crate::error::invalid;
use crate::{order, structure};

/// The board's limit on an objective, in bytes.
const MAX_OBJECTIVE_BYTES: usize = 64 * 1024;

pub(crate) fn plan(format: &'static str, draft: Draft) -> Result<Plan> {
    let Draft { title, overview, acceptance, notes, entries, mut warnings, has_stock_steps, .. } = draft;
    let (cancelled, entries) = split_cancelled(distinct(entries, &mut warnings));
    for Entry { location, id, .. } in &cancelled {
        warnings.at(location, format_args!("`{id}` was cancelled, and was left out."));
    }
    if entries.is_empty() {
        let hint =
            warnings.finish().into_iter().next().map(|first| format!(" ({first})")).unwrap_or_default();
        return Err(invalid(format!("it reads as {format}, but has no task to import{hint}. Add one.")));
    }

    let mut steps = resolve(&entries, &cancelled, &mut warnings);
    structure::remove_faulty_links(&mut steps, |fault| {
        warnings
            .at(&entries[fault.step].location, format_args!("there is {}, so {}", fault.cause, fault.repair));
    });
    structure::finish_containers(&mut steps, |step, warning| warnings.at(&entries[step].location, warning));
    order::infer(&mut steps, &entries.iter().map(|entry| entry.position).collect::<Vec<_>>())?;
    structure::remove_contradicted_inferences(&mut steps);

    let title =
        if title.trim().is_empty() { format!("Plan: {}", text::title(&steps[0].objective)) } else { title };
    let objective = objective(&title, &[overview], "The overview", &mut warnings);
    Ok(Plan { format, objective, acceptance, steps, notes, warnings: warnings.finish(), has_stock_steps })
}

fn distinct(mut entries: Vec<Entry>, warnings: &mut Warnings) -> Vec<Entry> {
    let mut locations = HashMap::new();
    entries.retain(|Entry { location, id, title, .. }| {
        let Some(first) = locations.get(id) else {
            locations.insert(id.clone(), location.clone());
            return true;
        };
        let title = text::title(title);
        warnings.at(
            location,
            format_args!("`{id}` is a duplicate id (first at {first}), so \"{title}\" was left out."),
        );
        false
    });
    entries
}

/// Splits the entries into cancelled and kept. The open subtasks of a cancelled task count as cancelled.
fn split_cancelled(entries: Vec<Entry>) -> (Vec<Entry>, Vec<Entry>) {
    let mut open_parts = HashMap::<&str, Vec<usize>>::new();
    for (index, entry) in entries.iter().enumerate() {
        if let (Some(parent), Status::Open) = (&entry.parent, entry.status) {
            open_parts.entry(parent).or_default().push(index);
        }
    }
    let mut pending: Vec<_> =
        (0..entries.len()).filter(|&at| entries[at].status == Status::Cancelled).collect();
    let mut cancelled = BTreeSet::new();
    while let Some(index) = pending.pop() {
        cancelled.insert(entries[index].id.clone());
        pending.extend(open_parts.remove(entries[index].id.as_str()).unwrap_or_default());
    }
    entries.into_iter().partition(|entry| cancelled.contains(&entry.id))
}

fn resolve(entries: &[Entry], cancelled: &[Entry], warnings: &mut Warnings) -> Vec<PlanStep> {
    let kept = entries.iter().enumerate().map(|(index, entry)| (&entry.id, Some(index)));
    let positions: HashMap<_, _> = kept.chain(cancelled.iter().map(|entry| (&entry.id, None))).collect();
    let step = |entry: &Entry| {
        let Entry { location, id, .. } = entry;
        let mut find = |relation: &str, other: &String| {
            let found = positions.get(other);
            if found.is_none() {
                let fault = format_args!("`{id}` {relation} `{other}`, which is not in the plan");
                warnings.at(location, format_args!("{fault}, so that link was dropped."));
            }
            found.copied().flatten()
        };
        let depends_on: BTreeSet<_> =
            entry.depends_on.iter().filter_map(|other| find("depends on", other)).collect();
        let parent = entry.parent.as_ref().and_then(|parent| find("is part of", parent));
        let details = entry.details.iter();
        let title =
            [&entry.title].into_iter().chain(details).find(|part| !part.trim().is_empty()).unwrap_or(id);
        PlanStep {
            id: id.clone(),
            objective: objective(title, &entry.details, location, warnings),
            acceptance: entry.acceptance.clone(),
            depends_on: Vec::from_iter(depends_on),
            parent,
            is_finished: entry.status == Status::Finished,
            ..PlanStep::default()
        }
    };
    entries.iter().map(step).collect()
}

fn objective(title: &str, details: &[String], location: &str, warnings: &mut Warnings) -> String {
    let mut parts = vec![title.trim()];
    parts.extend(details.iter().map(|part| part.trim()).filter(|part| !part.is_empty()));
    // Tools often repeat the title as the description.
    parts.dedup();
    // A prompt may be passed as an argument, which cannot hold a NUL.
    let mut objective = parts.join("\n\n").replace("\r\n", "\n").replace('\0', " ");
    if objective.len() > MAX_OBJECTIVE_BYTES {
        objective.truncate(objective.floor_char_boundary(MAX_OBJECTIVE_BYTES - '…'.len_utf8()));
        objective.push('…');
        warnings.at(location, "the text is over 64 KiB, and its end was cut.");
    }
    objective
}
