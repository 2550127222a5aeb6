//! Our own plan format. Its faults are errors and are not repaired, since its author can correct them.

use std::collections::{BTreeSet, HashMap};

use api::config::or_default;
use api::{PlanFile, Result, Risk, text};
use domain::paths::PathSet;
use domain::plan::{Plan, PlanStep, Warnings};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{explain_json, invalid};
use crate::limits::{MAX_BYTES, MAX_STEPS};
use crate::structure;

const FORMAT: &str = "steps";
const NOTES: [&str; 7] = ["meta", "inputs", "outputs", "files", "risks", "assumptions", "open_questions"];

/// How many faults one error lists. An Architect gets only one attempt to correct its plan.
const MAX_FAULTS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Author {
    /// The keys that an export adds are ignored, so that an agent cannot mark a step as finished.
    Architect,
    Person,
}

#[derive(Deserialize)]
#[serde(expecting = "a plan: an object with `steps`")]
struct File {
    steps: Vec<Step>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "a step: an object with `id` and `summary`")]
struct Step {
    id: String,
    summary: String,
    #[serde(default, deserialize_with = "or_default")]
    acceptance: Vec<String>,
    #[serde(default, deserialize_with = "or_default", alias = "dependsOn")]
    depends_on: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    paths: Vec<String>,
    risk: Option<Risk>,
    profile: Option<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

type Positions = HashMap<String, usize>;

/// Our own format as an Architect writes it, which cannot nest steps or call one finished.
pub fn parse_architect_plan(text: &str) -> Result<Plan> {
    if text.len() > MAX_BYTES {
        return Err(PlanFile::too_large());
    }
    read(text.trim_start_matches('\u{feff}'), Author::Architect)
}

pub(crate) fn read(text: &str, author: Author) -> Result<Plan> {
    let File { steps: written, rest } = serde_json::from_str(text).map_err(|error| {
        invalid(format!(
            "{}. It must be JSON with `steps`, each with `id` and `summary`.",
            explain_json(&error, text)
        ))
    })?;
    let mut faults = Vec::new();
    let positions = positions(&written, &mut faults)?;
    let (notes, unknown): (Map<_, _>, Map<_, _>) =
        rest.into_iter().partition(|(key, _)| NOTES.contains(&key.as_str()));
    let mut ignored: BTreeSet<_> = unknown.into_iter().map(|(key, _)| key).collect();
    let resolved =
        written.into_iter().map(|step| step.resolve(&positions, author, &mut ignored, &mut faults));
    let mut steps = resolved.collect::<Result<Vec<_>>>()?;

    structure::remove_faulty_links(&mut steps, |fault| {
        faults.push(format!("it has {}. {}", fault.cause, fault.remedy))
    });
    if !faults.is_empty() {
        let unlisted = faults.drain(MAX_FAULTS.min(faults.len())..).count();
        faults.extend((unlisted > 0).then(|| format!("it has {}.", text::count(unlisted, "more fault"))));
        return Err(invalid(faults.join(" Also, ")));
    }
    let mut warnings = Warnings::default();
    for key in ignored {
        warnings.add(format_args!("`{key}` is not part of a plan, and was ignored."));
    }
    structure::finish_containers(&mut steps, |_, warning| warnings.add(warning));

    let meta = notes.get("meta").unwrap_or(&Value::Null);
    let named = meta["title"].as_str().filter(|title| !title.trim().is_empty());
    let title = named.map_or_else(|| format!("Plan: {}", text::title(&steps[0].objective)), str::to_owned);
    let overview = meta["overview"].as_str().unwrap_or_default();
    let objective = format!("{title}\n\n{overview}").trim().to_owned();
    let acceptance = meta["acceptance"].as_array().into_iter().flatten().map(text::of_json).collect();
    Ok(Plan {
        format: FORMAT,
        objective,
        acceptance,
        steps,
        notes,
        warnings: warnings.finish(),
        has_stock_steps: false,
    })
}

fn positions(steps: &[Step], faults: &mut Vec<String>) -> Result<Positions> {
    if steps.is_empty() {
        return Err(invalid("`steps` is empty. Add at least one step."));
    }
    if steps.len() > MAX_STEPS {
        return Err(PlanFile::too_large());
    }
    let mut positions = Positions::new();
    for (index, step) in steps.iter().enumerate() {
        if step.id.trim().is_empty() || step.summary.trim().is_empty() {
            faults.push(format!("step {} has an empty `id` or `summary`. Fill in both.", index + 1));
        }
        if positions.insert(step.id.clone(), index).is_some() {
            faults.push(format!("two steps have the id `{}`. Give each its own.", step.id));
        }
    }
    Ok(positions)
}

impl Step {
    fn resolve(
        mut self,
        positions: &Positions,
        author: Author,
        ignored: &mut BTreeSet<String>,
        faults: &mut Vec<String>,
    ) -> Result<PlanStep> {
        faults.extend(PathSet::new(&self.paths).err().map(|error| format!("in step `{}`, {error}", self.id)));
        let parent: Option<String> = self.take("parent", author)?;
        let labelled: BTreeSet<String> = self.take("inferred", author)?;
        let (is_finished, paths_are_guessed) =
            (self.take("done", author)?, self.take("paths_are_guessed", author)?);

        let mut find = |relation: &str, ids: &[String]| {
            let missing: Vec<_> = ids.iter().filter(|id| !positions.contains_key(*id)).collect();
            if !missing.is_empty() {
                let (id, missing) = (&self.id, text::list(missing));
                faults.push(format!("`{id}` {relation} {missing}, which no step has as its id. Correct it."));
            }
            ids.iter().filter_map(|id| positions.get(id).copied()).collect::<BTreeSet<_>>()
        };
        let (inferred, stated): (Vec<_>, Vec<_>) =
            self.depends_on.into_iter().partition(|id| labelled.contains(id));
        ignored.extend(self.rest.into_iter().map(|(key, _)| key));
        Ok(PlanStep {
            depends_on: Vec::from_iter(find("depends on", &stated)),
            inferred: Vec::from_iter(find("depends on", &inferred)),
            parent: find("has the parent", parent.as_slice()).pop_first(),
            id: self.id,
            objective: self.summary,
            acceptance: self.acceptance,
            is_finished,
            paths: self.paths,
            paths_are_guessed,
            risk: self.risk,
            profile: self.profile,
        })
    }

    /// One of the keys that an export adds.
    fn take<T: DeserializeOwned + Default>(&mut self, key: &str, author: Author) -> Result<T> {
        let value = if author == Author::Person { self.rest.remove(key) } else { None };
        or_default(value.unwrap_or_default()).map_err(|error| {
            invalid(format!("in step `{}`, for `{key}`, {}. Correct it.", self.id, explain_json(&error, "")))
        })
    }
}
