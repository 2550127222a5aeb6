//! Collects the jobs of every source, and names the files that they are read from.

use std::collections::BTreeSet;

use super::{compose, expand, github, gitlab, pre_commit};
use crate::job::Job;
use crate::paths::{file_name, parent};
use crate::project::Project;
use crate::shell::{self, Step};

/// The targets, recipes, environments and sessions that count as checks even if CI does not run them.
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
/// Whether [`read`] needs the text of this file, wherever projects are.
pub(crate) fn is_ci_file(path: &str) -> bool {
    github::is_workflow(path) || github::is_action(path) || [gitlab::FILE, pre_commit::FILE].contains(&path)
}

/// The folder of the project that a script belongs to, if its name says that it may run checks.
pub(crate) fn script_owner(path: &str) -> Option<&str> {
    let (name, folder) = (file_name(path), parent(path));
    let is_in_scripts = ["scripts", "script", "bin", "ci"].contains(&file_name(folder));
    let is_shell = name.ends_with(".sh") || (is_in_scripts && !name.contains('.'));
    let is_check = ["test", "lint", "check", "prestart", "migrat"].iter().any(|word| name.contains(word));
    (is_shell && is_check).then(|| if is_in_scripts { parent(folder) } else { folder })
}

/// Every job, in order of precedence. `folders` are those that may hold a project.
pub(crate) fn read(root: &Project, folders: &BTreeSet<&str>) -> Vec<Job> {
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
