//! Rust projects.

use super::project::{Project, Recipe, keys};

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    if !project.has("Cargo.toml") {
        return None;
    }
    let mut recipe = Recipe::new("Cargo");
    let Some(manifest) = project.toml("Cargo.toml") else { return Some(recipe) };
    let is_workspace = manifest.get("workspace").is_some();
    let is_locked = project.has("Cargo.lock");
    let tables = ["dependencies", "dev-dependencies", "build-dependencies", "target"];
    let may_have_dependencies =
        is_workspace || tables.iter().any(|table| keys(&manifest[table]).next().is_some());

    // Without a lock file, fetching would write one into the agent's change.
    if is_locked && may_have_dependencies {
        recipe.setup.push("cargo fetch --locked".to_owned());
    }
    let scope = if is_workspace { " --workspace" } else { "" };
    let locked = if is_locked { " --locked" } else { "" };
    recipe.gate("test", format!("cargo test{scope}{locked}"));
    project.expect_ignored("target");
    Some(recipe)
}
