//! Our plan file, written so that importing it gives the same plan.

use std::collections::BTreeMap;

use api::{State, TaskId, text};
use domain::Task;
use serde_json::{Map, Value, json};

use super::steps::{overview, step_ids, steps_of, summary};

/// `steps` are all the descendants of `root`, and `notes` what its plan said beside them.
pub fn json(root: &Task, steps: &[Task], notes: Option<&Map<String, Value>>) -> String {
    let mut steps = steps_of(root, steps);
    // Leave out cancelled steps, which an import would reopen. A wholly cancelled plan keeps them, so that it
    // can be run again.
    if root.state != State::Cancelled && steps.iter().any(|step| step.state != State::Cancelled) {
        steps.retain(|step| step.state != State::Cancelled);
    }
    let ids = step_ids(&steps);

    let mut file = Map::from_iter([("meta".to_owned(), Value::Null)]);
    file.extend(notes.cloned().unwrap_or_default());
    file["meta"] = meta(root, file["meta"].take(), ids.contains_key(&root.id));
    file.insert("steps".to_owned(), steps.iter().map(|task| step(task, &ids)).collect());
    format!("{:#}\n", Value::Object(file))
}

fn meta(root: &Task, written: Value, is_own_step: bool) -> Value {
    let mut meta = match written {
        Value::Object(fields) => fields,
        _ => Map::new(),
    };
    let objective = &root.spec.objective;
    // A title is cut short where the first line is long, and the file should hold all of it.
    let (title, rest) = match objective.split_once('\n').unwrap_or((objective, "")) {
        (first, rest) if text::title(first) == root.title => (first.trim(), rest.trim()),
        _ => (root.title.as_str(), overview(root)),
    };
    meta.insert("title".to_owned(), title.into());
    if !is_own_step {
        let said = [("overview", json!(rest)), ("acceptance", json!(root.spec.acceptance_criteria))];
        meta.extend(without_defaults(said));
    }
    meta.into()
}

fn step(task: &Task, ids: &BTreeMap<TaskId, String>) -> Value {
    // A prerequisite outside the plan would mean nothing to the reader.
    let named = |tasks: &[TaskId]| tasks.iter().filter_map(|id| ids.get(id)).collect::<Vec<_>>();
    let mut step = json!({
        "id": ids[&task.id],
        "summary": summary(task),
        "acceptance": task.spec.acceptance_criteria,
        "depends_on": named(&task.links.depends_on),
    });
    for (key, value) in without_defaults([
        ("inferred", json!(named(&task.links.inferred))),
        ("parent", json!(task.links.parent.and_then(|parent| ids.get(&parent)))),
        ("paths", json!(task.scope.paths())),
        ("paths_are_guessed", json!(task.scope.is_guessed() && !task.scope.paths().is_empty())),
        ("risk", json!(task.declared_risk)),
        ("profile", json!(task.profile.name())),
        ("done", json!(task.state == State::Done)),
    ]) {
        step[key] = value;
    }
    step
}

fn without_defaults<'a>(
    fields: impl IntoIterator<Item = (&'a str, Value)>,
) -> impl Iterator<Item = (String, Value)> {
    let defaults = [Value::Null, json!(false), json!(""), json!([])];
    fields
        .into_iter()
        .filter(move |(_, value)| !defaults.contains(value))
        .map(|(key, value)| (key.to_owned(), value))
}
