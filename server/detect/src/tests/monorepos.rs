//! Several projects in one repository, and the files that each one's gates depend on.

use domain::paths::PathSet;
use serde_json::json;

use super::*;

const PNPM: (&str, &str) = ("pnpm-workspace.yaml", "packages: ['libs/*']");

fn member(name: &str, dependency: &str) -> String {
    json!({"name": name, "scripts": {"test": "mocha"}, "dependencies": {dependency: "*"}}).to_string()
}

/// The gates that run when only this file has changed.
fn run_for<'a>(detected: &'a Detected, path: &str) -> Vec<&'a str> {
    let runs =
        |gate: &&DetectedGate| gate.paths.is_empty() || PathSet::new(&gate.paths).unwrap().contains(path);
    detected.gates.iter().filter(runs).map(|gate| gate.name.as_str()).collect()
}

#[test]
fn a_member_is_tested_when_it_or_what_it_needs_changes() {
    let (a, b, c, d) =
        (member("@x/a", "left-pad"), member("@x/b", "@x/a"), member("@x/c", "@x/b"), member("@x/d", "@x/ab"));
    let detected = scan(&[
        PNPM,
        ("package.json", r#"{ "scripts": { "test": "pnpm -r test" } }"#),
        ("libs/a/package.json", &a),
        ("libs/b/package.json", &b),
        ("libs/c/package.json", &c),
        ("libs/d/package.json", &d),
        ("libs/d/tsconfig.json", r#"{ "extends": "../a/base.json" }"#),
        ("shared/data", ""),
    ]);
    assert_eq!(gate(&detected, "test-a").command, "pnpm --dir libs/a run test");
    assert_eq!(run_for(&detected, "libs/b/new.js"), ["test-b", "test-c"]);
    assert_eq!(run_for(&detected, "libs/d/new.js"), ["test-d"]);
    for shared in ["libs/a/new.js", "pnpm-lock.yaml", ".npmrc", "libs/base.json", "shared/data"] {
        assert_eq!(run_for(&detected, shared).len(), 4, "{shared}");
    }
}

#[test]
fn a_root_script_that_does_its_own_work_stays_one_gate() {
    let (a, b) = (member("a", "x"), member("b", "x"));
    for script in ["mocha libs", "turbo run test"] {
        let root = json!({"scripts": {"test": script}}).to_string();
        let detected =
            scan(&[PNPM, ("package.json", &root), ("libs/a/package.json", &a), ("libs/b/package.json", &b)]);
        assert_eq!(gates(&detected), ["test: pnpm test"]);
        assert_eq!(detected.gates[0].paths, [""; 0]);
    }
}

#[test]
fn the_web_folder_of_a_go_project_gets_gates() {
    let web = (
        "web/package.json",
        r#"{ "scripts": { "lint": "eslint", "build": "vite build", "test": "mocha" } }"#,
    );
    let files = [("go.mod", ""), ("api/a.go", ""), web];
    let detected = scan(&files);
    assert_eq!(run_for(&detected, "web/a.js"), ["test-go", "lint-web", "build-web", "test-web"]);
    assert_eq!(run_for(&detected, "api/a.go"), ["test-go", "test-web"]);

    let ci = workflow("", &["(cd web && npm run build)", "go test ./..."]);
    let embedded = scan(&[&files[..], &[(CI, &ci)]].concat());
    assert_eq!(run_for(&embedded, "api/a.go"), ["build-web", "test-go", "test-web"]);
    assert!(embedded.gates[0].is_test);
}

#[test]
fn a_module_that_replaces_another_depends_on_it() {
    let detected = scan(&[("one/go.mod", "module a\nreplace b => ../two\n"), ("two/go.mod", "module b\n")]);
    assert_eq!(run_for(&detected, "two/b.go"), ["test-one", "test-two"]);
    assert_eq!(run_for(&detected, "one/a.go"), ["test-one"]);
}

#[test]
fn a_check_at_the_root_is_moved_into_the_project_that_it_names() {
    let ci = workflow("", &["mypy api/app", "flake8 other"]);
    let detected = scan(&[("api/pyproject.toml", "[tool.uv]"), (CI, &ci)]);
    assert_eq!(gates(&detected), ["typecheck: cd api && uv run --no-sync --with mypy mypy ./app"]);
}

#[test]
fn members_that_share_nothing_are_built_apart() {
    let package = r#"{ "scripts": { "build": "vite build" } }"#;
    let detected = scan(&[PNPM, ("libs/a/package.json", package), ("libs/b/package.json", package)]);
    assert_eq!(
        gates(&detected),
        ["build-a: pnpm --dir libs/a run build", "build-b: pnpm --dir libs/b run build"]
    );
    assert_eq!(run_for(&detected, "libs/b/new.js"), ["build-b"]);
}
