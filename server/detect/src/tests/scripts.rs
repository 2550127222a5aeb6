//! The scripts of package.json and composer.json.

use serde_json::{Value, json};

use super::*;

fn with_scripts(scripts: Value, steps: &[&str]) -> Detected {
    let (manifest, ci) = (json!({"scripts": scripts}).to_string(), workflow("", steps));
    scan(&[("package.json", &manifest), ("a.test.js", ""), (CI, &ci)])
}

#[test]
fn a_script_that_edits_is_run_without_its_edits() {
    let detected = with_scripts(
        json!({"lint": "npm run es && prettier -w src", "es": "eslint . --fix", "build": "automd && tsup"}),
        &[],
    );
    let expected = [
        "lint: npx --no-install eslint . && npx --no-install prettier src --check",
        "build: npx --no-install tsup",
    ];
    assert_eq!(gates(&detected), expected);
}

#[test]
fn a_format_check_brings_its_formatter() {
    for (check, formatter) in
        [("eslint && prettier -c src", "prettier --write src"), ("biome ci .", "biome format --write .")]
    {
        assert_eq!(
            with_scripts(json!({"lint": check}), &[]).format,
            [format!("npx --no-install {formatter}")]
        );
    }
    assert_eq!(with_scripts(json!({"format": "prettier --write ."}), &[]).format, [""; 0]);
    let by_ci = with_scripts(json!({"format": "oxfmt"}), &["npm run format -- --check"]);
    assert_eq!(gates(&by_ci), ["format: npx --no-install oxfmt --check"]);
}

#[test]
fn ci_replaces_a_test_script_that_also_lints() {
    let step = ["npx vitest --coverage --shard=1/4"];
    assert_eq!(
        gates(&with_scripts(json!({"test": "eslint . && vitest"}), &step)),
        ["test: npx --no-install vitest run"]
    );
    assert_eq!(gates(&with_scripts(json!({"test": "vitest"}), &step)), ["test: npm test"]);
}

#[test]
fn browser_tests_give_way_to_unit_tests() {
    let scripts =
        json!({"test": "run-s test:*", "test:e2e": "cross-env A=1 playwright test", "test:unit": "jest"});
    let detected = with_scripts(scripts, &[]);
    assert_eq!(gates(&detected), ["test: npm run test:unit"]);
    assert_warns(&detected, "need a browser");

    let puppeteer = r#"{ "scripts": { "test": "mocha" }, "devDependencies": { "puppeteer": "1" } }"#;
    assert!(scan(&[("package.json", puppeteer)]).gates.is_empty());
}

#[test]
fn a_runner_with_no_test_to_run_is_no_gate() {
    check(
        &[("package.json", r#"{ "scripts": { "test": "vitest" } }"#), ("vitest.config.ts", "")],
        "npm",
        &[],
        &[],
    );
    check(&[UV[0], UV[1], ("Makefile", "test:\n\tpytest\n")], "uv", &["uv sync --frozen"], &[]);
}

#[test]
fn a_build_counts_as_a_test_only_when_tests_follow_it() {
    let scripts = json!({"build": "tsc", "lint": "eslint", "test": "jest"});
    let before = with_scripts(scripts.clone(), &["npm run build", "npm test"]);
    assert_eq!((before.gates[0].name.as_str(), before.gates[0].is_test), ("build", true));
    assert!(!gate(&with_scripts(scripts, &["npm test", "npm run build"]), "build").is_test);
}

#[test]
fn with_no_lock_file_ci_names_the_manager() {
    let ci = workflow("", &["npm i -g corepack", "yarn install", "pnpm install"]);
    assert_eq!(scan(&[("package.json", MOCHA), (CI, &ci)]).toolchains, ["yarn"]);
}

#[test]
fn laravel_gets_its_env_file_and_a_lint_that_edits_nothing() {
    let manifest = json!({
        "require-dev": {"laravel/pint": "1", "phpunit/phpunit": "11"},
        "scripts": {"lint": "pint", "test": ["@lint", "@php artisan test"]},
    });
    let phpunit = r#"<phpunit><php>
        <env name="DB_CONNECTION" value="sqlite"/>
        <env name="DB_DATABASE" value=":memory:"/>
    </php></phpunit>"#;
    let manifest = manifest.to_string();
    let files = [
        ("composer.json", &*manifest),
        ("artisan", ""),
        (".env.example", "DB_CONNECTION=mysql"),
        ("phpunit.xml", phpunit),
    ];
    let setup = [
        "composer install --no-interaction --no-progress",
        "(test -e .env || cp .env.example .env)",
        "grep -q '^APP_KEY=base64:' .env || php artisan key:generate --force",
    ];
    check(&files, "Composer", &setup, &["format: vendor/bin/pint --test", "test: vendor/bin/phpunit"]);
}
