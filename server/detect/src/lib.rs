//! Proposes the setup, gates, formatters and services of a repository, from what it says that it runs and
//! from the marker files of its toolchains.
//!
//! The caller lists a commit's paths, reads the files that [`wanted()`] names, and passes both to [`detect`].
//! Commands are meant for a fresh worktree, with `CI=true` and no standard input.
//!
//! [`manifests`] and [`infer()`] pair up in the same way to name its languages and frameworks.
//!
//! | To change | Look in |
//! |---|---|
//! | What is proposed for one toolchain | `toolchains` |
//! | Which files are read, and which folders count as projects | `wanted`, `repository` |
//! | How CI files, Makefiles and the like are read | `declared`, `shell` |
//! | A test gate's variables and databases | `suite`, `services` |
//! | A gate's name and `paths` | `combine`, `gate_paths` |
//! | The preview's command | `preview` |
//! | The languages and frameworks | `infer` |

mod combine;
mod declared;
mod detected;
mod gate_paths;
mod globs;
mod infer;
mod job;
mod paths;
mod preview;
mod project;
mod proposal;
mod repository;
mod services;
mod shell;
mod suite;
#[cfg(test)]
mod tests;
mod toolchains;
mod tree;
mod values;
mod wanted;
mod xml;

pub use detected::{Detected, DetectedGate};
pub use infer::{infer, manifests};
pub use preview::preview_command;
pub use repository::detect;
pub use tree::Tree;
pub use wanted::wanted;
