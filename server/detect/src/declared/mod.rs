//! The commands that a project says it runs: in CI, and under make, just, tox, nox and pre-commit.
//!
//! Every source is flattened into jobs of simple steps. No job is copied whole: a detector picks out the
//! programs that it knows. If a workflow is too complex to read, the manifests alone decide.

mod ci;
mod compose;
mod expand;
mod expression;
mod github;
mod gitlab;
mod jobs;
mod just;
mod make;
mod nox;
mod pre_commit;
mod target;
mod tox;

pub(crate) use compose::dotenv;
pub(crate) use expand::steps_of;
pub(crate) use jobs::{is_ci_file, read, script_owner};
pub(crate) use just::{FILES as JUSTFILES, script as just_script};
pub(crate) use make::FILES as MAKEFILES;
