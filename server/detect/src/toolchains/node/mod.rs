//! JavaScript projects and workspaces under npm, pnpm, Yarn or Bun.

mod checks;
mod detect;
mod manager;
mod members;
mod preview;
mod programs;
mod scripts;
mod test_gates;
mod workspace;

pub(crate) use detect::detect;
pub(crate) use members::DEPENDENCY_TABLES;
pub(crate) use preview::preview;
