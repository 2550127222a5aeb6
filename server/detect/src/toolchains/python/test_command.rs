//! The command that runs a Python project's tests.

use serde_json::Value;

use super::environment::Environment;
use crate::job::{JobStep, names_browser};
use crate::paths::{file_name, join, parent};
use crate::project::Project;
use crate::services::{self, NeededServer};
use crate::shell::{self, Step, quote};
use crate::suite;

/// Options for reports and parallel runs. They need plugins, and do not change whether the tests pass.
const REPORT_FLAGS: [&str; 7] =
    ["-v", "-vv", "-vvv", "--verbose", "--cov-append", "--cov-branch", "--no-cov-on-fail"];
const REPORT_OPTIONS: [&str; 12] = [
    "--cov*",
    "--junit*",
    "--durations",
    "--color",
    "-n*",
    "--numprocesses",
    "--dist",
    "--basetemp",
    "--verbosity",
    "--splits",
    "--group",
    "--parallel",
];

pub(super) fn is_test(project: &Project, step: &Step) -> bool {
    let is_script = step.program().ends_with(".py")
        && step.program().contains("test")
        && step.program().starts_with("run");
    let is_django = ["manage.py test", "manage test", "django-admin test", "django test"]
        .iter()
        .any(|start| step.runs(start));
    ["pytest", "py.test", "unittest"].contains(&step.program())
        || is_django
        || (is_script && project.has(&join("", &step.words[0])))
}

/// The arguments of `python` for each of the job's test commands. `None` if they cannot be copied.
pub(super) fn declared(project: &Project, found: JobStep) -> Option<Vec<String>> {
    let copy = |step: &Step| {
        let arguments = shell::without(&step.arguments(), &REPORT_FLAGS, &REPORT_OPTIONS);
        let program = match step.program() {
            "py.test" => "pytest",
            "django-admin" => "django",
            _ => step.words[0]
                .strip_prefix("./")
                .filter(|path| path.ends_with(".py"))
                .unwrap_or(&step.words[0]),
        };
        let start =
            if program.ends_with(".py") { program.to_owned() } else { format!("-m {}", file_name(program)) };
        let is_known = !arguments.iter().any(|word| shell::is_computed(word));
        is_known.then(|| shell::command(&start, &arguments))
    };
    if found.job.is_side_job() {
        return None;
    }
    // Later steps count if they name other test files, and not if they repeat the suite with other options.
    let paths = |step: &Step| {
        step.arguments()
            .into_iter()
            .filter(|word| project.has(word) || project.has_folder(word.trim_end_matches('/')))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let mut covered = paths(found.step);
    let mut commands = vec![copy(found.step)?];
    for later in found.job.steps_in_context().skip(found.before.len() + 1).filter(|later| later.step.is_plain)
    {
        let is_alike = later.step.program() == found.step.program() && later.step.folder == found.step.folder;
        let is_more = !covered.is_empty()
            && paths(later.step).iter().any(|path| !covered.iter().any(|done| path.starts_with(done)));
        if is_alike && is_more && later.unmet_need().is_none() && !names_browser(later.step) {
            covered.extend(paths(later.step));
            commands.extend(copy(later.step));
        }
    }
    Some(commands)
}

/// The arguments of `python` when the project declares no test command.
pub(super) fn guessed(project: &Project, manifest: &Value, environment: &Environment) -> Option<String> {
    let is_django = project.has("manage.py") && project.files().any(is_django_test);
    if is_pytest_configured(project, manifest)
        || (environment.offers("pytest") && !is_django)
        || environment.offers("pytest-django")
    {
        // A submodule's tests need its own dependencies.
        let ignored: Vec<String> =
            project.submodules().iter().map(|folder| format!("--ignore={}", quote(folder))).collect();
        Some(shell::command("-m pytest", &ignored))
    } else if is_django {
        Some("manage.py test".to_owned())
    } else {
        unittest_arguments(project).map(|arguments| format!("-m unittest discover{arguments}"))
    }
}

/// pytest fails when it finds nothing to run, and a template often comes with its settings and no test.
pub(crate) fn may_have_tests(project: &Project) -> bool {
    let has_doctests =
        ["pyproject.toml", "setup.cfg", "tox.ini"].iter().any(|path| project.mentions(path, "--doctest"));
    has_doctests
        || project
            .files()
            .any(|path| path.ends_with(".py") && path.contains("test") && file_name(path) != "conftest.py")
}

fn is_pytest_configured(project: &Project, manifest: &Value) -> bool {
    manifest["tool"].get("pytest").is_some()
        || project.has_any(&["pytest.ini", ".pytest.ini", "pytest.toml"])
        || project.files().any(|path| file_name(path) == "conftest.py" && !is_nested(project, path))
        || ["setup.cfg", "tox.ini", "setup.py", "noxfile.py"]
            .iter()
            .any(|path| project.mentions(path, "pytest"))
}

/// The job's steps that make and fill a database's tables, or gather Django's static files.
pub(super) fn preparation(project: &Project, found: JobStep) -> Vec<String> {
    let steps = found.before.iter().filter(|step| step.is_plain && step.folder == found.step.folder);
    let commands = steps.filter_map(|step| {
        let is_own_script = step.program().ends_with(".py") && project.has(&join("", &step.words[0]));
        let is_needed = match step.program() {
            "alembic" | "flask" => return suite::is_migration(step).then(|| format!("-m {}", step.text())),
            "manage.py" => step.has_any(&["migrate", "collectstatic"]) && !step.has("--check"),
            "setup.py" => false,
            _ => is_own_script && !found.job.containers.is_empty(),
        };
        is_needed.then(|| step.text())
    });
    commands.collect()
}

/// With a manifest of static files, Django renders no page until they are gathered.
pub(super) fn static_files(project: &Project) -> Option<String> {
    let uses_manifest =
        |path: &str| services::is_settings(path) && project.mentions(path, "ManifestStaticFilesStorage");
    (project.has("manage.py") && project.read_files().any(uses_manifest))
        .then(|| "manage.py collectstatic --noinput".to_owned())
}

/// The database server that Django's settings name, unless they also mention SQLite.
pub(super) fn django_database(project: &Project) -> Option<NeededServer> {
    let mentions = |word: &str| {
        project.read_files().any(|path| services::is_settings(path) && project.mentions(path, word))
    };
    let server = ["postgresql", "postgis", "mysql"]
        .into_iter()
        .find(|name| mentions(&format!("db.backends.{name}")))?;
    (!mentions("sqlite")).then(|| NeededServer::named(server))
}

/// Whether a file belongs to a project in a subfolder.
fn is_nested(project: &Project, path: &str) -> bool {
    path.match_indices('/').any(|(at, _)| project.has(&format!("{}/pyproject.toml", &path[..at])))
}

pub(super) fn test_files<'a>(project: &Project<'a>) -> impl Iterator<Item = &'a str> {
    project.files().filter(|path| {
        let stem = file_name(path).strip_suffix(".py").unwrap_or_default();
        (stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests") && !is_nested(project, path)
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
