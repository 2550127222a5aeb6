//! Python projects under uv, Poetry, PDM, Pipenv or pip.

mod checks;
mod environment;
mod follow;
mod requirements;
mod setup;
mod testing;

pub(super) use requirements::is_requirements;
pub(super) use testing::may_have_tests;

use super::project::{Project, parent};
use super::recipe::Recipe;
use super::suite::{self, Suite};
use environment::Environment;

const MARKERS: [&str; 8] =
    ["pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "poetry.lock", "Pipfile", "pytest.ini", "tox.ini"];

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    let has_marker = project.has_any(&MARKERS) || !requirements::files(project).is_empty();
    let has_plain_tests =
        testing::test_files(project).any(|path| ["", "test", "tests"].contains(&parent(path)));
    if !has_marker && !has_plain_tests {
        return None;
    }
    let manifest = project.toml("pyproject.toml").unwrap_or_default();
    let found = suite::choose(project, |step| testing::is_test(project, step));
    // The root of a workspace that only lists members leaves everything to them.
    let has_own_tests = found.is_some()
        || testing::test_files(project).next().is_some()
        || manifest["tool"].get("pytest").is_some();
    if manifest["tool"]["uv"].get("workspace").is_some()
        && manifest.get("project").is_none()
        && !has_own_tests
    {
        return None;
    }

    let mut environment = Environment::new(project, &manifest);
    let mut recipe = Recipe::new(environment.stack());
    found.into_iter().flat_map(|found| found.before).for_each(|step| environment.follow(step));
    let declared = found.and_then(|found| testing::declared(project, found));
    let tests = declared.or_else(|| Some(vec![testing::guessed(project, &manifest, &environment)?]));
    let tests = tests.filter(|_| testing::may_have_tests(project));
    if tests.iter().flatten().any(|test| test.starts_with("-m pytest")) {
        environment.require("pytest");
    }
    checks::add(project, &manifest, &mut environment, &mut recipe);
    recipe.setup = environment.setup();

    if let Some(tests) = tests {
        let in_ci = found.filter(|found| found.job.is_ci).map(|found| testing::preparation(project, found));
        let preparation = in_ci.unwrap_or_else(|| Vec::from_iter(testing::static_files(project)));
        let python = environment.python();
        let commands =
            preparation.iter().chain(&tests).map(|arguments| format!("{python} {arguments}")).collect();
        let implied = testing::django_database(project).into_iter().collect();
        Suite { found, commands, implied, ..Suite::default() }.add_to(project, &mut recipe);
    }
    Some(recipe)
}
