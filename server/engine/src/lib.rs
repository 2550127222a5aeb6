//! Carries out what `domain` decides: stores it, runs agents and gates, and moves git refs.
//!
//! Each module imports only from those below it in this list.
//!
//! | Module | Holds |
//! |---|---|
//! | `engine` | the wiring |
//! | `service` | what a person or a script asks for, with every permission check |
//! | `forge_sync` | the loop that keeps issues, labels and pull requests up to date |
//! | `pipeline` | the scheduler, and its jobs from a task's first run to its merge |
//! | `bootstrap`, `detection`, `sync`, `person_commits`, `directories`, `forge_repository` | setting a workspace up, and keeping up with the user's commits |
//! | `versions`, `history` | comparing two versions of a change, and the commits that the user gets |
//! | `workspace` | one repository's rows, config, branches, executor and gates |
//! | `shared`, `run_tools`, `sign_in` | what all workspaces use |
//! | `store` | SQL |

mod bootstrap;
mod detection;
mod directories;
mod engine;
mod forge_repository;
mod forge_sync;
mod history;
mod person_commits;
mod pipeline;
mod preview_proxy;
mod run_tools;
mod service;
mod shared;
mod sign_in;
mod store;
mod sync;
mod versions;
mod workspace;

pub use engine::{Engine, EngineParts};
pub use preview_proxy::PreviewProxy;
pub use run_tools::RunTools;
pub use shared::Mode;
pub use sign_in::{COOKIE_PREFIX, SignIn};
