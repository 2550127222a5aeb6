//! The commands that make a Python project's environment, and that run programs in it.

use super::environment::{Environment, Manager};
use super::requirements::List;
use crate::shell::{self, quote};
use crate::values::strings;

/// The environment gets its own `.gitignore`, so that it is never committed as an agent's work.
const CREATE_VENV: &str = "python3 -m venv .venv && echo '*' > .venv/.gitignore";
const VENV_PYTHON: &str = ".venv/bin/python";

impl Environment<'_> {
    /// What goes before the name of an installed program.
    pub fn runner(&self) -> &'static str {
        match self.manager {
            Manager::Uv => "uv run --no-sync ",
            Manager::Poetry => "poetry run ",
            Manager::Pdm => "pdm run ",
            Manager::Pipenv => "pipenv run ",
            Manager::Pip => ".venv/bin/",
        }
    }

    pub fn python(&self) -> String {
        match self.manager {
            Manager::Uv => {
                let with: String =
                    self.packages.iter().map(|package| format!("--with {} ", quote(package))).collect();
                format!("{}{with}python", self.runner())
            }
            Manager::Pip if self.pip_arguments().is_empty() => {
                if self.has_src_layout() { "PYTHONPATH=src python3" } else { "python3" }.to_owned()
            }
            _ => format!("{}python", self.runner()),
        }
    }

    pub fn setup(&self) -> Vec<String> {
        let with = |start: &str, group: &str, extra: &str| {
            let options = self.chosen.iter().filter_map(|list| match list {
                List::Group(name) if name == "dev" && self.manager == Manager::Uv && self.syncs_dev() => None,
                List::Group(name) => Some(format!("{group} {}", quote(name))),
                List::Extra(name) => Some(format!("{extra} {}", quote(name))),
                List::Main | List::File(_) => None,
            });
            shell::command(start, &options.collect::<Vec<_>>())
        };
        let mut arguments: Vec<String> = self.packages.iter().map(|package| quote(package)).collect();
        let mut setup = match self.manager {
            Manager::Uv => return vec![with(&self.uv_sync(), "--group", "--extra")],
            Manager::Poetry => vec![with("poetry install --no-interaction", "--with", "--extras")],
            Manager::Pdm => vec![with("pdm sync", "--group", "--group")],
            Manager::Pipenv if self.project.has("Pipfile.lock") => {
                vec!["mkdir -p .venv && pipenv sync --dev".to_owned()]
            }
            Manager::Pipenv => vec!["mkdir -p .venv && pipenv install --dev --skip-lock".to_owned()],
            Manager::Pip => {
                arguments = self.pip_arguments();
                Vec::from_iter(
                    (!arguments.is_empty() || !self.tools.is_empty()).then(|| CREATE_VENV.to_owned()),
                )
            }
        };
        let python = if self.manager == Manager::Pip { VENV_PYTHON.to_owned() } else { self.python() };
        let install = format!("{python} -m pip install");
        if arguments.iter().any(|argument| argument.starts_with("--group")) {
            setup.push(format!("{install} 'pip>=25.1'"));
        }
        // Install files with hashes separately, since pip then demands a hash for everything in the command.
        let has_hashes = |argument: &String| {
            argument.strip_prefix("-r ").is_some_and(|path| self.project.mentions(path, "--hash="))
        };
        let (hashed, plain): (Vec<String>, Vec<String>) = arguments.into_iter().partition(has_hashes);
        setup.extend(
            [hashed, plain].iter().filter(|list| !list.is_empty()).map(|list| shell::command(&install, list)),
        );
        // A checker that cannot be installed should fail its own gate, and not the setup.
        let tools = &self.tools;
        setup.extend((!tools.is_empty()).then(|| shell::command(&install, tools) + " || true"));
        setup
    }

    fn syncs_dev(&self) -> bool {
        let defaults = &self.manifest["tool"]["uv"]["default-groups"];
        !defaults.is_array() || strings(defaults).any(|name| name == "dev")
    }

    fn uv_sync(&self) -> String {
        let is_locked = self.project.has("uv.lock") || (self.is_member && self.project.root().has("uv.lock"));
        let is_workspace = self.is_member || self.manifest["tool"]["uv"].get("workspace").is_some();
        // `--locked` refuses a lock file that was made with other user settings, so it is used only if CI uses
        // it.
        let is_strict =
            self.project.declared().any(|found| found.step.runs("uv sync") && found.step.has("--locked"));
        let mode = if is_strict { "--locked" } else { "--frozen" };
        // Members share one environment, so none may remove what another asked for.
        let options = [(is_locked, mode), (is_workspace, "--all-packages"), (self.is_member, "--inexact")];
        shell::command(
            "uv sync",
            &options.iter().filter(|(applies, _)| *applies).map(|(_, option)| option).collect::<Vec<_>>(),
        )
    }

    fn has_src_layout(&self) -> bool {
        self.project.files().any(|path| path.starts_with("src/") && path.ends_with(".py"))
    }

    fn pip_arguments(&self) -> Vec<String> {
        let (project, manifest) = (self.project, self.manifest);
        let extras: Vec<&str> = self
            .chosen
            .iter()
            .filter_map(|list| if let List::Extra(name) = list { Some(name.as_str()) } else { None })
            .collect();
        let is_package = project.has("setup.py")
            || manifest.get("build-system").is_some()
            || (manifest.get("project").is_some() && (self.has_src_layout() || self.installs_itself));
        let has_dependencies = strings(&manifest["project"]["dependencies"]).next().is_some()
            || strings(&manifest["project"]["dynamic"]).any(|field| field == "dependencies")
            || ["setup.py", "setup.cfg"].iter().any(|path| project.mentions(path, "install_requires"));
        let is_installed = is_package
            && (has_dependencies || self.has_src_layout() || self.installs_itself || !extras.is_empty());

        let mut arguments = Vec::new();
        for list in &self.chosen {
            let listed = self
                .offered
                .iter()
                .filter(|(offered, _)| offered == list)
                .flat_map(|(_, requirements)| requirements);
            match list {
                List::File(path) => arguments.push(format!("-r {}", quote(path))),
                List::Group(name) if manifest["dependency-groups"].get(name).is_some() => {
                    arguments.push(format!("--group {}", quote(name)))
                }
                List::Main | List::Extra(_) if is_installed => {}
                _ => arguments.extend(listed.map(|requirement| quote(requirement))),
            }
        }
        if is_installed {
            let target = if extras.is_empty() { ".".to_owned() } else { format!(".[{}]", extras.join(",")) };
            arguments.push(format!("-e {}", quote(&target)));
            if manifest["build-system"]["build-backend"]
                .as_str()
                .is_none_or(|name| name.contains("setuptools"))
            {
                project.expect_ignored("*.egg-info");
            }
        }
        arguments.extend(self.packages.iter().map(|package| quote(package)));
        arguments
    }
}
