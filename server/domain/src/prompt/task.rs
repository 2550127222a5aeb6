//! What a worker, a helper and the Architect are told.

use api::checklist::{Checklist, Item};
use api::config::{AutoAccept, Config, Gate, Service};
use api::text;

use super::context::TaskContext;
use super::text::{Prompt, bullets, fenced};
use crate::Task;

pub fn worker(task: &Task, context: &TaskContext, config: &Config) -> String {
    let mut prompt = Prompt::for_attempt(task, context, config);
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
        prompt.section("The other side of that clash", bullets(context.clashed.iter().map(purpose)));
        prompt.section(
            "Another agent read your change. Mend what it found, or say why it is wrong",
            bullets(&task.next_run.findings),
        );
        prompt.section("These checks must pass in a clean checkout", bullets(config.gates.iter().map(check)));
        prompt.section("These formatters run on your files when you finish", bullets(&config.format));
        prompt.section(
            "The subjects of the project's latest commits",
            bullets(context.recent_subjects.iter().take(10)),
        );
        rules.extend([
            "Leave your edits in the files. The engine commits them, so do not commit, stash, push or switch branches.",
            "Add or update tests for the behaviour that you change. Do not weaken or skip existing tests.",
            "End with a short summary for the reviewer. If nothing needs to change, change nothing and say why.",
            "After the summary, give the whole change's commit message in a fenced block whose language is `commit`. \
             Write it in the style of the project's latest commits.",
            "To show the reviewer a screenshot, save it in the folder $SDLC_RUN_DIR.",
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

fn purpose(other: &Task) -> String {
    format!("{}: {}", other.id, text::cut(&other.spec.objective, 1_500))
}

fn merges_unreviewed(config: &Config) -> String {
    let proven = "only changes docs, only adds tests, or changes at most a few source files and brings a test that \
                  fails without it, while the old tests pass unedited";
    let more = match config.review.auto_accept_up_to {
        AutoAccept::None => {
            return "Nothing: a person reads every step, so each should be quick to read.".to_owned();
        }
        AutoAccept::R1 if !config.review.proof => {
            return "A step that only changes docs, or only adds tests.".to_owned();
        }
        AutoAccept::R1 => "",
        AutoAccept::R2 => " So does a larger or untested change to source.",
        AutoAccept::R3 => " So do untested and large changes, and those to dependencies and migrations.",
    };
    format!(
        "A step that {proven}.{more} Any other step waits for a person, as does every edit to test settings, CI or \
         sensitive files. Give such edits steps of their own."
    )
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
    let mut prompt = Prompt::for_attempt(task, context, config);
    prompt.section("Each step must leave these checks passing", bullets(config.gates.iter().map(check)));
    prompt.section("What merges without a review", merges_unreviewed(config));
    let rules = [
        "You are the Architect. Read the code in the current directory, and plan this task. Do not carry it out: \
         every edit of yours but the plan is thrown away.",
        "A different agent does each step, and each merges on its own. Plan small steps that each bring a test.",
        "Steps run at the same time unless `depends_on` or overlapping `paths` keep them apart. Ids are unique, \
         and dependencies have no cycle.",
    ];
    prompt.section("How to work", bullets(rules));
    prompt.section("Write the plan as JSON of this form", fenced(PLAN_FORM));
    prompt.finish()
}

pub fn helper(task: &Task, brief: &str, instructions: &[(String, String)], config: &Config) -> String {
    let mut prompt = Prompt(format!("# Help with task {}: {}\n\n{}\n", task.id, task.title, brief.trim()));
    prompt.conventions(instructions, config);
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
