//! Rust projects.

use serde_json::Value;

use crate::globs::is_listed;
use crate::job::JobStep;
use crate::paths::parent;
use crate::project::Project;
use crate::proposal::{GateKind, Proposal};
use crate::shell::{self, Step};
use crate::suite::{self, Suite};
use crate::values::{keys, strings};

/// Options that make a run cover only a part, or need more than the stable toolchain for this machine.
const NARROWING: [&str; 12] = [
    "--target",
    "--no-run",
    "--doc",
    "-p",
    "--package",
    "--manifest-path",
    "--test",
    "--example",
    "--examples",
    "--bin",
    "--no-default-features",
    "-Z",
];

pub(crate) fn detect(project: &Project) -> Option<Proposal> {
    if !project.has("Cargo.toml") {
        return None;
    }
    let mut proposal = Proposal::new("Cargo");
    let Some(manifest) = project.toml("Cargo.toml") else { return Some(proposal) };
    let is_workspace = manifest.get("workspace").is_some();
    let is_locked = project.has("Cargo.lock");
    let tables = ["dependencies", "dev-dependencies", "build-dependencies", "target"];
    let may_have_dependencies =
        is_workspace || tables.iter().any(|table| keys(&manifest[table]).next().is_some());
    proposal.members = members(project, &manifest);

    // Without a lock file, `cargo fetch` would write one, and it would end up in the agent's change.
    if is_locked && may_have_dependencies {
        proposal.setup.push("cargo fetch --locked".to_owned());
    }
    let locked = if is_locked { " --locked" } else { "" };
    let found = suite::choose(project, |step| runs(step, "test") || runs(step, "nextest"));
    // Members outside `default-members` often build for another target, so they are tested only if CI tests
    // them.
    let tests_all = found.is_some_and(|found| found.step.has_any(&["--workspace", "--all"]));
    let is_whole = is_workspace && (tests_all || manifest["workspace"].get("default-members").is_none());
    let scope = if is_whole { " --workspace" } else { "" };

    let stable =
        |verb: &'static str| project.declared().filter(move |it| !it.job.is_nightly && runs(it.step, verb));
    if stable("fmt").next().is_some() {
        proposal.format("rustfmt", "cargo fmt --all --check", "cargo fmt --all");
    }
    let clippy = stable("clippy").min_by_key(|found| !is_copyable(found.step));
    if clippy.is_some() || project.has_any(&["clippy.toml", ".clippy.toml"]) {
        let arguments = match clippy.filter(|found| is_copyable(found.step)) {
            Some(found) => clippy_arguments(found.step),
            None => format!("{scope} --all-targets -- -D warnings"),
        };
        proposal.gate(GateKind::Lint, format!("cargo clippy{arguments}"));
    }
    let options = found.map(|found| test_options(found, is_whole)).unwrap_or_default();
    Suite::new(found, format!("cargo test{scope}{locked}{options}")).add_to(project, &mut proposal);
    project.expect_ignored("target");
    Some(proposal)
}

fn members(project: &Project, manifest: &Value) -> Vec<String> {
    let globs: Vec<&str> = strings(&manifest["workspace"]["members"]).collect();
    let crates = project.files().filter(|path| path.ends_with("/Cargo.toml")).map(parent);
    crates.filter(|folder| is_listed(&globs, folder)).map(str::to_owned).collect()
}

fn runs(step: &Step, verb: &str) -> bool {
    let is_narrow =
        step.words.iter().any(|word| NARROWING.contains(&word.split('=').next().unwrap_or_default()));
    !is_narrow
        && ["cargo", "cargo +stable", "cargo hack"].iter().any(|start| step.runs(&format!("{start} {verb}")))
}

fn is_copyable(step: &Step) -> bool {
    step.is_plain && step.runs("cargo clippy") && !step.has("--fix")
}

fn clippy_arguments(step: &Step) -> String {
    let mut arguments =
        shell::without(&step.arguments()[1..], &["-v", "--verbose"], &["--message-format", "--color"]);
    // Pass `-D warnings` as an argument, since changing `RUSTFLAGS` would rebuild everything that the tests
    // built.
    let denies_by_variable = step.env.get("RUSTFLAGS").is_some_and(|flags| flags.contains("warnings"));
    if denies_by_variable && !step.has("--") {
        arguments.extend(["--", "-D", "warnings"]);
    }
    shell::command("", &arguments)
}

/// The features and exclusions that CI tests with.
fn test_options(found: JobStep, is_whole: bool) -> String {
    let step = found.step;
    if !step.is_plain || step.has("hack") || found.job.is_nightly {
        return String::new();
    }
    let mut options = Vec::new();
    // Skip the features if CI installs system libraries, since the features probably need them.
    if !found.before.iter().any(|step| step.has_any(&["apt", "apt-get"])) {
        options.extend(step.has("--all-features").then(|| "--all-features".to_owned()));
        options.extend(step.values(&["--features", "-F"]).iter().map(|names| format!("--features {names}")));
    }
    options.extend(
        step.values(&["--exclude"]).iter().filter(|_| is_whole).map(|name| format!("--exclude {name}")),
    );
    shell::command("", &options)
}
