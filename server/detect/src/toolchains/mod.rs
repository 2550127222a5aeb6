//! One detector for each toolchain. Its `detect` takes a folder, and proposes setup and gates if it finds a project.
//!
//! A new one is also listed in `repository`, and its manifest in `wanted`.

pub(crate) mod cargo;
pub(crate) mod dotnet;
pub(crate) mod go;
pub(crate) mod jvm;
pub(crate) mod node;
pub(crate) mod php;
pub(crate) mod python;
pub(crate) mod ruby;
pub(crate) mod task_runners;
