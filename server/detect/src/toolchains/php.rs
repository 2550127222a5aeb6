//! PHP projects that use Composer, and Laravel applications among them.

use roxmltree::Node;
use serde_json::Value;

use crate::project::Project;
use crate::proposal::{GateKind, Proposal};
use crate::services::NeededServer;
use crate::shell::Step;
use crate::suite::{self, Suite};
use crate::values::{keys, strings};
use crate::{declared, xml};

pub(crate) const PHPUNIT_FILES: [&str; 3] = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];
/// Programs that a `test` script may run besides the tests. They get gates of their own.
const CHECKERS: [&str; 6] = ["pint", "phpstan", "psalm", "phpcs", "php-cs-fixer", "rector"];

pub(crate) fn detect(project: &Project) -> Option<Proposal> {
    if !project.has("composer.json") {
        return None;
    }
    let mut proposal = Proposal::new("Composer");
    let Some(manifest) = project.json("composer.json") else { return Some(proposal) };
    let required: Vec<&str> = keys(&manifest["require"]).chain(keys(&manifest["require-dev"])).collect();

    // Requirements on the platform, such as `php` and `ext-json`, have no vendor and install nothing.
    if required.iter().any(|name| name.contains('/')) {
        proposal.setup.push("composer install --no-interaction --no-progress".to_owned());
    } else if manifest.get("autoload").is_some() {
        proposal.setup.push("composer dump-autoload --no-interaction".to_owned());
    }
    if !proposal.setup.is_empty() {
        project.expect_ignored("vendor");
    }
    let is_laravel = project.has("artisan");
    if is_laravel && project.has(".env.example") && !project.has(".env") {
        proposal.setup.push(suite::copy(".env.example", ".env"));
        proposal.setup.push("grep -q '^APP_KEY=base64:' .env || php artisan key:generate --force".to_owned());
    }

    add_checks(project, &manifest, &required, &mut proposal);
    if let Some(command) = test_command(project, &manifest, &required) {
        let suite = Suite::new(suite::choose(project, is_test), command);
        if is_laravel { with_database(project, suite) } else { suite }.add_to(project, &mut proposal);
    }
    Some(proposal)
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

fn add_checks(project: &Project, manifest: &Value, required: &[&str], proposal: &mut Proposal) {
    let scripts = manifest["scripts"].to_string();
    let is_configured = |start: &str| {
        project.files().any(|path| path.trim_start_matches('.').starts_with(start) && !path.contains('/'))
    };
    let requires = |package: &str| required.iter().any(|name| name.ends_with(package));
    // Laravel's skeleton requires Pint whether or not the project uses it.
    if requires("/pint") && (project.declares("pint") || scripts.contains("pint") || project.has("pint.json"))
    {
        proposal.format("pint", "vendor/bin/pint --test", "vendor/bin/pint");
    }
    if requires("/php-cs-fixer") && is_configured("php-cs-fixer.") {
        proposal.format(
            "php-cs-fixer",
            "vendor/bin/php-cs-fixer fix --dry-run --diff",
            "vendor/bin/php-cs-fixer fix",
        );
    }
    let lint = script(manifest, "lint", 3);
    if !lint.is_empty()
        && !["pint", "fix", "phpcbf", "rector", "phpstan"].iter().any(|word| lint.contains(word))
    {
        proposal.gate(GateKind::Lint, "composer run-script --timeout=0 lint");
    } else if is_configured("phpcs.xml") {
        proposal.gate(GateKind::Lint, "vendor/bin/phpcs");
    }
    if is_configured("phpstan.") {
        proposal.check(
            GateKind::Typecheck,
            "phpstan",
            "vendor/bin/phpstan analyse --no-progress --memory-limit=2G",
        );
    }
    if is_configured("psalm.xml") {
        proposal.check(GateKind::Typecheck, "psalm", "vendor/bin/psalm --no-progress");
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

/// The name and value of each variable that PHPUnit's settings set, as in `<env name="A" value="b"/>`.
fn phpunit_variables(project: &Project) -> Vec<(String, String)> {
    let variable = |it: &Node| Some((it.attribute("name")?.to_owned(), it.attribute("value")?.to_owned()));
    let read =
        |text| xml::read(text, |elements| elements.iter().filter_map(variable).collect::<Vec<_>>()).ok();
    PHPUNIT_FILES.iter().filter_map(|file| read(project.text(file)?)).flatten().collect()
}

fn with_database<'a>(project: &Project, mut suite: Suite<'a>) -> Suite<'a> {
    const VARIABLE: &str = "DB_CONNECTION";
    let variables = phpunit_variables(project);
    let in_phpunit = variables.iter().find(|(name, _)| name == VARIABLE).map(|(_, value)| value.as_str());
    let is_in_memory = variables.iter().any(|(_, value)| value.contains(":memory:"));
    let in_ci = suite.found.and_then(|found| found.step.env.get(VARIABLE));
    let sample = declared::dotenv(project, ".env.example");
    let connection = in_ci.map(String::as_str).or(in_phpunit).or(sample.get(VARIABLE).map(String::as_str));
    let migrate = "php artisan migrate --force".to_owned();
    match connection.unwrap_or_default() {
        "pgsql" => {
            suite.implied.push(NeededServer::named("postgres"));
            if suite.found.is_none_or(|found| found.job.containers.is_empty()) {
                suite.env.insert("DB_DATABASE".to_owned(), "postgres".to_owned());
            }
            suite.after([migrate])
        }
        "sqlite" if !is_in_memory && !project.has("database/database.sqlite") => {
            suite.after(["touch database/database.sqlite".to_owned(), migrate])
        }
        name => {
            suite.implied.extend(
                ["mysql", "mariadb"]
                    .into_iter()
                    .find(|server| name.starts_with(server))
                    .map(NeededServer::named),
            );
            suite
        }
    }
}
