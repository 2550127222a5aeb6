//! Python projects under uv, Poetry, PDM, Pipenv or pip.

mod checks;
mod ci_installs;
mod detect;
mod environment;
mod requirements;
mod setup;
mod test_command;

pub(crate) use detect::detect;
pub(crate) use requirements::is_requirements;
pub(crate) use test_command::may_have_tests;
