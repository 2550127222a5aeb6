//! Replaces a step that only calls other commands, such as `make test` or `uv run`, with those commands.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::target::Targets;
use super::{just, make, nox, tox};
use crate::paths::join;
use crate::project::Project;
use crate::shell::{self, Step, unquote};

const MAX_DEPTH: usize = 12;
const MAX_STEPS: usize = 1000;

/// Programs that run the rest of their line, and their options that take a value.
const WRAPPERS: [(&str, &[&str]); 11] = [
    (
        "uv run",
        &[
            "--group",
            "--only-group",
            "--extra",
            "--with*",
            "--python",
            "-p",
            "--package",
            "--env-file",
            "--directory",
            "--project",
            "--resolution",
        ],
    ),
    ("uv tool run", &["--with", "--from", "--python"]),
    ("uvx", &["--with", "--from", "--python"]),
    ("pipx run", &["--spec", "--python"]),
    ("poetry run", &[]),
    ("pdm run", &[]),
    ("pipenv run", &[]),
    ("bundle exec", &[]),
    ("coverage run", &["--source", "--rcfile", "--include", "--omit", "--data-file", "--context"]),
    ("python", &["-W", "-X"]),
    ("php", &["-d"]),
];

/// The Makefiles and justfiles that have been parsed, by path.
pub(super) type Files = RefCell<BTreeMap<String, Rc<Targets>>>;

struct Expansion<'a> {
    root: &'a Project<'a>,
    files: &'a Files,
    /// The targets and scripts that have been expanded. Each is expanded once, so recursion ends.
    entered: BTreeSet<(String, String)>,
    steps: Vec<Step>,
}

pub(super) fn flatten(root: &Project, files: &Files, steps: Vec<Step>) -> Vec<Step> {
    let mut expansion = Expansion { root, files, entered: BTreeSet::new(), steps: Vec::new() };
    steps.into_iter().for_each(|step| expansion.add(step, 0));
    expansion.steps
}

/// What a command runs in the project's folder. A target that does not exist runs nothing.
pub(crate) fn steps_of(project: &Project, command: &str) -> Vec<Step> {
    flatten(&project.root(), &Files::default(), shell::parse(command, &Step::at(project.folder())))
}

impl Expansion<'_> {
    fn add(&mut self, step: Step, depth: usize) {
        if depth > MAX_DEPTH || self.steps.len() >= MAX_STEPS || step.words.is_empty() {
            return;
        }
        if let Some(inner) = unwrap(&step) {
            if step.runs("uv run") {
                // The options of `uv run` also say what to install, so record them as a `uv sync`.
                let options = &step.words[2..step.words.len() - inner.words.len()];
                self.steps.push(inner.with_words(&[&["uv".to_owned(), "sync".to_owned()], options].concat()));
            }
            return self.add(inner, depth + 1);
        }
        match step.program() {
            "make" | "gmake" => self.add_targets(&step, &make::FILES, make::targets, depth),
            "just" => self.add_targets(&step, &just::FILES, just::targets, depth),
            "tox" => {
                let named =
                    step.values(&["-e", "-f"]).into_iter().flat_map(|names| unquote(names).split(','));
                let names: Vec<&str> = named.collect();
                for name in if names.is_empty() { vec!["py"] } else { names } {
                    self.add_named(&step, name, depth, |root| tox::script(root, &step.folder, name));
                }
            }
            "nox" => {
                let noxfile = join(&step.folder, "noxfile.py");
                for session in step.values(&["-s", "-e", "--session", "--sessions"]) {
                    // `tests-3.12` and `tests(django='5')` are forms of one session.
                    let parts = unquote(session).split('(').next().unwrap_or_default().split('-');
                    let name = parts.take_while(|part| shell::is_name(part)).collect::<Vec<_>>().join("_");
                    self.add_named(&step, &name, depth, |root| nox::script(root.text(&noxfile)?, &name));
                }
            }
            _ => match self.script_file(&step) {
                Some((path, text)) => self.add_named(&step, &path, depth, |_| Some(text)),
                None => self.steps.push(step),
            },
        }
    }

    fn add_named(
        &mut self,
        caller: &Step,
        name: &str,
        depth: usize,
        script: impl FnOnce(&Project) -> Option<String>,
    ) {
        if self.entered.insert((join(&caller.folder, caller.program()), name.to_owned())) {
            // A computed argument of the caller does not change the commands inside.
            let start = Step { is_plain: true, ..caller.clone() };
            let steps = shell::parse(&script(self.root).unwrap_or_default(), &start);
            steps.into_iter().for_each(|step| self.add(step, depth + 1));
        }
    }

    fn add_targets(&mut self, step: &Step, names: &[&str], parse: fn(&str) -> Targets, depth: usize) {
        let folder = join(&step.folder, step.values(&["-C", "--directory"]).first().unwrap_or(&""));
        let Some(path) = names.iter().map(|name| join(&folder, name)).find(|path| self.root.has(path)) else {
            return;
        };
        let parsed = || Rc::new(parse(self.root.text(&path).unwrap_or_default()));
        let targets = Rc::clone(self.files.borrow_mut().entry(path.clone()).or_insert_with(parsed));
        let start = Step { folder, is_plain: true, ..step.clone() };
        for name in shell::without(&step.arguments(), &["-*"], &["-C", "--directory"]) {
            let Some(target) = targets.get(name) else { continue };
            if !self.entered.insert((path.clone(), name.to_owned())) {
                continue;
            }
            for prerequisite in &target.prerequisites {
                self.add(start.with_words(&[step.program(), prerequisite]), depth + 1);
            }
            for script in &target.scripts {
                shell::parse(script, &start).into_iter().for_each(|inner| self.add(inner, depth + 1));
            }
        }
    }

    /// The path and text of the shell script that a step runs, if it was read.
    fn script_file(&self, step: &Step) -> Option<(String, String)> {
        let is_shell = ["sh", "bash"].contains(&step.program());
        let name = step.words.iter().skip(usize::from(is_shell)).find(|word| !word.starts_with('-'))?;
        let path = join(&step.folder, name);
        let text = self.root.text(&path).filter(|_| is_shell || name.contains('/'))?;
        let first_line = text.lines().next()?;
        (!first_line.starts_with("#!") || first_line.contains("sh")).then(|| (path, text.to_owned()))
    }
}

/// The command inside a wrapper. `python -m pytest` gives `pytest`, and `python a.py` gives `a.py`.
fn unwrap(step: &Step) -> Option<Step> {
    let unversioned = domain::paths::program_name(step.program().split('$').next()?);
    let (wrapper, options) =
        WRAPPERS.iter().find(|(wrapper, _)| step.runs(wrapper) || unversioned == *wrapper)?;
    let mut rest = &step.words[wrapper.split(' ').count()..];
    // A variable before the command is assumed to hold options.
    while let [option, after @ ..] = rest
        && option.starts_with(['-', '$'])
    {
        if option == "-c" {
            return None;
        }
        let takes_value = shell::without(&[option, "value"], &[], options).is_empty();
        rest = after.get(usize::from(takes_value)..)?;
    }
    let mut inner = step.with_words(rest);
    let own_options = step.with_words(&step.words[..step.words.len() - rest.len()]);
    inner.folder = join(&step.folder, own_options.values(&["--directory"]).first().unwrap_or(&""));
    Some(inner).filter(|inner| !inner.words.is_empty())
}
