//! Go modules and workspaces.

use super::project::{Project, Recipe, file_name, quote};

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    if !project.has_any(&["go.mod", "go.work"]) {
        return None;
    }
    let mut recipe = Recipe::new("Go");
    let has_dependencies = project.files().any(|path| file_name(path) == "go.sum");
    if has_dependencies && !project.has("vendor/modules.txt") {
        recipe.setup.push("go mod download".to_owned());
    }
    // `./...` stops at the border of a module, so each module of a workspace is named.
    let mut patterns: Vec<String> =
        workspace_modules(project).map(|module| quote(&format!("{module}/..."))).collect();
    if patterns.is_empty() && project.has("go.mod") {
        patterns.push("./...".to_owned());
    }
    if patterns.is_empty() {
        project.warn("go.work", "uses no module of this repository. Fix it, or add its gates by hand.");
    } else {
        recipe.gate("test", format!("go test {}", patterns.join(" ")));
    }
    Some(recipe)
}

/// The folders that `go.work` uses, as `.` or `./name`.
fn workspace_modules(project: &Project) -> impl Iterator<Item = String> {
    project.lines("go.work").filter_map(|line| {
        let line = line.split("//").next()?;
        let folder = line.strip_prefix("use ").unwrap_or(line).trim_matches([' ', '\t', '"', '(', ')']);
        match folder.trim_end_matches('/').trim_start_matches("./") {
            "." => Some(".".to_owned()),
            folder => project.has(&format!("{folder}/go.mod")).then(|| format!("./{folder}")),
        }
    })
}
