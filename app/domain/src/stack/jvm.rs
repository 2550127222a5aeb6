//! Maven and Gradle builds. Both fetch their dependencies as they go, so neither has a setup.

use super::project::{Project, Recipe};

pub(super) const GRADLE_FILES: [&str; 4] =
    ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    let is_maven = project.has("pom.xml");
    // Two builds in one folder cover the same code; the one with a wrapper needs nothing installed.
    let is_gradle = project.has_any(&GRADLE_FILES) && (!is_maven || project.has("gradlew"));
    let (stack, command) = if is_gradle {
        let program = if project.has("gradlew") { "./gradlew" } else { "gradle" };
        ("Gradle", format!("{program} test --no-daemon"))
    } else if is_maven {
        let program = if project.has("mvnw") { "./mvnw" } else { "mvn" };
        ("Maven", format!("{program} -B test"))
    } else {
        return None;
    };
    let mut recipe = Recipe::new(stack);
    recipe.gate("test", command);
    Some(recipe)
}
