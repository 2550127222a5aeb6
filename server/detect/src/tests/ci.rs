//! What is taken from CI files, and what is not.

use super::*;

const CARGO: (&str, &str) = ("Cargo.toml", "[package]\n");
const PYTEST: &str = "uv run --no-sync python -m pytest";

fn python_test(workflow: &str) -> String {
    gate(&scan(&[&UV[..], &[(CI, workflow)]].concat()), "test").command.clone()
}

#[test]
fn the_test_step_keeps_its_selection_and_loses_its_reports() {
    let ci = workflow("", &["coverage run -m pytest -v -n auto --cov=a -m 'not slow' tests"]);
    assert_eq!(python_test(&ci), format!("{PYTEST} -m 'not slow' tests"));
}

#[test]
fn one_row_of_a_matrix_gives_variables_but_no_arguments() {
    let job = "\
strategy:
  matrix:
    db: [mysql, sqlite]
    part: [a, b]
env:
  DB: ${{ matrix.db }}
  PART: ${{ matrix.part }}
  FORCE_COLOR: 1
  REF: ${{ github.ref }}";
    for step in ["pytest tests/${{ matrix.part }}", "pytest tests/$PART", "pytest $(cat list)"] {
        assert_eq!(python_test(&workflow(job, &[step])), format!("export DB=sqlite PART=a && {PYTEST}"));
    }
}

#[test]
fn releases_windows_and_optional_jobs_are_not_read() {
    let step = ["pytest -k only"];
    let ignored = [
        workflow("", &step).replace("[pull_request]", "{ push: { tags: ['v*'] } }"),
        workflow("", &step).replace("[pull_request]", "schedule"),
        workflow("", &step).replace("unit:", "deploy:"),
        workflow("runs-on: windows-latest", &step),
        workflow("continue-on-error: true", &step),
        workflow("if: startsWith(github.ref, 'refs/tags/')", &step),
        workflow("defaults: { run: { working-directory: elsewhere } }", &step),
        "jobs: [broken".to_owned(),
    ];
    for ci in ignored {
        assert_eq!(python_test(&ci), PYTEST, "{ci}");
    }
    assert_eq!(python_test(&workflow("", &step)), format!("{PYTEST} -k only"));
}

#[test]
fn a_suite_in_two_steps_is_run_whole() {
    let ci = workflow("", &["pytest tests", "pytest tests -O", "pytest more"]);
    let detected = scan(&[&UV[..], &[(CI, &ci), ("more/test_b.py", "")]].concat());
    assert_eq!(gate(&detected, "test").command, format!("{PYTEST} tests && {PYTEST} more"));
}

#[test]
fn what_the_test_job_installs_is_installed() {
    let ci =
        workflow("", &["pip install -U pip tox -r ci/pins.txt -e '.[fast]' 'mock<6'", "mkdir out", "pytest"]);
    let files = [("setup.py", ""), ("ci/pins.txt", ""), PYTHON_TEST, (CI, &ci)];
    let install = ".venv/bin/python -m pip install -r ci/pins.txt -e '.[fast]' 'mock<6' pytest";
    check(&files, "pip", &[VENV, install], &["test: mkdir -p out && .venv/bin/python -m pytest"]);
}

#[test]
fn tests_that_need_a_browser_or_a_secret_are_a_warning() {
    let browser = ["python -m playwright install-deps", "python -c 'import playwright'", "pytest"];
    let secret = workflow("env:\n  API_KEY: ${{ secrets.API_KEY }}", &["pytest"]);
    let cases = [
        (workflow("", &browser), "need a browser"),
        (workflow("runs-on: macos-latest", &browser), "need a browser"),
        (secret.replace("pull_request", "push"), "need secrets"),
    ];
    for (ci, words) in cases {
        let detected = scan(&[&UV[..], &[(CI, &ci)]].concat());
        assert_eq!(gates(&detected), [""; 0]);
        assert_warns(&detected, words);
    }
    assert_eq!(python_test(&secret), PYTEST, "a fork's pull request passes without it");
    assert_eq!(python_test(&workflow("", &["playwright install", "pytest", "pytest e2e"])), PYTEST);
}

#[test]
fn cargo_takes_the_checks_that_stable_can_run() {
    let steps = [
        "cargo clippy --target wasm32-unknown-unknown",
        "cargo clippy --all-targets --verbose",
        "cargo fmt -- --check",
        "cargo test --doc",
        "cargo nextest run --all-features",
    ];
    let detected = scan(&[CARGO, (CI, &workflow("env: { RUSTFLAGS: -Dwarnings }", &steps))]);
    let expected = [
        "format: cargo fmt --all --check",
        "lint: cargo clippy --all-targets -- -D warnings",
        "test: cargo test --all-features",
    ];
    assert_eq!(gates(&detected), expected);
    assert_eq!(detected.format, ["cargo fmt --all"]);
    assert_eq!(detected.gates.iter().map(|gate| gate.is_test).collect::<Vec<_>>(), [false, false, true]);

    let nightly = workflow("", &steps) + "      - uses: dtolnay/rust-toolchain@nightly\n";
    check(&[CARGO, (CI, &nightly)], "Cargo", &[], &["test: cargo test"]);
}

#[test]
fn go_takes_its_checks_and_leaves_the_race_detector() {
    let ci = workflow(
        "",
        &[
            "test -z \"$(gofmt -l .)\"",
            "go vet ./...",
            "go test -bench=. ./x",
            "go test -race -tags fts ./...",
        ],
    );
    let expected = [
        "format: ! gofmt -l . | grep .",
        "lint-vet: go vet ./...",
        "lint-golangci: golangci-lint run",
        "test: go test -tags fts ./...",
    ];
    check(&[("go.mod", ""), (".golangci.yml", ""), (CI, &ci)], "Go", &[], &expected);
}

#[test]
fn ci_chooses_between_maven_and_gradle() {
    let ci = workflow("", &["mvn -B verify"]);
    let files = [("pom.xml", "<id>spotless</id>"), ("build.gradle", ""), ("gradlew", ""), (CI, &ci)];
    check(&files, "Maven", &[], &["format: mvn -B spotless:check", "test: mvn -B test"]);
}

#[test]
fn a_gitlab_job_inherits_from_its_templates() {
    let ci = "\
variables: { MODE: ci }
.base:
  extends: .base
  services: [redis:7]
  variables: { REDIS_URL: 'redis://redis:6379/1' }
publish:
  script: pytest -k never
unit:
  extends: .base
  script:
    - !reference [.base, script]
    - pytest -x
";
    let detected = scan(&[&UV[..], &[(".gitlab-ci.yml", ci)]].concat());
    let expected = format!("export MODE=ci REDIS_URL=redis://127.0.0.1:$SDLC_PORT_REDIS/1 && {PYTEST} -x");
    assert_eq!(gate(&detected, "test").command, expected);
    assert_eq!(detected.services[0].preset, Some(api::config::ServicePreset::Redis));
}

#[test]
fn only_unconditional_commands_are_plain() {
    let script = "\
(cd a && one 'b c') # no
export X=1
if t; then two; fi
three | tee
cat <<END
four
END
Y=2 five \\
 \"$@\" --z
six $(a; b)";
    let steps = shell::parse(script, &shell::Step::at(""));
    let plain: Vec<_> = steps
        .iter()
        .filter(|step| step.is_plain)
        .map(|step| (&*step.folder, step.env.len(), step.text()))
        .collect();
    assert_eq!(plain, [("a", 0, "one 'b c'".to_owned()), ("", 2, "five --z".to_owned())]);
}

/// Pieces of every syntax that is read, in any order.
const FRAGMENTS: &str = concat!(
    r"(test:|\n|\t| |make |just |tox -e |nox -s |uv run |pnpm |npx |biome |pytest|ruff check|go test|",
    r#"def test\(|session\.run\(|\[testenv\]|commands=|docker run -d|[-$(){}'"\\&|<=é#@:./]){0,30}"#,
);

proptest::proptest! {
    #[test]
    fn no_text_in_a_file_is_a_panic(text in FRAGMENTS) {
        let ci = workflow("", &[&text, "make test", "npm test"]);
        let package = serde_json::json!({"scripts": {"test": text, "lint": text}}).to_string();
        let mut files = vec![(CI, ci.as_str()), ("package.json", &package), ("go.mod", ""), PYTHON_TEST];
        let others = ["Makefile", "justfile", "tox.ini", "noxfile.py", ".env"];
        files.extend(others.map(|path| (path, text.as_str())));
        let paths = files.iter().map(|(path, _)| path.to_string()).collect();
        let contents = files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect();
        let detected = detect(&Tree { paths, contents });
        proptest::prop_assert!(detected.toolchains.contains(&"Go"));
    }
}

#[test]
fn uv_checks_its_lock_file_only_if_ci_does() {
    for (step, setup) in
        [("uv run pytest", "uv sync --frozen"), ("uv run --locked pytest", "uv sync --locked")]
    {
        assert_eq!(scan(&[&UV[..], &[(CI, &workflow("", &[step]))]].concat()).setup, [setup]);
    }
}
