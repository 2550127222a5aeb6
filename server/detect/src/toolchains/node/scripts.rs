//! Traces a package's scripts through each other, down to the programs that they run.

use std::collections::BTreeSet;

use super::members::Package;
use crate::globs::is_listed;
use crate::paths::join;
use crate::shell::{self, Step, unquote};
use crate::values::keys;

const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
const LAUNCHERS: [&str; 6] = ["npx", "pnpx", "bunx", "cross-env", "nyc", "c8"];
const MEMBER_OPTIONS: [&str; 8] =
    ["--filter", "-F", "--workspace", "--dir", "-C", "--cwd", "--prefix", "workspace"];

/// The root package, then the members.
pub(super) struct Scripts<'a>(pub &'a [Package<'a>]);

/// The scripts and programs that a command ends up running.
#[derive(Default)]
pub(super) struct Trace {
    /// Each program's `folder` is relative to the workspace.
    pub programs: Vec<Step>,
    /// The folder and name of each script on the way, outermost first.
    pub scripts: Vec<(String, String)>,
}

impl Scripts<'_> {
    pub fn of_script(&self, folder: &str, name: &str) -> Trace {
        let mut trace = Trace::default();
        self.enter(folder, name, &[], &mut trace);
        trace
    }

    pub fn of_step(&self, step: &Step) -> Trace {
        let mut trace = Trace::default();
        self.trace_step(step.clone(), &mut trace);
        trace
    }

    fn package(&self, folder: &str) -> Option<&Package<'_>> {
        self.0.iter().find(|package| package.folder == folder)
    }

    fn text(&self, folder: &str, name: &str) -> Option<&str> {
        self.package(folder)?.manifest["scripts"][name].as_str()
    }

    fn enter(&self, folder: &str, name: &str, arguments: &[&str], trace: &mut Trace) {
        let key = (folder.to_owned(), name.to_owned());
        let Some(text) = self.text(folder, name).filter(|_| !trace.scripts.contains(&key)) else { return };
        trace.scripts.push(key);
        self.enter(folder, &format!("pre{name}"), &[], trace);
        for step in shell::parse(&shell::command(text, arguments), &Step::at(folder)) {
            self.trace_step(step, trace);
        }
    }

    fn trace_step(&self, step: Step, trace: &mut Trace) {
        let arguments = step.arguments();
        let operands = shell::without(&arguments, &["-*"], &MEMBER_OPTIONS);
        match step.program() {
            "" => {}
            program if LAUNCHERS.contains(&program) => {
                let options = shell::without(&arguments, &["-*"], &["--exclude", "--reporter", "-r", "-p"]);
                let start = arguments.iter().position(|word| Some(word) == options.first());
                let mut inner = step.with_words(&arguments[start.unwrap_or(arguments.len())..]);
                shell::take_assignments(&mut inner);
                self.trace_step(inner, trace);
            }
            "run-s" | "run-p" | "npm-run-all" | "npm-run-all2" | "concurrently" => {
                let names =
                    self.package(&step.folder).into_iter().flat_map(|it| keys(&it.manifest["scripts"]));
                let patterns: Vec<String> = operands
                    .iter()
                    .map(|word| unquote(word).rsplit(' ').next().unwrap_or_default())
                    .map(|pattern| {
                        pattern.trim_start_matches("npm:").trim_start_matches("pnpm:").replace(':', "/")
                    })
                    .collect();
                let patterns: Vec<&str> = patterns.iter().map(String::as_str).collect();
                for name in names.filter(|name| is_listed(&patterns, &name.replace(':', "/"))) {
                    self.enter(&step.folder, name, &[], trace);
                }
                // It may also run commands that are not scripts, so record it as a step that cannot be copied.
                trace.programs.push(Step { is_plain: false, ..step.with_words(&[step.program()]) });
            }
            "turbo" | "lerna" | "nx" => {
                for member in &self.0[1..] {
                    operands.iter().for_each(|name| self.enter(member.folder, name, &[], trace));
                }
                trace.programs.push(step);
            }
            program if MANAGERS.contains(&program) && !step.runs("bun test") => {
                self.trace_manager(&step, &operands, trace)
            }
            _ => trace.programs.push(step),
        }
    }

    fn trace_manager(&self, step: &Step, operands: &[&str], trace: &mut Trace) {
        let verbs = ["run", "run-script", "exec", "x", "workspaces", "foreach"];
        let Some(&name) = operands.iter().find(|word| !verbs.contains(word)) else { return };
        let arguments = step.arguments();
        let (options, rest) =
            arguments.split_at(arguments.iter().rposition(|word| *word == name).unwrap_or_default());
        let passed = shell::without(
            &rest[1..],
            &["--", "--workspaces", "--if-present", "-ws"],
            &["--workspace", "-w"],
        );
        let is_exec = options.contains(&"exec") || options.contains(&"x");

        let folders = self.folders(step, options);
        if !is_exec && folders.iter().any(|folder| self.text(folder, name).is_some()) {
            folders.iter().for_each(|folder| self.enter(folder, name, &passed, trace));
        } else if is_exec || (!step.runs("npm") && !["install", "i", "ci", "add"].contains(&name)) {
            for folder in folders {
                self.trace_step(Step { folder, ..step.with_words(rest) }, trace);
            }
        }
    }

    /// The folders in which a manager runs a script. A filter that is not understood selects every member.
    fn folders(&self, step: &Step, options: &[&str]) -> BTreeSet<String> {
        let mut selectors = step
            .with_words(options)
            .values(&MEMBER_OPTIONS)
            .iter()
            .map(|it| unquote(it).to_owned())
            .collect::<Vec<_>>();
        if step.runs("npm") {
            selectors.extend(step.values(&["-w", "--workspace", "--prefix"]).into_iter().map(str::to_owned));
        }
        let is_all = options.iter().any(|word| ["-r", "--recursive", "workspaces"].contains(word))
            || step.has_any(&["--workspaces", "-ws"]);
        if selectors.is_empty() && !is_all {
            return BTreeSet::from([step.folder.clone()]);
        }
        let globs: Vec<&str> = selectors.iter().map(String::as_str).collect();
        let is_selected = |member: &&Package| {
            is_listed(&globs, member.folder)
                || member.manifest["name"].as_str().is_some_and(|name| is_listed(&globs, name))
        };
        let members = &self.0[1..];
        let selected: BTreeSet<String> =
            members.iter().filter(is_selected).map(|it| it.folder.to_owned()).collect();
        match (selected.is_empty(), members.is_empty()) {
            (false, _) => selected,
            (true, false) => members.iter().map(|member| member.folder.to_owned()).collect(),
            (true, true) => globs.iter().map(|folder| join(&step.folder, folder)).collect(),
        }
    }
}
