//! PHP projects that use Composer.

use super::project::{Project, Recipe, keys};

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    if !project.has("composer.json") {
        return None;
    }
    let mut recipe = Recipe::new("Composer");
    let Some(manifest) = project.json("composer.json") else { return Some(recipe) };
    let required: Vec<&str> = keys(&manifest["require"]).chain(keys(&manifest["require-dev"])).collect();

    // Requirements on the platform, such as `php` and `ext-json`, have no vendor and install nothing.
    if required.iter().any(|name| name.contains('/')) {
        recipe.setup.push("composer install --no-interaction --no-progress".to_owned());
    } else if manifest.get("autoload").is_some() {
        recipe.setup.push("composer dump-autoload --no-interaction".to_owned());
    }
    if !recipe.setup.is_empty() {
        project.expect_ignored("vendor");
    }

    for script in ["lint", "test"] {
        if manifest["scripts"].get(script).is_some() {
            recipe.gate(script, format!("composer run-script --timeout=0 {script}"));
        }
    }
    if recipe.has_tests() {
        return Some(recipe);
    }
    let is_configured = project.has_any(&["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"]);
    let has_folder = |folder: &&str| project.files().any(|path| path.starts_with(&format!("{folder}/")));
    if required.contains(&"pestphp/pest") {
        recipe.gate("test", "vendor/bin/pest");
    } else if required.contains(&"phpunit/phpunit") {
        if is_configured {
            recipe.gate("test", "vendor/bin/phpunit");
        } else if let Some(folder) = ["tests", "test", "Tests"].into_iter().find(has_folder) {
            recipe.gate("test", format!("vendor/bin/phpunit {folder}"));
        }
    } else if required.contains(&"symfony/phpunit-bridge") && is_configured {
        recipe.gate("test", "vendor/bin/simple-phpunit");
    }
    Some(recipe)
}
