//! Go modules and workspaces.

use crate::paths::file_name;
use crate::project::Project;
use crate::proposal::{GateKind, Proposal};
use crate::shell::{self, Step, quote};
use crate::suite::{self, Suite};

pub(crate) fn detect(project: &Project) -> Option<Proposal> {
    if !project.has_any(&["go.mod", "go.work"]) {
        return None;
    }
    let mut proposal = Proposal::new("Go");
    let has_dependencies = project.files().any(|path| file_name(path) == "go.sum");
    if has_dependencies && !project.has("vendor/modules.txt") {
        proposal.setup.push("go mod download".to_owned());
    }
    // `./...` does not enter other modules, so each module of a workspace is named.
    let mut patterns: Vec<String> =
        workspace_modules(project).map(|module| quote(&format!("{module}/..."))).collect();
    if patterns.is_empty() && project.has("go.mod") {
        patterns.push("./...".to_owned());
    }
    if patterns.is_empty() {
        project.warn("go.work", "uses no module of this repository. Fix it, or add its gates by hand.");
        return Some(proposal);
    }
    proposal.members = workspace_modules(project).collect();
    let packages = patterns.join(" ");
    add_checks(project, &mut proposal, &packages);
    let found = suite::choose(project, |step| {
        step.runs("go test") && !step.words.iter().any(|word| is_partial(word))
    });
    let command = found.and_then(|found| declared_test(found.step)).unwrap_or(format!("go test {packages}"));
    Suite::new(found, command).add_to(project, &mut proposal);
    Some(proposal)
}

fn add_checks(project: &Project, proposal: &mut Proposal, packages: &str) {
    // Search the whole text: `gofmt` exits with 0 whatever it finds, so scripts mostly call it inside `$(…)`.
    let checks_format =
        project.declared().any(|found| found.step.text().contains("gofmt") || found.step.runs("go fmt"));
    if checks_format && !project.has_folder("vendor") {
        proposal.format("gofmt", "! gofmt -l . | grep .", "gofmt -w .");
    }
    if project.declares("go vet") {
        proposal.check(GateKind::Lint, "vet", format!("go vet {packages}"));
    }
    if project.declares("golangci-lint run") || project.files().any(|path| path.starts_with(".golangci.")) {
        proposal.check(GateKind::Lint, "golangci", "golangci-lint run");
    }
    if project.declares("staticcheck") {
        proposal.check(GateKind::Lint, "staticcheck", format!("staticcheck {packages}"));
    }
}

fn is_partial(word: &str) -> bool {
    ["-bench", "-fuzz", "-run"].iter().any(|option| word.starts_with(option)) || word.contains("integration")
}

/// The project's packages and options, without reports and the race detector, which needs a C compiler.
fn declared_test(step: &Step) -> Option<String> {
    let reports = ["-coverprofile", "-covermode", "-coverpkg"];
    let arguments =
        shell::without(&step.arguments()[1..], &["-v", "-race", "--race", "-cover", "-json"], &reports);
    let names_packages = arguments.iter().any(|word| word.starts_with("./"));
    (step.is_plain && names_packages).then(|| shell::command("go test", &arguments))
}

/// The folders that `go.work` uses, as `.` or `./name`.
fn workspace_modules(project: &Project) -> impl Iterator<Item = String> {
    project.lines("go.work").filter_map(|line| {
        let line = line.split("//").next()?;
        let folder = line.strip_prefix("use ").unwrap_or(line).trim_matches([' ', '\t', '"', '(', ')']);
        match folder.trim_end_matches('/').trim_start_matches("./") {
            "." => Some(".".to_owned()),
            folder => project.has(&format!("{folder}/go.mod")).then(|| format!("./{folder}")),
        }
    })
}
