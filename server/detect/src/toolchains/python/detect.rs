//! Recognises a Python project, and proposes its setup and gates.

use super::environment::Environment;
use super::{checks, requirements, test_command};
use crate::paths::parent;
use crate::project::Project;
use crate::proposal::Proposal;
use crate::suite::{self, Suite};

const MARKERS: [&str; 8] =
    ["pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "poetry.lock", "Pipfile", "pytest.ini", "tox.ini"];

pub(crate) fn detect(project: &Project) -> Option<Proposal> {
    let has_marker = project.has_any(&MARKERS) || !requirements::files(project).is_empty();
    let has_plain_tests =
        test_command::test_files(project).any(|path| ["", "test", "tests"].contains(&parent(path)));
    if !has_marker && !has_plain_tests {
        return None;
    }
    let manifest = project.toml("pyproject.toml").unwrap_or_default();
    let found = suite::choose(project, |step| test_command::is_test(project, step));
    // The root of a workspace that only lists members leaves everything to them.
    let has_own_tests = found.is_some()
        || test_command::test_files(project).next().is_some()
        || manifest["tool"].get("pytest").is_some();
    if manifest["tool"]["uv"].get("workspace").is_some()
        && manifest.get("project").is_none()
        && !has_own_tests
    {
        return None;
    }

    let mut environment = Environment::new(project, &manifest);
    let mut proposal = Proposal::new(environment.manager.into());
    found.into_iter().flat_map(|found| found.before).for_each(|step| environment.add_installs_of(step));
    let declared = found.and_then(|found| test_command::declared(project, found));
    let tests = declared.or_else(|| Some(vec![test_command::guessed(project, &manifest, &environment)?]));
    let tests = tests.filter(|_| test_command::may_have_tests(project));
    if tests.iter().flatten().any(|test| test.starts_with("-m pytest")) {
        environment.require("pytest");
    }
    checks::add(project, &manifest, &mut environment, &mut proposal);
    proposal.setup = environment.setup();

    if let Some(tests) = tests {
        let in_ci =
            found.filter(|found| found.job.is_ci).map(|found| test_command::preparation(project, found));
        let preparation = in_ci.unwrap_or_else(|| Vec::from_iter(test_command::static_files(project)));
        let python = environment.python();
        let commands =
            preparation.iter().chain(&tests).map(|arguments| format!("{python} {arguments}")).collect();
        let implied = test_command::django_database(project).into_iter().collect();
        Suite { found, commands, implied, ..Suite::default() }.add_to(project, &mut proposal);
    }
    Some(proposal)
}
