//! The plan file: steps, and what each waits for.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::config::or_default;
use crate::graph::{Graph, describe_cycle};
use crate::paths::PathSet;
use crate::{Error, ErrorCode, Result, Risk, text};

pub const FORMAT: &str = "steps";
pub const MOST_BYTES: usize = 32 * 1024 * 1024;
const MOST_STEPS: usize = 100_000;
const NOTES: [&str; 7] = ["meta", "inputs", "outputs", "files", "risks", "assumptions", "open_questions"];

/// Valid by construction: ids are unique, every dependency exists, and there is no cycle.
#[derive(Debug, PartialEq)]
pub struct Plan {
    pub(crate) title: String,
    pub(crate) steps: Vec<PlanStep>,
    /// The parts beside `steps`, kept to be shown.
    pub(crate) notes: Map<String, Value>,
    pub warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "a plan: an object with `steps`")]
struct PlanFile {
    steps: Vec<PlanStep>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(expecting = "a step: an object with `id` and `summary`")]
pub(crate) struct PlanStep {
    pub id: String,
    pub summary: String,
    #[serde(default, deserialize_with = "or_default")]
    pub acceptance: Vec<String>,
    #[serde(default, deserialize_with = "or_default", alias = "dependsOn")]
    pub depends_on: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub paths: Vec<String>,
    pub risk: Option<Risk>,
    pub profile: Option<String>,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    ErrorCode::InvalidPlan.because(format!("The plan is not valid: {cause}"))
}

pub fn too_large() -> Error {
    ErrorCode::TooLarge.because("A plan may hold 32 MB and 100,000 steps at most. Split it into several.")
}

impl Plan {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MOST_BYTES {
            return Err(too_large());
        }
        let PlanFile { steps, rest } =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
                invalid(format!("{error}. It must be JSON with `steps`, each with `id` and `summary`."))
            })?;
        check(&steps)?;

        let (notes, unknown): (Map<_, _>, Map<_, _>) =
            rest.into_iter().partition(|(key, _)| NOTES.contains(&key.as_str()));
        let ignored: BTreeSet<_> =
            unknown.keys().chain(steps.iter().flat_map(|s| s.unknown.keys())).collect();
        let warnings =
            ignored.iter().map(|key| format!("`{key}` is not part of a plan, and was ignored.")).collect();
        let named =
            notes.get("meta").and_then(|meta| meta["title"].as_str()).filter(|t| !t.trim().is_empty());
        let title = named.map_or_else(|| format!("Plan: {}", steps[0].summary.trim()), str::to_owned);
        Ok(Self { title, steps, notes, warnings })
    }

    pub(crate) fn open_questions(&self) -> Vec<String> {
        let questions = self.notes.get("open_questions").and_then(Value::as_array).into_iter().flatten();
        questions.map(text::of_json).filter(|question| !question.trim().is_empty()).collect()
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub fn profiles(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| step.profile.as_deref())
    }
}

fn check(steps: &[PlanStep]) -> Result<()> {
    if steps.is_empty() {
        return Err(invalid("`steps` is empty. Add at least one step."));
    }
    if steps.len() > MOST_STEPS {
        return Err(too_large());
    }
    let mut ids = BTreeSet::new();
    for (index, step) in steps.iter().enumerate() {
        if step.id.trim().is_empty() || step.summary.trim().is_empty() {
            return Err(invalid(format!("step {} has an empty `id` or `summary`. Fill in both.", index + 1)));
        }
        if !ids.insert(&step.id) {
            return Err(invalid(format!("two steps have the id `{}`. Give each its own.", step.id)));
        }
        PathSet::new(&step.paths).map_err(|error| invalid(format!("in step `{}`, {error}", step.id)))?;
    }
    for step in steps {
        let missing: Vec<_> = step.depends_on.iter().filter(|id| !ids.contains(id)).collect();
        if !missing.is_empty() {
            let (id, missing) = (&step.id, text::list(missing));
            return Err(invalid(format!(
                "`{id}` depends on {missing}, which no step has as its id. Correct it."
            )));
        }
    }
    let edges = steps.iter().flat_map(|step| step.depends_on.iter().map(move |from| (from, &step.id)));
    match Graph::new(edges).cycle() {
        Some(cycle) => Err(invalid(format!(
            "it has a cycle, {}. Remove one of those dependencies.",
            describe_cycle(&cycle)
        ))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: &str = r#"{"meta": {"title": "CSV"}, "risks": ["slow"],
        "steps": [{"id": "A", "summary": "Write", "depends_on": null, "needs": []},
                  {"id": "B", "summary": "Wire", "depends_on": ["A"], "risk": "R2"}]}"#;

    #[test]
    fn keeps_notes_and_warns_of_keys_that_it_ignores() {
        let plan = Plan::parse(PLAN).unwrap();
        assert_eq!(plan.title, "CSV");
        assert_eq!(plan.notes["risks"][0], "slow");
        assert_eq!(plan.warnings, ["`needs` is not part of a plan, and was ignored."]);
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        assert_eq!(Plan::parse(&format!("\u{feff}{}", PLAN.replace('\n', "\r\n\t"))), Plan::parse(PLAN));
    }

    #[test]
    fn each_fault_is_named() {
        let step = |id: &str, after: &str| format!(r#"{{"id":"{id}","summary":"s","depends_on":[{after}]}}"#);
        for (steps, cause) in [
            (vec![], "`steps` is empty"),
            (vec![step("A", ""), step("A", "")], "two steps have the id `A`"),
            (vec![step("A", r#""Z""#)], "`A` depends on Z"),
            (vec![step("A", r#""A""#)], "a cycle, A → A."),
            (vec![step("A", ""), step("B", r#""A","C""#), step("C", r#""B""#)], "a cycle, B → C → B."),
            (vec![r#"{"id":"A"}"#.to_owned()], "missing field `summary` at line 1"),
        ] {
            let error = Plan::parse(&format!(r#"{{"steps":[{}]}}"#, steps.join(","))).unwrap_err();
            assert!(error.detail.contains(cause), "{error}");
        }
    }
}
