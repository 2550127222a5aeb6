//! Go modules and workspaces.

use super::project::{Project, file_name, quote};
use super::recipe::{Kind, Recipe};
use super::shell::{self, Step};
use super::suite::{self, Suite};

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    if !project.has_any(&["go.mod", "go.work"]) {
        return None;
    }
    let mut recipe = Recipe::new("Go");
    let has_dependencies = project.files().any(|path| file_name(path) == "go.sum");
    if has_dependencies && !project.has("vendor/modules.txt") {
        recipe.setup.push("go mod download".to_owned());
    }
    // `./...` stops at the border of a module, so each module of a workspace is named.
    let mut patterns: Vec<String> =
        workspace_modules(project).map(|module| quote(&format!("{module}/..."))).collect();
    if patterns.is_empty() && project.has("go.mod") {
        patterns.push("./...".to_owned());
    }
    if patterns.is_empty() {
        project.warn("go.work", "uses no module of this repository. Fix it, or add its gates by hand.");
        return Some(recipe);
    }
    recipe.members = workspace_modules(project).collect();
    let packages = patterns.join(" ");
    add_checks(project, &mut recipe, &packages);
    let found = suite::choose(project, |step| {
        step.runs("go test") && !step.words.iter().any(|word| is_partial(word))
    });
    let command = found.and_then(|found| declared_test(found.step)).unwrap_or(format!("go test {packages}"));
    Suite::new(found, command).add_to(project, &mut recipe);
    Some(recipe)
}

fn add_checks(project: &Project, recipe: &mut Recipe, packages: &str) {
    // `gofmt` is mostly called inside `$(…)`, as it passes whatever it finds.
    let checks_format =
        project.declared().any(|found| found.step.text().contains("gofmt") || found.step.runs("go fmt"));
    if checks_format && !project.has_folder("vendor") {
        recipe.format("gofmt", "! gofmt -l . | grep .", "gofmt -w .");
    }
    if project.declares("go vet") {
        recipe.check(Kind::Lint, "vet", format!("go vet {packages}"));
    }
    if project.declares("golangci-lint run") || project.files().any(|path| path.starts_with(".golangci.")) {
        recipe.check(Kind::Lint, "golangci", "golangci-lint run");
    }
    if project.declares("staticcheck") {
        recipe.check(Kind::Lint, "staticcheck", format!("staticcheck {packages}"));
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
