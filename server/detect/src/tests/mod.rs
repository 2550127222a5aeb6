//! Small repositories of each toolchain, and the commands proposed for them.

mod ci;
mod manifests;
mod monorepos;
mod scripts;
mod services;
mod task_files;

use crate::{Detected, DetectedGate, Tree, detect, shell, wanted};

const IGNORE: (&str, &str) = (".gitignore", "node_modules\ntarget\nvendor\n*.egg-info\n");
const MOCHA: &str = r#"{ "scripts": { "test": "mocha" }, "devDependencies": { "mocha": "11" } }"#;
const PLACEHOLDER: &str = r#"{ "scripts": { "test": "echo \"Error: no test specified\" && exit 1" } }"#;
const CI: &str = ".github/workflows/ci.yml";
const PYTHON_TEST: (&str, &str) = ("tests/test_a.py", "");
const UV: [(&str, &str); 3] =
    [("pyproject.toml", "[dependency-groups]\ndev = ['pytest']\n"), ("uv.lock", ""), PYTHON_TEST];
const VENV: &str = "python3 -m venv .venv && echo '*' > .venv/.gitignore";

/// Reads as a caller does, with the text of the wanted files only, and again with a BOM and CRLF.
pub(super) fn read_twice<T: PartialEq + std::fmt::Debug>(
    files: &[(&str, &str)],
    wanted: fn(&[String]) -> Vec<String>,
    read: fn(&Tree) -> T,
) -> T {
    let read_as = |encode: fn(&str) -> String| {
        let paths: Vec<String> = files.iter().map(|(path, _)| path.to_string()).collect();
        let wanted = wanted(&paths);
        let contents = files.iter().map(|(path, text)| (path.to_string(), encode(text)));
        read(&Tree { paths, contents: contents.filter(|(path, _)| wanted.contains(path)).collect() })
    };
    let found = read_as(str::to_owned);
    assert_eq!(read_as(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))), found);
    found
}

fn scan(files: &[(&str, &str)]) -> Detected {
    read_twice(files, wanted, detect)
}

fn gates(detected: &Detected) -> Vec<String> {
    detected.gates.iter().map(|gate| format!("{}: {}", gate.name, gate.command)).collect()
}

/// A workflow for pull requests whose one job runs each line as a step. `job` holds its other keys.
fn workflow(job: &str, lines: &[&str]) -> String {
    let job: String = job.lines().map(|line| format!("    {line}\n")).collect();
    let steps: String = lines.iter().map(|line| format!("      - run: {line:?}\n")).collect();
    format!("on: [pull_request]\njobs:\n  unit:\n{job}    steps:\n{steps}")
}

#[track_caller]
fn gate<'a>(detected: &'a Detected, name: &str) -> &'a DetectedGate {
    detected
        .gates
        .iter()
        .find(|gate| gate.name == name)
        .unwrap_or_else(|| panic!("no {name} in {detected:#?}"))
}

#[track_caller]
fn assert_warns(detected: &Detected, words: &str) {
    assert!(detected.warnings.iter().any(|warning| warning.contains(words)), "{:?}", detected.warnings);
}

#[track_caller]
fn check(files: &[(&str, &str)], toolchain: &str, setup: &[&str], expected_gates: &[&str]) {
    let detected = scan(&[files, &[IGNORE]].concat());
    assert_eq!(detected.toolchains.join(" "), toolchain);
    assert_eq!(detected.setup, setup);
    assert_eq!(gates(&detected), expected_gates);
    assert_eq!(detected.warnings, [""; 0]);
}
