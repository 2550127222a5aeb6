//! What a worker and the Architect are told.

use std::collections::BTreeSet;

use api::checklist::{Checklist, Item};
use api::config::{Config, Gate, Service};
use api::{SpecField, TaskSpec, text};
use serde_json::Value;

use crate::Task;
use crate::paths::PathSet;

/// The tasks around this one that the agent should know of.
pub struct TaskContext {
    pub parent: Option<Task>,
    /// Prerequisites, and steps of earlier plans that merged, each with the files that it changed.
    pub merged: Vec<(Task, Vec<String>)>,
    /// The warnings of the run that this one continues.
    pub warnings: Vec<String>,
}

struct Prompt(String);

impl Prompt {
    /// What every role is told about a task.
    fn about(task: &Task, context: &TaskContext) -> Self {
        let mut prompt =
            Self(format!("# Task {}: {}\n\n{}\n", task.id, task.title, task.spec.objective.trim()));
        prompt.spec(&task.spec);
        if let Some(parent) = &context.parent {
            let criteria = bullets(&parent.spec.acceptance_criteria);
            prompt.section(
                "The larger goal (do only your own step of it)",
                format!("{}\n\n{criteria}", parent.spec.objective),
            );
            prompt.section("What people said about the larger goal", bullets(&parent.next_run.feedback));
        }
        let merged = |(done, files): &(Task, Vec<String>)| match (&done.report, &files[..]) {
            (Some(report), _) => format!("{}: {}\n{report}", done.id, done.title),
            (_, []) => format!("{}: {}", done.id, done.title),
            (_, files) => format!("{}: {} (changed {})", done.id, done.title, text::list(files)),
        };
        prompt.section("Already merged", bullets(context.merged.iter().map(merged)));
        let paths = if task.scope.is_guessed() {
            "The plan expects changes in these paths"
        } else {
            "Change only these paths"
        };
        prompt.section(paths, bullets(task.scope.paths()));
        if let Some(failure) = &task.failure {
            let evidence = failure.evidence.as_deref().map(fenced).unwrap_or_default();
            prompt.section("The last attempt failed", format!("{}\n\n{evidence}", failure.detail));
        }
        prompt.section("Warnings about the last attempt", bullets(&context.warnings));
        prompt.section("What people said", bullets(&task.next_run.feedback));
        prompt
    }

    fn spec(&mut self, spec: &TaskSpec) {
        for &field in SpecField::ALL
            .iter()
            .filter(|field| !matches!(field, SpecField::Workspace | SpecField::Objective))
        {
            self.section(field.label(), bullets(spec.entries(field)));
        }
    }

    fn section(&mut self, heading: &str, body: String) {
        if !body.is_empty() {
            self.0.push_str(&format!("\n## {heading}\n\n{}\n", body.trim_end()));
        }
    }

    /// A prompt may be passed as an argument, which cannot hold a NUL.
    fn finish(self) -> String {
        self.0.replace('\0', "")
    }
}

pub fn worker(task: &Task, context: &TaskContext, config: &Config) -> String {
    let mut prompt = Prompt::about(task, context);
    let mut rules = vec!["The current directory is a git worktree made for this task. Work only in it."];
    if task.spec.is_report() {
        prompt.section("Your last report", task.report.clone().unwrap_or_default());
        rules.push("The result is your final message, which a person will read. No edit of yours is merged.");
    } else {
        let conflicts = bullets(&task.next_run.conflicts);
        prompt.section(
            "Resolve the conflict markers in these files, keeping the intent of both sides",
            conflicts,
        );
        prompt.section("These checks must pass in a clean checkout", bullets(config.gates.iter().map(check)));
        prompt.section("These formatters run on your files when you finish", bullets(&config.format));
        rules.extend([
            "Leave your edits in the files. The engine commits them, so do not commit, stash, push or switch branches.",
            "Add or update tests for the behaviour that you change. Do not weaken or skip existing tests.",
        ]);
        rules.extend(
            task.work.as_ref().map(|_| "The files already hold the earlier attempt. Go on from there."),
        );
    }
    let service = |it: &Service| format!("{}, on 127.0.0.1 at the port in ${}", it.name, it.port_variable());
    prompt.section("These services run for you alone", bullets(config.services.iter().map(service)));
    prompt.section("How to work", bullets(rules));
    prompt.finish()
}

fn check(gate: &Gate) -> String {
    match &gate.paths[..] {
        [] => gate.command.to_string(),
        paths => format!("{} (only for a change to {})", gate.command, text::list(paths)),
    }
}

const PLAN_FORM: &str = r#"{"meta": {"title": "..."},
 "steps": [{"id": "S1", "summary": "A title line, then all that the worker must know",
            "acceptance": ["..."], "depends_on": [], "paths": ["src/area/**", "tests/area/**"]}],
 "files": [{"path": "...", "action": "create or modify", "reason": "..."}],
 "risks": [{"risk": "...", "mitigation": "..."}],
 "assumptions": ["..."],
 "open_questions": ["Only what a person must decide"]}"#;

/// The Architect's prompt. The executor appends the plan file's path, which only it knows.
pub fn architect(task: &Task, context: &TaskContext, config: &Config) -> String {
    let mut prompt = Prompt::about(task, context);
    prompt.section("Each step must leave these checks passing", bullets(config.gates.iter().map(check)));
    let rules = [
        "You are the Architect. Read the code in the current directory, and plan this task. Do not carry it out: \
         every edit of yours but the plan is thrown away.",
        "A different agent does each step, and each merges on its own. Keep steps small, with their tests.",
        "Steps run at the same time unless `depends_on` or overlapping `paths` keep them apart. Ids are unique, \
         and dependencies have no cycle.",
    ];
    prompt.section("How to work", bullets(rules));
    prompt.section("Write the plan as JSON of this form", fenced(PLAN_FORM));
    prompt.finish()
}

pub fn helper(task: &Task, brief: &str) -> String {
    let mut prompt = Prompt(format!("# Help with task {}: {}\n\n{}\n", task.id, task.title, brief.trim()));
    let rules = [
        "The current directory is a git worktree with a copy of another agent's work so far. Work only in it.",
        "Leave your edits in the files, and do not commit. That agent reads them and your final message.",
    ];
    prompt.section("How to work", bullets(rules));
    prompt.finish()
}

/// The end of every prompt. `earlier` is the list of the run that this one goes on from.
pub fn checklist(list: &Checklist, earlier: Option<&Checklist>) -> String {
    let mut prompt = Prompt(String::new());
    let left = earlier.into_iter().flat_map(Checklist::unfinished);
    prompt.section("The last attempt left these open or failed", bullets(left));
    let items = bullets(list.items.iter().map(|item| format!("`{}`: {}", item.id, item.description)));
    let how = "If you have the `sdlc` MCP tools, tick these with `update_task` as you go.";
    prompt.section("Your checklist", format!("{how}\n\n{items}"));
    prompt.finish()
}

/// What a running agent is told when its turn has ended.
pub fn next_turn(said: &[String], forgotten: &[&Item]) -> String {
    let mut prompt = Prompt(String::new());
    prompt.section("A person says", bullets(said));
    prompt.section(
        "Your checklist still has open items. Go on: complete each, or mark it failed with a note",
        bullets(forgotten),
    );
    prompt.finish()
}

/// The files that a task is expected to edit: the plain names among its `paths`, and its share of its plan's `files`.
pub fn proposed_files(task: &Task, parent: Option<&Task>, plan_files: Option<&Value>) -> Vec<String> {
    let is_only_step =
        task.scope.paths().is_empty() && parent.is_some_and(|parent| parent.planning.shape.step_count() == 1);
    let scope = PathSet::new(task.scope.paths()).ok();
    let planned = plan_files.and_then(Value::as_array).into_iter().flatten();
    let planned = planned.filter_map(|file| file.as_str().or(file["path"].as_str()));
    let planned = planned.filter(|path| is_only_step || scope.as_ref().is_some_and(|it| it.contains(path)));
    let named = task.scope.paths().iter().map(String::as_str).filter(|path| !path.ends_with(['/', '.']));
    let files = named.chain(planned).filter(|path| !path.contains(['*', '?', '{']));
    let mut seen = BTreeSet::new();
    files
        .map(|path| path.trim().trim_start_matches("./"))
        .filter(|path| seen.insert(*path))
        .map(str::to_owned)
        .collect()
}

fn bullets<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| format!("- {}\n", item.to_string().replace('\n', "\n  "))).collect()
}

/// The fence is longer than any run of backticks in the text, so output cannot close it.
pub(crate) fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}
