//! The places where a Python project lists packages.

use serde_json::Value;

use crate::paths::{file_name, parent};
use crate::project::Project;
use crate::values::{keys, strings};

/// How deep dependency groups may include each other.
const MAX_INCLUDES: usize = 4;

/// A list of packages, by how it gets installed.
#[derive(Clone, PartialEq)]
pub(super) enum List {
    /// What a plain install brings.
    Main,
    File(String),
    Group(String),
    Extra(String),
}

/// Whether `path` lists what the code or its tests need, as opposed to docs or deployment.
pub(crate) fn is_requirements(path: &str) -> bool {
    let Some(stem) = file_name(path).strip_suffix(".txt") else { return false };
    let known = ["requirements", "base", "dev", "development", "test", "tests", "testing"];
    (stem.contains("requirements") || file_name(parent(path)) == "requirements")
        && stem.split(['-', '_', '.']).all(|word| known.contains(&word))
}

pub(super) fn files<'a>(project: &Project<'a>) -> Vec<&'a str> {
    project
        .files()
        .filter(|path| ["", "requirements"].contains(&parent(path)) && is_requirements(path))
        .collect()
}

/// Every list, with its requirements.
pub(super) fn lists<'a>(project: &Project<'a>, manifest: &'a Value) -> Vec<(List, Vec<&'a str>)> {
    // Dependencies are a list of requirements or, under Poetry, a map by name.
    let entries =
        |dependencies: &'a Value| strings(dependencies).chain(keys(dependencies)).collect::<Vec<_>>();
    let (tool, poetry) = (&manifest["tool"], &manifest["tool"]["poetry"]);
    let main = [
        &manifest["project"]["dependencies"],
        &tool["uv"]["dev-dependencies"],
        &poetry["dependencies"],
        &poetry["dev-dependencies"],
    ];
    let mut lists = vec![(List::Main, main.map(entries).concat())];
    lists.push((List::Main, project.lines("Pipfile").collect()));
    lists.extend(
        files(project).into_iter().map(|path| (List::File(path.to_owned()), project.lines(path).collect())),
    );

    let group = |name: &str, requirements| (List::Group(name.to_owned()), requirements);
    let groups = &manifest["dependency-groups"];
    lists.extend(keys(groups).map(|name| group(name, members(groups, name, MAX_INCLUDES))));
    lists.extend(
        keys(&poetry["group"]).map(|name| group(name, entries(&poetry["group"][name]["dependencies"]))),
    );
    let pdm = &tool["pdm"]["dev-dependencies"];
    lists.extend(keys(pdm).map(|name| group(name, entries(&pdm[name]))));
    let extras = &manifest["project"]["optional-dependencies"];
    lists.extend(keys(extras).map(|name| (List::Extra(name.to_owned()), entries(&extras[name]))));
    lists
}

fn members<'a>(groups: &'a Value, name: &str, depth: usize) -> Vec<&'a str> {
    let entries = groups[name].as_array().into_iter().flatten();
    let expand = |entry: &'a Value| match entry["include-group"].as_str() {
        Some(included) if depth > 0 => members(groups, included, depth - 1),
        _ => entry.as_str().into_iter().collect(),
    };
    entries.flat_map(expand).collect()
}

/// The package that a requirement names, in its normal spelling.
pub(super) fn name(requirement: &str) -> String {
    let name =
        requirement.trim_start().split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next();
    name.unwrap_or_default().to_ascii_lowercase().replace(['_', '.'], "-")
}

/// Whether a requirement names the package, or a plugin of pytest, which depends on it.
pub(super) fn brings(requirement: &str, package: &str) -> bool {
    let name = name(requirement);
    name == package || (package == "pytest" && name.starts_with("pytest-"))
}
