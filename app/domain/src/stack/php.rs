//! PHP projects that use Composer, and Laravel applications among them.

use serde_json::Value;

use super::declared;
use super::project::{Project, keys, strings};
use super::recipe::{Kind, Recipe};
use super::services::Need;
use super::shell::Step;
use super::suite::{self, Suite};

pub(super) const PHPUNIT_FILES: [&str; 3] = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];
/// Programs that a `test` script may run besides the tests. They get gates of their own.
const CHECKERS: [&str; 6] = ["pint", "phpstan", "psalm", "phpcs", "php-cs-fixer", "rector"];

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
    let is_laravel = project.has("artisan");
    if is_laravel && project.has(".env.example") && !project.has(".env") {
        recipe.setup.push(suite::copy(".env.example", ".env"));
        recipe.setup.push("grep -q '^APP_KEY=base64:' .env || php artisan key:generate --force".to_owned());
    }

    add_checks(project, &manifest, &required, &mut recipe);
    if let Some(command) = test_command(project, &manifest, &required) {
        let suite = Suite::new(suite::choose(project, is_test), command);
        if is_laravel { with_database(project, suite) } else { suite }.add_to(project, &mut recipe);
    }
    Some(recipe)
}

fn is_test(step: &Step) -> bool {
    ["phpunit", "pest", "paratest", "artisan test"].iter().any(|start| step.runs(start))
        || (step.runs("composer") && step.has("test"))
}

/// A script's lines, with those of the scripts that it calls.
fn script(manifest: &Value, name: &str, depth: usize) -> String {
    let own = &manifest["scripts"][name];
    let lines = own.as_str().into_iter().chain(strings(own)).map(|line| match line.strip_prefix('@') {
        Some(called) if depth > 0 && manifest["scripts"].get(called).is_some() => {
            script(manifest, called, depth - 1)
        }
        _ => line.to_owned(),
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn add_checks(project: &Project, manifest: &Value, required: &[&str], recipe: &mut Recipe) {
    let scripts = manifest["scripts"].to_string();
    let is_configured = |start: &str| {
        project.files().any(|path| path.trim_start_matches('.').starts_with(start) && !path.contains('/'))
    };
    let requires = |package: &str| required.iter().any(|name| name.ends_with(package));
    // Laravel's skeleton requires Pint whether or not the project uses it.
    if requires("/pint") && (project.declares("pint") || scripts.contains("pint") || project.has("pint.json"))
    {
        recipe.format("pint", "vendor/bin/pint --test", "vendor/bin/pint");
    }
    if requires("/php-cs-fixer") && is_configured("php-cs-fixer.") {
        recipe.format(
            "php-cs-fixer",
            "vendor/bin/php-cs-fixer fix --dry-run --diff",
            "vendor/bin/php-cs-fixer fix",
        );
    }
    let lint = script(manifest, "lint", 3);
    if !lint.is_empty()
        && !["pint", "fix", "phpcbf", "rector", "phpstan"].iter().any(|word| lint.contains(word))
    {
        recipe.gate(Kind::Lint, "composer run-script --timeout=0 lint");
    } else if is_configured("phpcs.xml") {
        recipe.gate(Kind::Lint, "vendor/bin/phpcs");
    }
    if is_configured("phpstan.") {
        recipe.check(
            Kind::Typecheck,
            "phpstan",
            "vendor/bin/phpstan analyse --no-progress --memory-limit=2G",
        );
    }
    if is_configured("psalm.xml") {
        recipe.check(Kind::Typecheck, "psalm", "vendor/bin/psalm --no-progress");
    }
}

fn test_command(project: &Project, manifest: &Value, required: &[&str]) -> Option<String> {
    let test = script(manifest, "test", 3);
    let is_configured = project.has_any(&PHPUNIT_FILES);
    let command = if !test.is_empty() && !CHECKERS.iter().any(|program| test.contains(program)) {
        "composer run-script --timeout=0 test"
    } else if required.contains(&"pestphp/pest") {
        "vendor/bin/pest"
    } else if required.contains(&"phpunit/phpunit") && is_configured {
        "vendor/bin/phpunit"
    } else if required.contains(&"phpunit/phpunit") {
        let folder = ["tests", "test", "Tests"].into_iter().find(|folder| project.has_folder(folder))?;
        return Some(format!("vendor/bin/phpunit {folder}"));
    } else if required.contains(&"symfony/phpunit-bridge") && is_configured {
        "vendor/bin/simple-phpunit"
    } else {
        (!test.is_empty()).then_some("composer run-script --timeout=0 test")?
    };
    Some(command.to_owned())
}

fn with_database<'a>(project: &Project, mut suite: Suite<'a>) -> Suite<'a> {
    const VARIABLE: &str = "DB_CONNECTION";
    let lines =
        || PHPUNIT_FILES.iter().flat_map(|file| project.lines(file)).filter(|line| !line.starts_with("<!--"));
    let in_phpunit = lines()
        .filter(|line| line.contains(VARIABLE))
        .find_map(|line| line.split("value=\"").nth(1)?.split('"').next());
    let in_ci = suite.found.and_then(|found| found.step.env.get(VARIABLE));
    let sample = declared::dotenv(project, ".env.example");
    let connection = in_ci.map(String::as_str).or(in_phpunit).or(sample.get(VARIABLE).map(String::as_str));
    let migrate = "php artisan migrate --force".to_owned();
    match connection.unwrap_or_default() {
        "pgsql" => {
            suite.implied.push(Need::named("postgres"));
            if suite.found.is_none_or(|found| found.job.containers.is_empty()) {
                suite.env.insert("DB_DATABASE".to_owned(), "postgres".to_owned());
            }
            suite.after([migrate])
        }
        "sqlite"
            if !lines().any(|line| line.contains(":memory:")) && !project.has("database/database.sqlite") =>
        {
            suite.after(["touch database/database.sqlite".to_owned(), migrate])
        }
        name => {
            suite.implied.extend(
                ["mysql", "mariadb"].into_iter().find(|server| name.starts_with(server)).map(Need::named),
            );
            suite
        }
    }
}
