//! What every role is told about a task and its surroundings.

use api::config::Config;
use api::{SpecField, State, text};

use super::text::{Prompt, bullets, fenced};
use crate::Task;

/// A prompt may be passed as one argument, for which Linux allows 128 KiB.
const MAX_INSTRUCTION_BYTES: usize = 32 * 1024;
const MAX_SUMMARY_BYTES: usize = 600;

#[derive(Clone)]
pub struct TaskContext {
    pub parent: Option<Task>,
    /// Those of the parent's plan.
    pub assumptions: Vec<String>,
    /// Also the steps of earlier plans that merged.
    pub prerequisites: Vec<Prerequisite>,
    /// The warnings of the run that this one continues.
    pub warnings: Vec<String>,
    /// The config's `instructions`: each file's path and text.
    pub instructions: Vec<(String, String)>,
    /// The tasks whose changes this one conflicts or fails with.
    pub clashed: Vec<Task>,
    /// What the failed gate's log says of the failure, if that is more than its last lines.
    pub failing_parts: Option<String>,
    /// From the project's own log, the newest first.
    pub recent_subjects: Vec<String>,
}

#[derive(Clone)]
pub struct Prerequisite {
    pub task: Task,
    pub changed_files: Vec<String>,
    pub summary: Option<String>,
}

impl Prerequisite {
    fn describe(&self) -> String {
        let Task { id, title, report, .. } = &self.task;
        let files = match &self.changed_files[..] {
            files if files.is_empty() || report.is_some() => String::new(),
            files => format!(" (changed {})", text::list(files)),
        };
        let said = report.clone().or_else(|| Some(text::cut(self.summary.as_ref()?, MAX_SUMMARY_BYTES)));
        format!("{id}: {title}{files}{}", said.map(|said| format!("\n{said}")).unwrap_or_default())
    }
}

impl Prompt {
    /// The task, under a first line that starts with `heading`.
    pub fn about(heading: &str, task: &Task, context: &TaskContext, config: &Config) -> Self {
        let mut prompt =
            Self(format!("# {heading} {}: {}\n\n{}\n", task.id, task.title, task.spec.objective.trim()));
        for &field in
            SpecField::ALL.iter().filter(|it| !matches!(it, SpecField::Workspace | SpecField::Objective))
        {
            prompt.section(field.label(), bullets(task.spec.entries(field)));
        }
        if let Some(parent) = &context.parent {
            let goal = format!("{}\n\n{}", parent.spec.objective, bullets(&parent.spec.acceptance_criteria));
            prompt.section("The larger goal (do only your own step of it)", goal);
            prompt.section("What people said about the larger goal", bullets(&parent.next_run.feedback));
        }
        prompt.section("The plan assumes", bullets(&context.assumptions));
        for (heading, is_merged) in
            [("Already merged", true), ("Not merged yet, and already in your files", false)]
        {
            let listed =
                context.prerequisites.iter().filter(|it| (it.task.state == State::Done) == is_merged);
            prompt.section(heading, bullets(listed.map(Prerequisite::describe)));
        }
        prompt.conventions(&context.instructions, config);
        prompt.section("What people said", bullets(&task.next_run.feedback));
        prompt
    }

    pub fn for_attempt(task: &Task, context: &TaskContext, config: &Config) -> Self {
        let mut prompt = Self::about("Task", task, context, config);
        let paths = match task.scope.is_guessed() {
            true => "The plan expects changes in these paths",
            false => "Change only these paths",
        };
        prompt.section(paths, bullets(task.scope.paths()));
        if let Some(failure) = &task.failure {
            let output =
                context.failing_parts.iter().chain(&failure.evidence).map(|text| fenced(text) + "\n\n");
            prompt.section(
                "The last attempt failed",
                format!("{}\n\n{}", failure.detail, String::from_iter(output)),
            );
        }
        prompt.section("Warnings about the last attempt", bullets(&context.warnings));
        prompt
    }

    pub fn conventions(&mut self, instructions: &[(String, String)], config: &Config) {
        for (path, content) in instructions {
            let share = (MAX_INSTRUCTION_BYTES / instructions.len()).max(100);
            self.section(
                &format!("The project's instructions in {path}"),
                fenced(&text::cut(content, share)),
            );
        }
        self.section("Standing rules", bullets(&config.rules));
    }
}
