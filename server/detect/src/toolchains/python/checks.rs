//! The formatters, linters and type checkers of a Python project.

use serde_json::Value;

use super::environment::Environment;
use super::requirements;
use crate::job::JobStep;
use crate::paths::{is_within, join, parent};
use crate::project::Project;
use crate::proposal::{GateKind, Proposal};
use crate::shell::{self, unquote};

/// Options that edit files or only shape a report. A format check gets its `--check` back.
const DROPPED_FLAGS: [&str; 10] = [
    "--fix",
    "--no-fix",
    "--unsafe-fixes",
    "--show-fixes",
    "--exit-non-zero-on-*",
    "--check",
    "--check-only",
    "--diff",
    "--install-types",
    "--non-interactive",
];

struct Tool {
    /// The program, which is also its package, and the subcommand.
    command: &'static str,
    kind: GateKind,
    /// Its settings files. If this is empty, the tool gets a gate only when a declared step runs it.
    files: &'static [&'static str],
}

const TOOLS: [Tool; 9] = [
    Tool { command: "ruff format", kind: GateKind::Format, files: &[] },
    Tool { command: "isort", kind: GateKind::Format, files: &[] },
    Tool { command: "black", kind: GateKind::Format, files: &[] },
    Tool { command: "ruff check", kind: GateKind::Lint, files: &["ruff.toml", ".ruff.toml"] },
    Tool { command: "flake8", kind: GateKind::Lint, files: &[".flake8"] },
    Tool { command: "pylint", kind: GateKind::Lint, files: &[] },
    Tool { command: "mypy", kind: GateKind::Typecheck, files: &["mypy.ini", ".mypy.ini"] },
    Tool { command: "pyright", kind: GateKind::Typecheck, files: &["pyrightconfig.json"] },
    Tool { command: "ty check", kind: GateKind::Typecheck, files: &[] },
];

pub(super) fn add(
    project: &Project,
    manifest: &Value,
    environment: &mut Environment,
    proposal: &mut Proposal,
) {
    for tool in &TOOLS {
        let (package, verb) = tool.command.split_at(tool.command.find(' ').unwrap_or(tool.command.len()));
        let steps = || {
            project
                .jobs()
                .iter()
                .flat_map(|job| job.steps_in_context())
                .filter(|found| found.step.runs(tool.command))
        };
        let declared = steps().find_map(|found| Some((found, arguments(project, tool, found)?)));
        let is_named = steps().any(|found| found.step.folder == project.folder());
        // Pyright's settings are often only for an editor.
        let is_enforced = is_named
            || (is_configured(project, manifest, tool, package)
                && (package != "pyright" || environment.offers(package)));
        let mut arguments = match &declared {
            Some((_, arguments)) => arguments.clone(),
            None if is_enforced => default_arguments(project, manifest, package),
            None => continue,
        };
        if package == "flake8" && !arguments.iter().any(|word| project.has_folder(word.trim_end_matches('/')))
        {
            arguments.push("--extend-exclude=.venv".to_owned());
        }

        if package == "ruff" {
            arguments.extend(without_submodules(project));
        }

        let installs = declared.iter().flat_map(|(found, _)| found.before).filter(|step| step.has("install"));
        let pinned = installs
            .flat_map(|step| &step.words)
            .map(|word| unquote(word))
            .rfind(|word| requirements::name(word) == package && !word.contains('$'));
        // Stubs and plugins are often in a file of their own.
        let install = declared
            .as_ref()
            .and_then(|(found, _)| found.before.iter().rfind(|step| step.runs("pip install")));
        install.iter().flat_map(|step| step.values(&["-r"])).for_each(|path| environment.add_tool_file(path));
        let start = environment.tool(package, pinned.unwrap_or(package)) + verb;
        match tool.command {
            // Ruff's settings can turn fixing on.
            "ruff check" => {
                proposal.check(tool.kind, package, shell::command(&format!("{start} --no-fix"), &arguments))
            }
            _ if tool.kind == GateKind::Format => {
                proposal.format(
                    package,
                    shell::command(&format!("{start} --check"), &arguments),
                    shell::command(&start, &arguments),
                );
            }
            _ => proposal.check(tool.kind, package, shell::command(&start, &arguments)),
        }
    }
}

/// A step's arguments as seen from the project. A step at the root counts if it checks this project.
fn arguments(project: &Project, tool: &Tool, found: JobStep) -> Option<Vec<String>> {
    let step = Some(found.step).filter(|step| step.is_plain && !step.has("--exit-zero"))?;
    let own = &step.arguments()[tool.command.matches(' ').count()..];
    let words = shell::without(own, &DROPPED_FLAGS, &["--output-format", "--junit-xml"]);
    if step.folder == project.folder() {
        return Some(words.into_iter().map(str::to_owned).collect());
    }
    let rebase = |word: &str| match word {
        _ if word.starts_with('-') || word == "." => Some(word.to_owned()),
        _ if is_within(&join("", word), project.folder()) => {
            Some(format!(".{}", &join("", word)[project.folder().len()..]))
        }
        _ => None,
    };
    words.into_iter().map(rebase).collect::<Option<_>>().filter(|_| step.folder.is_empty())
}

/// pre-commit passes only the project's own files, but Ruff on its own walks into submodules.
fn without_submodules(project: &Project) -> Option<String> {
    let folders = project.submodules();
    let setting = format!("extend-exclude={}", Value::from(folders.as_slice()));
    (!folders.is_empty()).then(|| format!("--config {}", shell::word(&setting)))
}

fn is_configured(project: &Project, manifest: &Value, tool: &Tool, package: &str) -> bool {
    let in_section =
        ["setup.cfg", "tox.ini"].iter().any(|file| project.mentions(file, &format!("[{package}]")));
    !tool.files.is_empty()
        && (project.has_any(tool.files) || in_section || manifest["tool"].get(package).is_some())
}

fn default_arguments(project: &Project, manifest: &Value, package: &str) -> Vec<String> {
    let in_ini = ["mypy.ini", ".mypy.ini", "setup.cfg"]
        .iter()
        .any(|file| project.lines(file).any(|line| line.starts_with("files")));
    let names_files =
        in_ini || ["files", "packages"].iter().any(|key| manifest["tool"]["mypy"].get(key).is_some());
    match package {
        "mypy" if names_files => Vec::new(),
        "mypy" | "pylint" if project.has_folder("src") => vec!["src".to_owned()],
        "mypy" | "pylint" => {
            let folders = project.files().filter(|path| path.ends_with("/__init__.py")).map(parent);
            let packages: Vec<String> = folders
                .filter(|name| shell::is_name(name) && !name.starts_with("test"))
                .map(str::to_owned)
                .collect();
            if packages.is_empty() { vec![".".to_owned()] } else { packages }
        }
        "black" | "isort" => vec![".".to_owned()],
        _ => Vec::new(),
    }
}
