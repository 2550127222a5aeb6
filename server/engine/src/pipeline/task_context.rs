//! Gathers what an agent is told about its task's surroundings.

use anyhow::Result;
use api::config::Config;
use api::{FLOW_TASKS, GateStatus, Run, State, text};
use domain::prompt::{self, Prerequisite, TaskContext};
use domain::{BaseBranch, Task};
use runner::logs;

use crate::workspace::Workspace;

const MAX_DESCRIBED: usize = 30;
const MAX_CLASHED: usize = 5;

/// `clashed` and `failing_parts` are left for the attempt to fill in.
pub(super) async fn gather(workspace: &Workspace, config: &Config, task: &Task) -> Result<TaskContext> {
    let tx = workspace.db.read().await?;
    let parent = tx.tasks(task.links.parent)?.pop();
    let notes = match &parent {
        Some(parent) => tx.plan_notes(parent.id, parent.planning.version())?.unwrap_or_default(),
        None => Default::default(),
    };
    let assumptions = notes.get("assumptions").and_then(|all| all.as_array()).into_iter().flatten();
    let assumptions = assumptions.take(MAX_DESCRIBED).map(text::of_json).collect();

    let (done, open): (Vec<_>, _) =
        tx.tasks(task.links.depends_on.clone())?.into_iter().partition(|it| it.state == State::Done);
    let steps = tx.steps(task, FLOW_TASKS)?;
    let mut earlier = tx.still_merged([done, steps].concat())?;
    earlier.splice(..0, open.into_iter().filter(|it: &Task| it.is_proven() && !task.is_with_architect()));
    let mut prerequisites = Vec::new();
    for task in earlier.into_iter().take(MAX_DESCRIBED) {
        let summary = if let Some(run) = task.work_run() { tx.run(run)?.summary } else { None };
        prerequisites.push(Prerequisite { task, summary, changed_files: Vec::new() });
    }
    let warnings = if let Some(run) = task.work_run() { tx.run(run)?.warnings } else { Vec::new() };
    drop(tx);

    for Prerequisite { task, changed_files, .. } in &mut prerequisites {
        if let Some(work) = &task.work {
            changed_files.extend(
                workspace.repo.changes(&work.base, &work.commit).await?.into_iter().map(|it| it.path),
            );
        }
    }
    let instructions = instructions(workspace, config).await?;
    let recent_subjects = workspace
        .repo
        .recent_subjects(&workspace.branches.tips(config, &task.base_branch).await?.base.commit)
        .await?;
    Ok(TaskContext {
        parent,
        recent_subjects,
        assumptions,
        prerequisites,
        warnings,
        instructions,
        clashed: Vec::new(),
        failing_parts: None,
    })
}

/// They are read from the user's checkout, as the config is, so that no unlanded change can rewrite them.
pub(super) async fn instructions(workspace: &Workspace, config: &Config) -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for path in &config.instructions {
        let text = match tokio::fs::read(workspace.repo.root.join(path)).await {
            Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            // The checkout may be on a branch that lacks it.
            Err(_) => {
                workspace
                    .repo
                    .file_text(&workspace.branches.tips(config, &BaseBranch::USUAL).await?.base.commit, path)
                    .await?
            }
        };
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        files.extend((!text.trim().is_empty()).then(|| (path.clone(), text)));
    }
    Ok(files)
}

/// A warning for each file of `instructions` that could not be read.
pub(super) fn missing_instructions(config: &Config, context: &TaskContext) -> Vec<String> {
    let missing =
        config.instructions.iter().filter(|&path| context.instructions.iter().all(|(read, _)| read != path));
    missing
        .map(|path| format!("{path} is empty or missing, so no prompt has it. Correct `instructions`."))
        .collect()
}

/// The tasks on the other side of a clash: those that were blamed, and those that changed a file that conflicts.
pub(super) async fn clashed(workspace: &Workspace, task: &Task, conflicts: &[String]) -> Result<Vec<Task>> {
    let mut ids = task.stack.clashed_with.clone();
    if let Some(work) = task.work.as_ref().filter(|_| !conflicts.is_empty()) {
        let (repo, tip) = (&workspace.repo, workspace.branches.integration_tip(&task.base_branch).await?);
        let beneath = workspace.db.read().await?.tasks(task.stack.tasks())?;
        for (id, other) in beneath.iter().filter_map(|other| Some((other.id, other.work.as_ref()?))) {
            let changed = repo.changed_paths(&other.base, &other.commit).await?;
            ids.extend(changed.iter().any(|path| conflicts.contains(path)).then_some(id));
        }
        ids.extend(
            repo.task_merges_in(&tip, &[&work.base], conflicts).await?.into_iter().rev().map(|(_, id)| id),
        );
    }
    ids.truncate(MAX_CLASHED);
    workspace.db.read().await?.tasks(ids)
}

/// The whole log of the gate that `earlier` failed, and those parts of it that the failure's last lines leave out.
pub(super) fn failure_log(
    workspace: &Workspace,
    task: &Task,
    earlier: &Run,
) -> Option<(String, Option<String>)> {
    let failure = task.failure.as_ref().filter(|&failure| earlier.failure.as_ref() == Some(failure))?;
    let failed =
        earlier.gates.iter().chain(&earlier.merge_gates).find(|result| result.status == GateStatus::Fail)?;
    let log = logs::plain_text(&workspace.run_folders.of(earlier.id).join(failed.log.as_ref()?)).ok()?;
    let parts =
        prompt::failing_parts(&log, failure.evidence.as_ref().map_or(0, |shown| shown.lines().count()));
    Some((log, parts))
}
