//! The gates of a JavaScript project other than its tests.

use super::members::Package;
use super::programs::{self, checks_format, drives_browser, edits, watches};
use super::scripts::Trace;
use super::workspace::Workspace;
use crate::job::names_browser;
use crate::paths::file_name;
use crate::proposal::{GateKind, Proposal};
use crate::shell::Step;

/// Each kind of gate, with the scripts that can serve as it.
const SCRIPTS: [(GateKind, &[&str]); 4] = [
    (
        GateKind::Format,
        &["format:check", "format-check", "check-format", "check:format", "fmt:check", "prettier:check"],
    ),
    (GateKind::Lint, &["lint:check", "lint:ci", "lint"]),
    (
        GateKind::Typecheck,
        &[
            "typecheck",
            "type-check",
            "check-types",
            "check:types",
            "types:check",
            "test:types",
            "types",
            "tsc",
        ],
    ),
    (GateKind::Build, &["build"]),
];
const TEST_WORDS: [&str; 8] = ["test", "pytest", "rspec", "phpunit", "pest", "vitest", "jest", "mocha"];

/// A command, and the programs that it ends up running.
type Check = (String, Trace);

pub(super) fn add(workspace: &Workspace, proposal: &mut Proposal) {
    for (kind, names) in SCRIPTS {
        let mut checks = named(workspace, names);
        if checks.is_empty() {
            checks.extend(declared(workspace, kind));
        }
        let is_for_tests = kind == GateKind::Build && tests_need_build(workspace, proposal);
        checks.retain(|(command, _)| proposal.gates.iter().all(|gate| gate.command != *command));
        for (command, trace) in checks {
            let format_check = trace.programs.iter().find(|step| checks_format(step) && step.is_plain);
            let gate = proposal.gate(if is_for_tests { GateKind::BuildForTests } else { kind }, command);
            gate.formatter =
                format_check.map(|check| programs::direct(workspace.manager, &programs::formatter(check)));
            // A command for all members also covers members added later, so it is not tied to one.
            let is_for_all =
                ["--recursive", "--workspaces", "'*'"].iter().any(|option| gate.command.contains(option));
            let is_own =
                trace.scripts.first().is_some_and(|(folder, _)| !folder.is_empty()) || trace.any(edits);
            gate.member = trace.member().filter(|_| is_own && !is_for_all);
        }
    }
}

fn can_be_gate(trace: &Trace) -> bool {
    trace.does_something() && !trace.any(watches) && !trace.any(drives_browser)
}

/// The first of the scripts `names` that the root has, or else the first that members have.
fn named(workspace: &Workspace, names: &[&str]) -> Vec<Check> {
    let Workspace { manager, scripts, .. } = workspace;
    let check = |run: String, trace: Trace| {
        let command = if trace.any(edits) { trace.without_edits(*manager)? } else { run };
        can_be_gate(&trace).then_some((command, trace))
    };
    if let Some(at_root) = names.iter().find_map(|name| check(manager.run(name), scripts.of_script("", name)))
    {
        return vec![at_root];
    }
    let in_members = |name: &&str| {
        let of = |member: &Package| {
            check(manager.run_in(member.folder, name), scripts.of_script(member.folder, name))
        };
        let each: Vec<Check> = workspace.members().iter().filter_map(of).collect();
        // Members that depend on each other must be built together, in the manager's order.
        if workspace.can_split(each.len()) && !workspace.is_linked() {
            return Some(each);
        }
        let run = workspace.run_in_members(name, |member| of(member).is_some())?;
        let programs = each.into_iter().flat_map(|(_, trace)| trace.programs).collect();
        Some(vec![check(run, Trace { programs, ..Trace::default() })?])
    };
    names.iter().find_map(in_members).unwrap_or_default()
}

/// A check that CI runs directly, or through a script with a name of its own.
fn declared(workspace: &Workspace, kind: GateKind) -> Option<Check> {
    let is_of_kind = |step: &Step| match kind {
        GateKind::Format => checks_format(step),
        GateKind::Lint => {
            ["eslint", "oxlint", "biome lint", "biome check", "biome ci"].iter().any(|start| step.runs(start))
        }
        GateKind::Typecheck => {
            step.runs("svelte-check") || (step.program().ends_with("tsc") && step.has("--noEmit"))
        }
        _ => false,
    };
    let covered =
        SCRIPTS.iter().flat_map(|(_, names)| named(workspace, names)).any(|(_, trace)| trace.any(is_of_kind));
    workspace.declared().filter(|(found, _)| found.step.is_plain && !covered).find_map(|(_, mut trace)| {
        trace.programs.retain(|step| is_of_kind(step) && !watches(step));
        Some((trace.without_edits(workspace.manager)?, trace))
    })
}

/// Whether CI builds before it runs tests in any language. Without CI, members are assumed to import each
/// other's build output.
fn tests_need_build(workspace: &Workspace, proposal: &Proposal) -> bool {
    let is_test = |step: &Step| {
        let names_tests =
            |word: &String| file_name(word).split(':').next().is_some_and(|name| TEST_WORDS.contains(&name));
        step.words.iter().any(names_tests) && !step.runs("test") && !names_browser(step)
    };
    let mut builds = workspace
        .declared()
        .filter(|(_, trace)| trace.scripts.first().is_some_and(|(_, name)| name == "build"));
    let precedes_tests = builds.any(|(found, _)| {
        let mut later = found.job.steps_in_context().skip(found.before.len());
        later.any(|test| is_test(test.step) && test.unmet_need().is_none() && !test.job.is_side_job())
    });
    let has_ci = workspace.project.jobs().iter().any(|job| job.is_ci);
    // Laravel's pages read Vite's manifest.
    let serves_laravel =
        workspace.project.has("artisan") && workspace.project.mentions("package.json", "laravel-vite-plugin");
    precedes_tests
        || (!has_ci && (serves_laravel || (proposal.has_tests() && !workspace.members().is_empty())))
}
