//! `plan.md`: what a plan is for, its order, and what the gates found.

use std::collections::BTreeMap;

use api::{GateResult, Role, Run, State, TaskId, text};
use domain::Task;
use domain::graph::Graph;
use serde_json::{Map, Value};

use super::steps::{overview, steps_of};

/// `runs` are those of the steps, or of `root` if it has none.
pub fn markdown(root: &Task, steps: &[Task], notes: Option<&Map<String, Value>>, runs: &[Run]) -> String {
    let steps = steps_of(root, steps);
    let waves = waves(&steps);
    let finished = steps.iter().filter(|step| step.state == State::Done).count();
    // Write the title as a JSON string, which is valid YAML whatever it holds.
    let title = Value::from(one_line(&root.title));
    let mut page = format!(
        "---\nid: {}\ntitle: {title}\nstatus: {}\nsteps: {}\nsteps_done: {finished}\nwaves: {}\n---\n\n# {}\n",
        root.id,
        root.state.as_str().to_lowercase(),
        steps.len(),
        waves.len(),
        inline(&root.title),
    );
    let note =
        |key: &str| bullets(notes.and_then(|notes| notes.get(key)).map(note_items).unwrap_or_default());
    let mut section = |heading: &str, body: String, otherwise: Option<&str>| {
        if let Some(body) = Some(body.trim_end()).filter(|body| !body.is_empty()).or(otherwise) {
            page.push_str(&format!("\n## {heading}\n\n{body}\n"));
        }
    };
    section(
        "Overview",
        quoted(Some(overview(root)).filter(|text| !text.is_empty()).unwrap_or(&root.title)),
        None,
    );
    section("Waves", wave_tables(root, &waves, &steps), None);
    section("Acceptance", acceptance(root, &steps), Some("None stated."));
    section("Verification", verification(&steps, runs), None);
    section(
        "Risks",
        note("risks") + &bullets(steps.iter().filter_map(|step| risk(step))),
        Some("None recorded."),
    );
    section("Assumptions", note("assumptions"), None);
    section("Open questions", note("open_questions"), None);
    page
}

/// Each step that runs a worker is in the first wave after all that it waits for.
fn waves<'a>(steps: &[&'a Task]) -> Vec<Vec<&'a Task>> {
    let by_id: BTreeMap<_, _> = steps.iter().map(|step| (step.id, *step)).collect();
    let edges = steps.iter().flat_map(|step| {
        let prerequisites = step.links.depends_on.iter().map(|&from| (from, step.id));
        prerequisites.chain(step.links.parent.map(|parent| (step.id, parent)))
    });
    // How many waves have passed when a task ends. A container takes no wave of its own.
    let mut ends = BTreeMap::<TaskId, usize>::new();
    for step in Graph::new(edges).in_order().filter_map(|id| by_id.get(&id)) {
        let start = step.links.depends_on.iter().chain([&step.id]).filter_map(|id| ends.get(id)).max();
        let end = start.unwrap_or(&0) + usize::from(!step.is_parent());
        ends.insert(step.id, end);
        if let Some(parent) = step.links.parent.filter(|parent| by_id.contains_key(parent)) {
            let latest = ends.entry(parent).or_default();
            *latest = end.max(*latest);
        }
    }
    let mut waves = BTreeMap::<_, Vec<_>>::new();
    for &step in steps.iter().filter(|step| !step.is_parent()) {
        waves.entry(ends.get(&step.id).copied().unwrap_or(1)).or_default().push(step);
    }
    waves.into_values().collect()
}

fn wave_tables(root: &Task, waves: &[Vec<&Task>], steps: &[&Task]) -> String {
    let row = |step: &&Task| {
        let waits_for: Vec<_> = step.links.depends_on.iter().map(TaskId::to_string).collect();
        let part_of = step.links.parent.filter(|&parent| parent != root.id && step.id != root.id);
        let state = if step.origin.was_imported_finished() { "Done (imported)" } else { step.state.label() };
        let (id, title) = (name(step), inline(&step.title));
        let part_of = part_of.map(|parent| parent.to_string()).unwrap_or_default();
        format!("| {id} | {title} | {} | {part_of} | {state} |\n", waits_for.join(", "))
    };
    let table = |heading: String, steps: &[&Task]| {
        let rows: String = steps.iter().map(row).collect();
        format!(
            "### {heading}\n\n| Step | Title | Waits for | Part of | State |\n|---|---|---|---|---|\n{rows}\n"
        )
    };
    let mut tables = "The steps of one wave can run in parallel.\n\n".to_owned();
    tables.extend(waves.iter().zip(1..).map(|(wave, number)| table(format!("Wave {number}"), wave)));
    let containers: Vec<_> = steps.iter().copied().filter(|step| step.is_parent()).collect();
    if !containers.is_empty() {
        tables.push_str(&table("Groups of steps".to_owned(), &containers));
    }
    tables
}

fn acceptance(root: &Task, steps: &[&Task]) -> String {
    let mut parts = vec![bullets(&root.spec.acceptance_criteria)];
    for step in steps.iter().filter(|step| step.id != root.id && !step.spec.acceptance_criteria.is_empty()) {
        let criteria = bullets(&step.spec.acceptance_criteria);
        parts.push(format!("### {}: {}\n\n{criteria}", name(step), inline(&step.title)));
    }
    parts.join("\n").trim_start().to_owned()
}

fn verification(steps: &[&Task], runs: &[Run]) -> String {
    let mut runs_of = BTreeMap::<_, Vec<_>>::new();
    runs.iter()
        .filter(|run| run.role != Role::Architect)
        .for_each(|run| runs_of.entry(run.id.task).or_default().push(run));
    let mut table = "| Step | Run | Checked | Gate | Result |\n|---|---|---|---|---|\n".to_owned();
    for step in steps.iter().filter(|step| !step.is_parent()) {
        // Show the gates of the run that made the step's current work, not those of an earlier attempt.
        let runs = runs_of.get(&step.id).into_iter().flatten();
        let run = runs
            .filter(|run| step.work.as_ref().is_none_or(|work| work.run == run.id))
            .max_by_key(|run| run.id);
        let rows: String = run.map(|run| gate_rows(step, run)).unwrap_or_default();
        if rows.is_empty() {
            let result = if step.origin.was_imported_finished() {
                "not run (imported as finished)"
            } else {
                "not run"
            };
            table.push_str(&format!("| {} | | | | {result} |\n", name(step)));
        }
        table.push_str(&rows);
    }
    table
}

fn gate_rows(step: &Task, run: &Run) -> String {
    let commit = run.commit.as_ref().map_or("its commit", |commit| commit.short());
    let row = |checked: &str, result: &GateResult| {
        let remark = match result.duration_ms {
            _ if result.cached => " (cached)".to_owned(),
            _ if result.flaky || result.gated_with_batch.is_some() => {
                format!(" ({})", result.remark().unwrap_or_default())
            }
            Some(milliseconds) => format!(" ({})", text::duration(milliseconds)),
            None => String::new(),
        };
        format!(
            "| {} | {} | {checked} | {} | {}{remark} |\n",
            name(step),
            run.id,
            inline(&result.gate),
            result.status
        )
    };
    let merged = run.merge_gates.iter().map(|result| row("the merge", result));
    run.gates.iter().map(|result| row(commit, result)).chain(merged).collect()
}

fn risk(step: &Task) -> Option<String> {
    let class = step.risk()?;
    let reasons = if step.risk_reasons().is_empty() && step.work.is_none() {
        " as declared".to_owned()
    } else {
        step.risk_reasons().iter().map(|reason| format!(". {}", reason.trim_end_matches('.'))).collect()
    };
    Some(format!("{} is {class}{reasons}.", step.id))
}

fn note_items(note: &Value) -> Vec<String> {
    let item = |item: &Value| match (item["risk"].as_str(), item["mitigation"].as_str()) {
        (Some(risk), Some(mitigation)) => format!("{}. Mitigation: {mitigation}", risk.trim_end_matches('.')),
        _ => text::of_json(item),
    };
    note.as_array().map_or_else(|| vec![item(note)], |items| items.iter().map(item).collect())
}

fn name(step: &Task) -> String {
    step.origin.step_id().map_or_else(|| step.id.to_string(), |id| format!("{} ({})", step.id, inline(id)))
}

fn bullets(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items = items.into_iter().map(|item| without_html(&one_line(item.as_ref())));
    items.filter(|item| !item.is_empty()).map(|item| format!("- {item}\n")).collect()
}

/// The text as a block quote, so that a heading or an unclosed code fence in it cannot affect the page.
fn quoted(text: &str) -> String {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.map(|line| format!("> {}", without_html(line)).trim_end().to_owned() + "\n").collect()
}

fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Escapes text for a table cell or a heading.
fn inline(text: &str) -> String {
    without_html(&one_line(text)).replace('\\', r"\\").replace('|', r"\|")
}

/// A tag or an open comment could hide the rest of the page. In a code span, `<` is harmless and stays.
fn without_html(line: &str) -> String {
    let spans_are_plain =
        line.matches('`').count().is_multiple_of(2) && !line.contains("``") && !line.contains(r"\`");
    let parts = line.split('`').enumerate();
    let safe =
        parts.map(
            |(at, part)| {
                if spans_are_plain && at % 2 == 1 { part.to_owned() } else { part.replace('<', "&lt;") }
            },
        );
    safe.collect::<Vec<_>>().join("`")
}
