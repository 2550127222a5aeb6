//! `sdlc demo`: a scratch project, its plan, and the script that plays its agent.

mod project;

pub(crate) use project::{PLAN, create};
