//! The commands that a project says it runs: in CI, and under make, just, tox, nox and pre-commit.
//!
//! Every source is flattened into jobs of simple steps. No job is copied whole: a detector picks out the
//! programs that it knows, so a workflow that is too clever to follow only leaves the manifests to decide.

mod compose;
mod expand;
mod expression;
mod github;
mod gitlab;
mod just;
mod make;
mod nox;
mod pre_commit;
mod tox;

use std::collections::BTreeSet;

use serde_json::Value;

pub(super) use compose::{Container, dotenv};
pub(super) use expand::steps_of;
pub(super) use just::{FILES as JUSTFILES, script as just_script};
pub(super) use make::FILES as MAKEFILES;

use super::project::{Project, file_name, parent};
use super::shell::{self, Env, Step};

/// The targets, recipes, environments and sessions that are taken for checks when CI does not name them.
const CHECK_NAMES: [&str; 20] = [
    "test",
    "tests",
    "check",
    "lint",
    "style",
    "typecheck",
    "type-check",
    "typing",
    "types",
    "type",
    "mypy",
    "flake8",
    "isort",
    "black",
    "ruff",
    "clippy",
    "vet",
    "fmt-check",
    "format-check",
    "check-format",
];
/// A job with one of these in its name is not the one that runs the ordinary tests.
const SIDE_JOBS: [&str; 16] = [
    "e2e",
    "integration",
    "downstream",
    "nightly",
    "bench",
    "fuzz",
    "cov",
    "doc",
    "smoke",
    "wasm",
    "miri",
    "msrv",
    "minim",
    "legacy",
    "property",
    "example",
];
const BROWSER_WORDS: [&str; 7] =
    ["e2e", "end2end", "playwright", "cypress", "selenium", "browser", "test:system"];

#[derive(Default)]
pub(super) struct Job {
    /// The file that declares it.
    pub source: String,
    pub name: String,
    pub is_ci: bool,
    /// It also runs for pull requests, which get no secrets when they come from a fork.
    pub checks_pull_requests: bool,
    /// It installs a nightly toolchain, whose options a stable one refuses.
    pub is_nightly: bool,
    pub is_on_macos: bool,
    pub containers: Vec<Container>,
    pub steps: Vec<Step>,
}

/// A step in its job.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub job: &'a Job,
    pub step: &'a Step,
    pub before: &'a [Step],
}

impl Job {
    pub fn found(&self) -> impl Iterator<Item = Found<'_>> {
        self.steps.iter().enumerate().map(|(at, step)| Found { job: self, step, before: &self.steps[..at] })
    }

    pub fn is_side_job(&self) -> bool {
        let name = format!("{} {}", file_name(&self.source), self.name).to_ascii_lowercase();
        name.split(|c: char| !c.is_ascii_alphanumeric())
            .any(|word| SIDE_JOBS.iter().any(|side| word.starts_with(side)))
    }
}

impl Found<'_> {
    /// What the step needs that a gate does not get.
    pub fn obstacle(&self) -> Option<&'static str> {
        // A browser that a job installs is for its browser tests, if it has any by that name.
        let is_for_another = self.job.steps.iter().any(|step| names_browser(step) && !installs_browser(step));
        if self.before.iter().any(installs_browser) && !is_for_another {
            Some("a browser")
        } else {
            (!self.job.checks_pull_requests && !self.secrets().is_empty()).then_some("secrets")
        }
    }

    /// The variables that CI fills from its secrets, apart from those for reports and caches.
    pub fn secrets(&self) -> Vec<&str> {
        let for_ci =
            ["GITHUB", "GH_", "COV", "SONAR", "TURBO", "NX_", "NPM", "NODE_AUTH", "GRADLE", "DEVELOCITY"];
        let secrets = self
            .step
            .env
            .iter()
            .filter(|(_, value)| value.contains("{{ secrets.") || value.contains("{{secrets."));
        secrets
            .map(|(name, _)| name.as_str())
            .filter(|name| !for_ci.iter().any(|part| name.contains(part)))
            .collect()
    }
}

fn installs_browser(step: &Step) -> bool {
    step.has_any(&["install", "install-deps"])
        && step.words.iter().any(|word| ["playwright", "cypress", "browsers"].contains(&file_name(word)))
        && !step.has_any(&["pip", "pip3"])
}

pub(super) fn names_browser(step: &Step) -> bool {
    let is_excluded =
        step.words.iter().any(|word| ["ignore", "exclude", "not ", "!"].iter().any(|no| word.contains(no)));
    let is_named = step
        .words
        .iter()
        .filter(|word| !word.contains(' '))
        .any(|word| BROWSER_WORDS.iter().any(|name| word.contains(name)));
    is_named && !is_excluded && !["echo", "pip", "rm", "mkdir"].contains(&step.program())
}

/// Whether [`read`] needs the text of this file, wherever projects are.
pub(super) fn is_ci_file(path: &str) -> bool {
    github::is_workflow(path) || github::is_action(path) || [gitlab::FILE, pre_commit::FILE].contains(&path)
}

/// The folder of the project that a script belongs to, if its name says that it may run checks.
pub(super) fn script_owner(path: &str) -> Option<&str> {
    let (name, folder) = (file_name(path), parent(path));
    let is_in_scripts = ["scripts", "script", "bin", "ci"].contains(&file_name(folder));
    let is_shell = name.ends_with(".sh") || (is_in_scripts && !name.contains('.'));
    let is_check = ["test", "lint", "check", "prestart", "migrat"].iter().any(|word| name.contains(word));
    (is_shell && is_check).then(|| if is_in_scripts { parent(folder) } else { folder })
}

/// Every job, in order of precedence. `folders` are those that may hold a project.
pub(super) fn read(root: &Project, folders: &BTreeSet<&str>) -> Vec<Job> {
    let mut jobs = github::jobs(root);
    jobs.extend(gitlab::jobs(root));
    for folder in [""].iter().chain(folders) {
        let start = Step::at(folder);
        for runner in ["make", "just", "tox -e", "nox -s"] {
            let names = (runner == "tox -e").then_some("py").into_iter().chain(CHECK_NAMES);
            let source = runner.split(' ').next().unwrap_or_default();
            jobs.extend(names.map(|name| Job {
                source: source.to_owned(),
                name: name.to_owned(),
                steps: shell::parse(&format!("{runner} {name}"), &start),
                ..Job::default()
            }));
        }
    }
    jobs.extend(pre_commit::job(root));
    let files = expand::Files::default();
    for job in &mut jobs {
        job.steps = expand::flatten(root, &files, std::mem::take(&mut job.steps));
        job.containers.extend(job.steps.iter().flat_map(|step| compose::started_by(root, step)));
    }
    jobs.retain(|job| !job.steps.is_empty());
    jobs
}

/// A YAML scalar as text.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn variables(map: &Value) -> Env {
    entries(map).filter_map(|(name, value)| Some((name.clone(), scalar(value)?))).collect()
}

/// A file that cannot be parsed is passed over, since the manifests still give a recipe.
fn yaml(root: &Project, path: &str) -> Value {
    root.text(path).and_then(|text| serde_saphyr::from_str(text).ok()).unwrap_or_default()
}

fn is_about_releases(name: &str) -> bool {
    let words = [
        "release",
        "deploy",
        "publish",
        "codeql",
        "scorecard",
        "stale",
        "label",
        "autofix",
        "pages",
        "issue",
    ];
    let name = name.to_ascii_lowercase();
    words.iter().any(|word| name.contains(word)) && !name.contains("test")
}
