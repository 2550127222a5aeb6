//! Reads package names from the many manifests of Python.

use serde_json::Value;

use super::syntax::{self, Parsed, WORKAROUND};
use crate::paths::file_name;
use crate::project::Project;
use crate::toolchains::python::is_requirements;
use crate::values::{keys, strings, values};

pub(super) fn is_manifest(path: &str) -> bool {
    // Production requirements are not needed for gates, but they name frameworks, so they count here.
    let as_base = |word| path.ends_with(".txt") && is_requirements(&path.replace(word, "base"));
    ["pyproject.toml", "Pipfile", "setup.py", "setup.cfg"].contains(&file_name(path))
        || is_requirements(path)
        || ["prod", "production", "common"].into_iter().any(as_base)
}

/// `pyproject.toml` or `Pipfile`, in which a table is a list of requirements or a map by name.
pub(super) fn in_toml(manifest: &Value) -> Vec<String> {
    let poetry = &manifest["tool"]["poetry"];
    let plain = [
        &manifest["project"]["dependencies"],
        &manifest["tool"]["uv"]["dev-dependencies"],
        &manifest["packages"],
        &manifest["dev-packages"],
        &poetry["dependencies"],
        &poetry["dev-dependencies"],
    ];
    let tables = plain
        .into_iter()
        .chain(values(&manifest["project"]["optional-dependencies"]))
        .chain(values(&manifest["dependency-groups"]))
        .chain(values(&poetry["group"]).map(|group| &group["dependencies"]));
    tables.flat_map(|table| strings(table).chain(keys(table))).map(package_name).collect()
}

pub(super) fn in_requirements(project: &Project, file: &str) -> Parsed<Vec<String>> {
    // PowerShell writes the output of `pip freeze` as UTF-16.
    if project.mentions(file, "\0") {
        return Err("it is not UTF-8");
    }
    if project.lines(file).any(|line| line.starts_with(['<', '>', '=', '{', '['])) {
        return Err("a line is not a requirement");
    }
    let included = project.lines(file).filter_map(|line| line.strip_prefix("-r")).map(str::trim);
    for other in included.filter(|other| !other.starts_with("..")) {
        if project.text(other.trim_start_matches("./")).is_none() {
            project.warn(file, &format!("includes {other}, which was not read. Check the frameworks."));
        }
    }
    Ok(project.lines(file).map(package_name).collect())
}

/// The script is never run, so only a list that is written out can be read.
pub(super) fn in_setup_script(project: &Project, text: &str) -> Parsed<Vec<String>> {
    let mut names = Vec::new();
    let mut in_list = false;
    for literal in syntax::literals(text, "#")? {
        let code: String = literal.code.split_whitespace().collect();
        in_list = code.ends_with("install_requires=[") || (in_list && code == ",");
        if in_list {
            names.push(package_name(literal.text));
        }
    }
    let is_computed = |line: &str| line.contains("install_requires") && !line.contains('[');
    if project.lines("setup.py").any(is_computed) && !project.has("requirements.txt") {
        project.warn("setup.py", &format!("computes its requirements, so {WORKAROUND}."));
    }
    Ok(names)
}

pub(super) fn in_setup_config(text: &str) -> Vec<String> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with(['#', ';']));
    let first = lines.find_map(|line| line.strip_prefix("install_requires")?.trim_start().strip_prefix('='));
    let continued = lines.take_while(|line| line.starts_with([' ', '\t']));
    first.into_iter().chain(continued).map(package_name).collect()
}

/// The name that begins a requirement such as `Django[argon2]>=5`.
fn package_name(requirement: &str) -> String {
    requirement.trim_start().chars().take_while(|&c| c.is_ascii_alphanumeric() || "-_.".contains(c)).collect()
}
