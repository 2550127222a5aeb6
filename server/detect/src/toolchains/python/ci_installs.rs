//! Installs for the gates what the project's own test job installs.

use super::environment::{Environment, Manager};
use super::requirements::{self, List};
use crate::paths::join;
use crate::shell::{self, Step, unquote};

/// What CI installs for itself and not for the tests.
const CI_PACKAGES: [&str; 14] = [
    "pip",
    "setuptools",
    "wheel",
    "uv",
    "poetry",
    "pdm",
    "pipenv",
    "hatch",
    "tox",
    "nox",
    "codecov",
    "coveralls",
    "twine",
    "pre-commit",
];

impl Environment<'_> {
    /// Installs what a step of the test job installs.
    pub fn add_installs_of(&mut self, step: &Step) {
        let is_pip = ["pip install", "pip3 install", "uv pip install"].iter().any(|start| step.runs(start));
        let is_sync = ["uv sync", "poetry install", "poetry sync", "pdm install", "pdm sync"]
            .iter()
            .any(|start| step.runs(start));
        if !(is_pip || is_sync) || step.folder != self.project.folder() {
            return;
        }
        let names = |options: &[&str]| {
            step.values(options)
                .into_iter()
                .flat_map(|it| unquote(it).split([',', ' ']))
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        let mut lists: Vec<List> =
            names(&["--group", "--only-group", "--with", "-G"]).into_iter().map(List::Group).collect();
        lists.extend(names(&["--extra", "--extras", "-E", "-G"]).into_iter().map(List::Extra));
        let all = self.offered.iter().map(|(list, _)| list.clone());
        lists.extend(all.filter(|list| match list {
            List::Extra(_) => step.has("--all-extras"),
            List::Group(_) => step.has("--all-groups"),
            List::Main | List::File(_) => false,
        }));
        lists.retain(|list| !matches!(list, List::Group(name) if CI_PACKAGES.contains(&name.as_str())));
        lists.retain(|list| self.offered.iter().any(|(offered, _)| offered == list));
        if is_pip {
            lists.extend(self.add_pip_arguments(step));
        }
        lists.into_iter().for_each(|list| self.choose(list));
    }

    fn add_pip_arguments(&mut self, step: &Step) -> Vec<List> {
        let is_pip = self.manager == Manager::Pip;
        let files = step.values(&["-r", "--requirement"]).into_iter().map(|path| join("", path));
        let mut lists: Vec<List> =
            files.filter(|path| is_pip && self.project.has(path)).map(List::File).collect();
        let flags = [
            "-e",
            "--editable",
            "-U",
            "--upgrade",
            "-q",
            "--quiet",
            "--system",
            "--user",
            "--pre",
            "--no-*",
            "--disable-*",
        ];
        for operand in
            shell::without(&shell::without(&step.arguments(), &flags, &[]), &["pip", "install"], &["-*"])
        {
            let (operand, name) = (unquote(operand), requirements::name(unquote(operand)));
            if operand == "." || operand.starts_with(".[") {
                self.installs_itself = true;
                let extras = operand.trim_matches(['.', '[', ']']).split(',').map(str::trim);
                let extras = extras
                    .filter(|extra| shell::is_name(&extra.replace('-', "_")))
                    .map(|extra| List::Extra(extra.to_owned()));
                // Under pip, keep unknown extras: those in `setup.py` are not read, and a wrong one is only a
                // warning.
                lists.extend(
                    extras.filter(|extra| is_pip || self.offered.iter().any(|(list, _)| list == extra)),
                );
            } else if step.is_plain && !operand.contains(['/', '*']) && !name.is_empty() {
                let is_for_ci =
                    CI_PACKAGES.iter().any(|tool| name == *tool || name.starts_with(&format!("{tool}-")));
                if !is_for_ci && !self.take_from_lists(&name) {
                    self.packages.push(operand.to_owned());
                }
            }
        }
        lists
    }
}
