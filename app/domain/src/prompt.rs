//! What a worker is told.

use crate::Task;
use crate::config::Gate;

/// The tasks around this one that the agent should know of.
pub struct Surroundings {
    pub parent: Option<Task>,
    pub prerequisites: Vec<Task>,
}

pub fn worker(task: &Task, around: &Surroundings, gates: &[Gate]) -> String {
    let mut prompt = format!("# Task {}: {}\n\n{}\n", task.id, task.title, task.spec.objective.trim());
    let mut section = |heading: &str, body: String| {
        if !body.is_empty() {
            prompt.push_str(&format!("\n## {heading}\n\n{}\n", body.trim_end()));
        }
    };
    section("Acceptance criteria", bullets(&task.spec.acceptance_criteria));
    section("Constraints", bullets(&task.spec.constraints));
    if let Some(parent) = &around.parent {
        section("The larger goal (do only your own step of it)", parent.spec.objective.clone());
    }
    section(
        "Already merged",
        bullets(around.prerequisites.iter().map(|done| format!("{}: {}", done.id, done.title))),
    );
    section("Change only these paths", bullets(&task.paths));
    if let Some(failure) = &task.failure {
        let evidence = failure.evidence.as_deref().map(fenced).unwrap_or_default();
        section("The last attempt failed", format!("{}\n\n{evidence}", failure.detail));
    }
    section(
        "Resolve the conflict markers in these files, keeping the intent of both sides",
        bullets(&task.conflicts),
    );
    section("What people said about earlier attempts", bullets(&task.feedback));
    section("These checks must pass in a clean checkout", bullets(gates.iter().map(|gate| &gate.command)));

    let mut rules = vec![
        "The current directory is a git worktree made for this task. Work only in it.",
        "Leave your edits in the files. The engine commits them, so do not commit, stash, push or switch branches.",
        "Add or update tests for the behaviour that you change. Do not weaken or skip existing tests.",
    ];
    rules.extend(task.work.as_ref().map(|_| "The files already hold the earlier attempt. Go on from there."));
    section("How to work", bullets(rules));
    // A prompt may be passed as an argument, which cannot hold this character.
    prompt.replace('\0', "")
}

fn bullets<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| format!("- {}\n", item.to_string().replace('\n', "\n  "))).collect()
}

/// The fence is longer than any run of backticks in the text, so output cannot close it.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}
