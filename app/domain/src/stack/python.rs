//! Python projects under uv, Poetry or pip.

use serde_json::Value;

use super::project::{Project, Recipe, file_name, keys, parent, quote, strings};

/// The environment hides itself from git, so that it is never committed as an agent's work.
const CREATE_VENV: &str = "python3 -m venv .venv && echo '*' > .venv/.gitignore";
const VENV_PYTHON: &str = ".venv/bin/python";

/// Whether `path` lists what the code or its tests need, as opposed to docs or deployment.
pub(super) fn is_requirements(path: &str) -> bool {
    let Some(stem) = file_name(path).strip_suffix(".txt") else { return false };
    let known = ["requirements", "base", "dev", "development", "test", "tests", "testing"];
    (stem.contains("requirements") || file_name(parent(path)) == "requirements")
        && stem.split(['-', '_', '.']).all(|word| known.contains(&word))
}

/// Where a project asks for pytest.
enum Pytest<'a> {
    /// Among what a plain install brings.
    Installed,
    Extra(&'a str),
    Group(&'a str),
    /// Configured, but in no list of dependencies that gets installed.
    Undeclared,
}

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    let markers = ["pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "poetry.lock", "pytest.ini"];
    let has_marker = project.has_any(&markers) || !requirement_files(project).is_empty();
    let has_plain_tests = test_files(project).any(|path| ["", "test", "tests"].contains(&parent(path)));
    if !has_marker && !has_plain_tests {
        return None;
    }
    let manifest = project.toml("pyproject.toml").unwrap_or_default();
    let pytest = pytest(project, &manifest);
    let uses = |tool: &str| manifest["tool"].get(tool).is_some();

    let (mut recipe, python) = if project.has("uv.lock") || (uses("uv") && !project.has("poetry.lock")) {
        uv(project, &manifest, pytest.as_ref())
    } else if project.has("poetry.lock") || uses("poetry") {
        poetry(pytest.as_ref())
    } else {
        pip(project, &manifest, pytest.as_ref())
    };
    if pytest.is_some() {
        recipe.gate("test", format!("{python} -m pytest"));
    } else if project.has("manage.py") && project.files().any(is_django_test) {
        recipe.gate("test", format!("{python} manage.py test"));
    } else if let Some(arguments) = unittest_arguments(project) {
        recipe.gate("test", format!("{python} -m unittest discover{arguments}"));
    }
    Some(recipe)
}

/// Like [`poetry`] and [`pip`], gives the setup and the command that then runs Python.
fn uv(project: &Project, manifest: &Value, pytest: Option<&Pytest>) -> (Recipe, &'static str) {
    let mut sync = "uv sync".to_owned();
    if project.has("uv.lock") {
        sync += " --locked";
    }
    if manifest["tool"]["uv"].get("workspace").is_some() {
        sync += " --all-packages";
    }
    let mut python = "uv run --no-sync python";
    match pytest {
        Some(Pytest::Extra(name)) => sync += &format!(" --extra {}", quote(name)),
        Some(Pytest::Group(name)) => sync += &format!(" --group {}", quote(name)),
        Some(Pytest::Undeclared) => python = "uv run --no-sync --with pytest python",
        Some(Pytest::Installed) | None => {}
    }
    (Recipe { setup: vec![sync], ..Recipe::new("uv") }, python)
}

fn poetry(pytest: Option<&Pytest>) -> (Recipe, &'static str) {
    let mut setup = vec!["poetry install --no-interaction".to_owned()];
    match pytest {
        Some(Pytest::Extra(name)) => setup[0] += &format!(" --extras {}", quote(name)),
        Some(Pytest::Group(name)) => setup[0] += &format!(" --with {}", quote(name)),
        Some(Pytest::Undeclared) => setup.push("poetry run python -m pip install pytest".to_owned()),
        Some(Pytest::Installed) | None => {}
    }
    (Recipe { setup, ..Recipe::new("Poetry") }, "poetry run python")
}

fn pip(project: &Project, manifest: &Value, pytest: Option<&Pytest>) -> (Recipe, &'static str) {
    let files = requirement_files(project).into_iter().filter(|path| project.lines(path).next().is_some());
    let mut arguments: Vec<String> = files.map(|path| format!("-r {}", quote(path))).collect();
    let mut packages: Vec<&str> = Vec::new();
    let extra = match pytest {
        Some(Pytest::Extra(name)) => Some(*name),
        _ => None,
    };

    let dependencies = &manifest["project"]["dependencies"];
    let has_src_layout = project.files().any(|path| path.starts_with("src/") && path.ends_with(".py"));
    let is_package = project.has("setup.py")
        || manifest.get("build-system").is_some()
        || (manifest.get("project").is_some() && has_src_layout);
    let has_dependencies = strings(dependencies).next().is_some()
        || strings(&manifest["project"]["dynamic"]).any(|field| field == "dependencies")
        || ["setup.py", "setup.cfg"].iter().any(|path| project.mentions(path, "install_requires"));
    if is_package && (has_dependencies || has_src_layout || extra.is_some()) {
        arguments.push(format!("-e {}", quote(&extra.map_or(".".to_owned(), |name| format!(".[{name}]")))));
        if manifest["build-system"]["build-backend"].as_str().is_none_or(|name| name.contains("setuptools")) {
            project.expect_ignored("*.egg-info");
        }
    } else {
        packages.extend(strings(dependencies));
        packages.extend(
            extra.into_iter().flat_map(|name| strings(&manifest["project"]["optional-dependencies"][name])),
        );
    }
    match pytest {
        Some(Pytest::Group(name)) => packages.extend(strings(&manifest["dependency-groups"][name])),
        Some(Pytest::Undeclared) => packages.push("pytest"),
        _ => {}
    }
    arguments.extend(packages.into_iter().map(quote));

    if arguments.is_empty() {
        return (Recipe::new("pip"), if has_src_layout { "PYTHONPATH=src python3" } else { "python3" });
    }
    let install = format!("{VENV_PYTHON} -m pip install {}", arguments.join(" "));
    (Recipe { setup: vec![CREATE_VENV.to_owned(), install], ..Recipe::new("pip") }, VENV_PYTHON)
}

fn requirement_files<'a>(project: &Project<'a>) -> Vec<&'a str> {
    project
        .files()
        .filter(|path| ["", "requirements"].contains(&parent(path)) && is_requirements(path))
        .collect()
}

fn pytest<'a>(project: &Project, manifest: &'a Value) -> Option<Pytest<'a>> {
    // Dependencies are a list of requirements or, under Poetry, a map by name.
    let lists_it = |dependencies: &Value| strings(dependencies).chain(keys(dependencies)).any(brings_pytest);
    let find_in = |table: &'a Value| keys(table).filter(|name| lists_it(&table[name])).min();
    let (tool, poetry) = (&manifest["tool"], &manifest["tool"]["poetry"]);

    let always_installed = [
        &manifest["project"]["dependencies"],
        &tool["uv"]["dev-dependencies"],
        &poetry["dependencies"],
        &poetry["dev-dependencies"],
    ];
    let in_requirements =
        requirement_files(project).iter().any(|path| project.lines(path).any(brings_pytest));
    let has_own_installer =
        project.has_any(&["uv.lock", "poetry.lock"]) || !tool["uv"].is_null() || !poetry.is_null();
    if always_installed.into_iter().any(lists_it) || (in_requirements && !has_own_installer) {
        return Some(Pytest::Installed);
    }
    let poetry_group =
        keys(&poetry["group"]).filter(|name| lists_it(&poetry["group"][name]["dependencies"])).min();
    if let Some(name) = find_in(&manifest["dependency-groups"]).or(poetry_group) {
        return Some(Pytest::Group(name));
    }
    if let Some(name) = find_in(&manifest["project"]["optional-dependencies"]) {
        return Some(Pytest::Extra(name));
    }
    let is_configured = tool.get("pytest").is_some()
        || project.has_any(&["pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"])
        || ["setup.cfg", "tox.ini", "setup.py"].iter().any(|path| project.mentions(path, "pytest"));
    (is_configured || in_requirements).then_some(Pytest::Undeclared)
}

/// Whether a requirement names pytest or a plugin, which depends on it.
fn brings_pytest(requirement: &str) -> bool {
    let name = requirement.trim_start().split(|c: char| !c.is_ascii_alphanumeric()).next();
    name.is_some_and(|name| name.eq_ignore_ascii_case("pytest"))
}

fn test_files<'a>(project: &Project<'a>) -> impl Iterator<Item = &'a str> {
    project.files().filter(|path| {
        let stem = file_name(path).strip_suffix(".py").unwrap_or_default();
        stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests"
    })
}

fn is_django_test(path: &str) -> bool {
    file_name(path).starts_with("test") && path.ends_with(".py")
}

/// What discovery needs to find the test files, if there are any.
fn unittest_arguments(project: &Project) -> Option<String> {
    let nearest = test_files(project).min_by_key(|path| path.matches('/').count())?;
    // Discovery descends only into packages, so it starts at the deepest folder that is not one.
    let mut start = parent(nearest);
    while !start.is_empty() && project.has(&format!("{start}/__init__.py")) {
        start = parent(start);
    }
    let mut arguments = String::new();
    if !start.is_empty() {
        arguments += &format!(" -s {}", quote(start));
    }
    if !file_name(nearest).starts_with("test") {
        arguments += " -p '*_test.py'";
    }
    Some(arguments)
}
