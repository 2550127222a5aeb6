//! The jobs of GitHub Actions workflows that check pushes and pull requests.

use serde_json::Value;

use super::ci::{is_about_releases, yaml};
use super::expression::{Context, matrix_row};
use crate::job::{Container, Job};
use crate::paths::{file_name, join, parent};
use crate::project::Project;
use crate::shell::{self, Step};
use crate::values::{entries, items, keys, scalar, strings, variables};

/// Actions that do what a command does.
const ACTIONS: [(&str, &str); 8] = [
    ("golangci/golangci-lint-action", "golangci-lint run"),
    ("astral-sh/ruff-action", "ruff check"),
    ("chartboost/ruff-action", "ruff check"),
    ("psf/black", "black --check ."),
    ("actions-rs/clippy-check", "cargo clippy"),
    ("actions-rust-lang/rustfmt", "cargo fmt --check"),
    ("browser-actions/setup-", "browsers install"),
    ("nanasess/setup-chromedriver", "browsers install"),
];

fn is_yaml(path: &str) -> bool {
    path.ends_with(".yml") || path.ends_with(".yaml")
}

pub(super) fn is_workflow(path: &str) -> bool {
    parent(path) == ".github/workflows" && is_yaml(path) && !is_about_releases(file_name(path))
}

pub(super) fn is_action(path: &str) -> bool {
    parent(parent(path)) == ".github/actions" && file_name(path).starts_with("action.") && is_yaml(path)
}

pub(super) fn jobs(root: &Project) -> Vec<Job> {
    let mut paths: Vec<&str> = root.files().filter(|path| is_workflow(path)).collect();
    // `test.yml` before `test-on-old-sqlite.yml`.
    paths.sort_by_key(|path| path.len());
    let mut jobs = Vec::new();
    for path in paths {
        let workflow = yaml(root, path);
        let on = &workflow["on"];
        let has_trigger =
            |name: &str| on == name || strings(on).chain(keys(on)).any(|trigger| trigger == name);
        let checks_pull_requests =
            ["pull_request", "merge_group", "workflow_call"].into_iter().any(has_trigger);
        let is_for_tags = on["push"].get("tags").is_some() && on["push"].get("branches").is_none();
        if !checks_pull_requests && (!has_trigger("push") || is_for_tags) {
            continue;
        }
        for (name, declared) in entries(&workflow["jobs"]).filter(|(name, _)| !is_about_releases(name)) {
            let job = Job {
                source: path.to_owned(),
                name: name.clone(),
                is_ci: true,
                checks_pull_requests,
                ..Job::default()
            };
            jobs.extend(read_job(root, &workflow, declared, job));
        }
    }
    jobs.sort_by_key(|job| job.is_on_macos);
    jobs
}

fn read_job(root: &Project, workflow: &Value, declared: &Value, mut job: Job) -> Option<Job> {
    let context = Context { matrix: matrix_row(&declared["strategy"]["matrix"]), ..Context::default() };
    let context = context.with_env(&workflow["env"]).with_env(&declared["env"]);
    let runner = context.fill(declared["runs-on"].as_str().unwrap_or_default()).to_lowercase();
    job.is_on_macos = runner.starts_with("macos");
    if runner.starts_with("windows")
        || declared["continue-on-error"] == true
        || !context.allows(&declared["if"])
    {
        return None;
    }
    for (name, service) in entries(&declared["services"]) {
        let image = context.fill(service["image"].as_str().or(service.as_str()).unwrap_or_default());
        let env = variables(&service["env"]).into_iter().map(|(name, value)| (name, context.fill(&value)));
        let ports = items(&service["ports"]).filter_map(scalar);
        job.containers.extend(Container::new(name, &image, env.collect(), ports));
    }
    let folder =
        [declared, workflow].iter().find_map(|it| it["defaults"]["run"]["working-directory"].as_str());
    for step in items(&declared["steps"]) {
        let action = step["uses"].as_str().and_then(|action| action.strip_prefix("./")).map(|folder| {
            let mut files =
                ["action.yml", "action.yaml"].into_iter().map(|name| yaml(root, &join(folder, name)));
            files.find(Value::is_object).unwrap_or_default()
        });
        match action {
            Some(action) if context.allows(&step["if"]) => {
                // Skip conditional steps: they depend on the action's inputs, which are not read.
                let steps = items(&action["runs"]["steps"]).filter(|inner| inner["if"].is_null());
                steps.for_each(|inner| add_step(&mut job, inner, &context, ""));
            }
            _ => add_step(&mut job, step, &context, folder.unwrap_or_default()),
        }
    }
    Some(job)
}

fn add_step(job: &mut Job, step: &Value, context: &Context, default_folder: &str) {
    if !context.allows(&step["if"]) || step["continue-on-error"] == true {
        return;
    }
    let context = context.with_env(&step["env"]);
    let (action, with) = (step["uses"].as_str().unwrap_or_default(), &step["with"]);
    let input = |name: &str| with[name].as_str().unwrap_or_default();
    job.is_nightly |= action.ends_with("@nightly") || context.fill(input("toolchain")).starts_with("nightly");
    let (script, folder) =
        match (step["run"].as_str(), ACTIONS.iter().find(|(name, _)| action.starts_with(name))) {
            (Some(script), _) => {
                (script.to_owned(), step["working-directory"].as_str().unwrap_or(default_folder))
            }
            (_, Some((_, command))) => ((*command).to_owned(), input("working-directory")),
            _ if action.starts_with("actions-rs/cargo") => {
                (format!("cargo {} {}", input("command"), input("args")), "")
            }
            _ => return,
        };

    // Leave matrix values in commands unresolved. They often select a part of the suite, so one row would miss
    // tests.
    let mut fixed = Context { matrix: None, ..context.clone() };
    let row: Vec<String> = context.matrix.iter().flat_map(leaves).collect();
    fixed.env.retain(|_, value| !row.contains(value) && !value.contains('$'));
    let start = Step { env: fixed.env.clone(), ..Step::at(&join("", &fixed.fill(folder))) };
    for mut step in shell::parse(&fixed.fill(&script), &start) {
        step.env = context.env.clone().into_iter().chain(step.env).collect();
        job.steps.push(step);
    }
}

fn leaves(value: &Value) -> Vec<String> {
    scalar(value).into_iter().chain(entries(value).flat_map(|(_, inner)| leaves(inner))).collect()
}
