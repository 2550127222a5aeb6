//! The test gates of a JavaScript project.

use super::manager::Manager;
use super::members::Package;
use super::programs::{self, edits, is_checker, is_test_runner, watches};
use super::scripts::Trace;
use super::workspace::Workspace;
use crate::job::JobStep;
use crate::paths::is_within;
use crate::proposal::{GateKind, Proposal};
use crate::shell::{self, Step};
use crate::suite::{self, Suite};
use crate::values::keys;

const SCRIPTS: [&str; 4] = ["test", "test:ci", "test:unit", "test:run"];
/// Packages with which an ordinary test runner drives a browser.
const BROWSER_PACKAGES: [&str; 5] =
    ["puppeteer", "@vitest/browser", "jest-puppeteer", "karma", "selenium-webdriver"];

pub(super) fn add(workspace: &Workspace, proposal: &mut Proposal) {
    let Workspace { project, manager, scripts } = workspace;
    let runs_tests = |step: &Step| {
        workspace.trace(step).is_some_and(|trace| is_usable(workspace, &trace) && is_suite(&trace))
    };
    let found = suite::choose(project, runs_tests);
    let in_ci = found
        .filter(|found| found.job.is_ci && !found.job.is_side_job())
        .and_then(|found| workspace.trace(found.step));

    let usable = |name: &&str| Some(scripts.of_script("", name)).filter(|trace| is_usable(workspace, trace));
    let own = SCRIPTS.iter().find_map(|name| Some((*name, usable(name)?)));
    let is_reached = |name: &str| {
        in_ci.as_ref().is_none_or(|trace| trace.scripts.contains(&(String::new(), name.to_owned())))
    };
    let by_ci =
        || in_ci.as_ref().zip(found).and_then(|(trace, found)| declared_command(*manager, found.step, trace));
    let by_root = own.as_ref().and_then(|(name, trace)| {
        // CI may split the suite among jobs, so its command is preferred only when the script also lints or
        // edits.
        let is_mixed = trace.any(is_checker) || trace.any(edits);
        let replaced = (is_mixed && !is_reached(name)).then(by_ci).flatten();
        replaced.or_else(|| {
            if trace.any(edits) { trace.without_edits(*manager) } else { Some(manager.run(name)) }
        })
    });

    let only_delegates = own.as_ref().is_none_or(|(_, trace)| {
        trace.scripts.len() > 1 && trace.programs.iter().all(|step| !step.folder.is_empty())
    });
    let test = scripts.of_script("", "test");
    if let Some(need) = unmet_need(workspace, &test) {
        suite::refuse(project, proposal, &manager.run("test"), need);
    }
    let has_service =
        found.is_some_and(|found| !found.job.containers.is_empty() || found.unmet_need().is_some());
    if only_delegates
        && !has_service
        && add_member_gates(workspace, proposal, own.as_ref().map(|(_, trace)| trace))
    {
        return;
    }
    let by_members = || {
        SCRIPTS
            .iter()
            .find_map(|name| workspace.run_in_members(name, |member| has_usable(workspace, member, name)))
    };
    let by_bun = || {
        (*manager == Manager::Bun && !test.does_something() && project.files().any(is_bun_test))
            .then(|| "bun test".to_owned())
    };

    if let Some(command) = by_root.or_else(by_ci).or_else(by_members).or_else(by_bun) {
        let migrations = found.map(|found| preparation(workspace, found)).unwrap_or_default();
        Suite::new(found, command).after(migrations).add_to(project, proposal);
    }
    if test.any(watches) && !proposal.has_tests() {
        project.warn(
            "package.json",
            "has a test script that watches and never ends. Add a gate that runs once.",
        );
    }
}

fn is_suite(trace: &Trace) -> bool {
    trace.any(is_test_runner) || trace.scripts.iter().any(|(_, name)| name == "test")
}

fn is_usable(workspace: &Workspace, trace: &Trace) -> bool {
    let can_run = trace.does_something() && !trace.any(watches) && unmet_need(workspace, trace).is_none();
    can_run && !trace.any(|step| finds_nothing(workspace, step))
}

/// A template often comes with a test script and no test, and then these runners fail.
fn finds_nothing(workspace: &Workspace, step: &Step) -> bool {
    let is_test = |path: &str| {
        let is_code = ["js", "ts", "jsx", "tsx"].iter().any(|ending| path.ends_with(ending))
            && !path.contains(".config.");
        is_code && is_within(path, &step.folder) && (path.contains("test") || path.contains("spec"))
    };
    ["jest", "vitest"].contains(&step.program()) && !workspace.project.files().any(is_test)
}

fn has_usable(workspace: &Workspace, member: &Package, script: &str) -> bool {
    let trace = workspace.scripts.of_script(member.folder, script);
    is_usable(workspace, &trace) && !trace.any(edits)
}

fn unmet_need(workspace: &Workspace, trace: &Trace) -> Option<&'static str> {
    let has_browser_package = |step: &Step| {
        let packages = workspace.scripts.0.iter().filter(|package| package.folder == step.folder);
        let mut names = packages.flat_map(|package| keys(&package.manifest["devDependencies"]));
        names.any(|name| BROWSER_PACKAGES.iter().any(|known| name.starts_with(known)))
    };
    // A runner that is given `--project` may select tests that need no browser.
    let runs_all = |step: &Step| {
        (is_test_runner(step) || step.runs("ng test")) && step.values(&["--project"]).is_empty()
    };
    if trace.any(programs::drives_browser) || trace.any(|step| runs_all(step) && has_browser_package(step)) {
        Some("a browser")
    } else {
        trace.any(|step| step.program().starts_with("docker")).then_some("Docker")
    }
}

/// The script or the runner that CI calls, without its reports and shards.
fn declared_command(manager: Manager, step: &Step, trace: &Trace) -> Option<String> {
    match (trace.scripts.first(), &trace.programs[..]) {
        _ if trace.any(edits) => None,
        (Some((folder, name)), _) => folder.is_empty().then(|| manager.run(&shell::word(name))),
        (None, [runner]) if step.is_plain => {
            let mut words = shell::without(
                &runner.arguments(),
                &["--coverage*"],
                &["--shard", "--reporter*", "--outputFile*"],
            );
            if runner.runs("vitest") && !runner.has_any(&["run", "--run"]) {
                words.insert(0, "run");
            }
            words.insert(0, runner.program());
            Some(programs::direct(manager, &runner.with_words(&words)))
        }
        _ => None,
    }
}

/// Gives each member a gate, so that a change runs only those that it can affect. Returns whether it did.
fn add_member_gates(workspace: &Workspace, proposal: &mut Proposal, root_script: Option<&Trace>) -> bool {
    let script_of = |member: &Package| match root_script {
        Some(trace) => {
            trace.scripts.iter().find(|(folder, _)| folder == member.folder).map(|(_, name)| name.clone())
        }
        None => {
            SCRIPTS.iter().find(|name| has_usable(workspace, member, name)).map(|name| (*name).to_owned())
        }
    };
    let tested = workspace.members().iter().filter_map(|member| Some((member, script_of(member)?)));
    let tested: Vec<_> = tested.filter(|(member, script)| has_usable(workspace, member, script)).collect();

    let also_builds = root_script.is_some_and(|trace| {
        trace.scripts.iter().filter(|(folder, _)| !folder.is_empty()).any(|(_, name)| name == "build")
    });
    if !workspace.can_split(tested.len()) || also_builds {
        return false;
    }
    for (member, script) in tested {
        proposal
            .gate(GateKind::Test, workspace.manager.run_in(member.folder, &shell::word(&script)))
            .member = Some(member.folder.to_owned());
    }
    true
}

/// The job's steps that generate a client or make a database's tables.
fn preparation(workspace: &Workspace, found: JobStep) -> Vec<String> {
    let steps = found.before.iter().filter(|step| step.is_plain && step.folder == found.step.folder);
    let is_node = |step: &&Step| ["npm", "npx", "pnpm", "yarn", "bun", "bunx"].contains(&step.program());
    let prepares = |step: &Step| suite::is_migration(step) || step.runs("prisma generate");
    let needed = steps
        .filter(is_node)
        .filter(|step| prepares(step) || workspace.trace(step).is_some_and(|trace| trace.any(prepares)));
    needed.map(Step::text).collect()
}

fn is_bun_test(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(stem, extension)| {
        ["js", "jsx", "ts", "tsx"].contains(&extension)
            && [".test", "_test", ".spec", "_spec"].iter().any(|suffix| stem.ends_with(suffix))
    })
}
