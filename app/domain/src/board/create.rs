//! The ways in which tasks come to exist.

use super::Board;
use crate::api::{Goal, Step};
use crate::lifecycle::{Actor, Move};
use crate::paths::PathSet;
use crate::{
    CommitId, Error, ErrorCode, EscalationKind, EventKind, Phase, Result, Role, Run, RunId, RunStatus, State,
    Task, TaskId, TaskKind, TaskSpec, Work, text,
};

/// Well under the 128 KiB that Linux allows one argument, since a prompt may be passed as one.
pub(super) const LONGEST_OBJECTIVE: usize = 64 * 1024;

pub(super) fn check_objective(objective: &str, what: &str) -> Result<()> {
    if objective.trim().is_empty() {
        Err(Error::bad_request(format!("The {what} is empty. Say what should change.")))
    } else if objective.len() > LONGEST_OBJECTIVE {
        let detail = format!("The {what} is over 64 KiB. Commit the details as a file and name it instead.");
        Err(ErrorCode::TooLarge.because(detail))
    } else {
        Ok(())
    }
}

impl Board {
    /// Starts one worker directly.
    pub fn add_goal(&mut self, goal: Goal, workspace: &str) -> Result<TaskId> {
        check_objective(&goal.goal, "goal")?;
        PathSet::new(&goal.paths)?;
        if goal.profile.is_some() && !goal.candidates.is_empty() {
            return Err(Error::bad_request("Both `profile` and `candidates` are given. Leave one out."));
        }
        let candidates = super::race::candidates(goal.candidates)?;
        if !goal.backlog {
            self.lift_holds();
        }
        let task = self.create(&goal.goal, workspace, State::Backlog);
        let folder = goal.folder.iter().map(|folder| folder.trim_matches('/')).filter(|it| !it.is_empty());
        task.spec.constraints.extend(folder.map(|folder| {
            format!("The goal was given in the folder {folder}/, so read its relative paths from there.")
        }));
        (task.risk, task.declared_risk) = (goal.risk, goal.risk);
        (task.paths, task.profile, task.requested) = (goal.paths, goal.profile, !goal.backlog);
        task.candidates = candidates;
        Ok(task.id)
    }

    /// A step starts with its parent's spec, limits and prerequisites.
    pub(super) fn create_step(&mut self, objective: &str, parent: &Task) -> &mut Task {
        let task = self.create(objective, &parent.spec.workspace, State::Backlog);
        let objective = std::mem::take(&mut task.spec.objective);
        task.spec = TaskSpec { objective, acceptance_criteria: Vec::new(), ..parent.spec.clone() };
        (task.parent_id, task.depends_on) = (Some(parent.id), parent.depends_on.clone());
        (task.risk, task.declared_risk, task.profile) =
            (parent.declared_risk, parent.declared_risk, parent.profile.clone());
        if !parent.paths_are_guessed {
            task.paths.clone_from(&parent.paths);
        }
        task
    }

    /// Chains the steps.
    pub(super) fn break_down(&mut self, id: TaskId, steps: &[Step]) -> Result<()> {
        let parent = self.task(id)?.clone();
        let message = format!("Broken into {}", text::count(steps.len(), "step"));
        let task = self.make(id, Move::Split, Actor::Person, message)?;
        (task.step_count, task.failure, task.phase) = (steps.len() as u32, None, Phase::Build);
        task.candidates.clear();
        if parent.is_parent() || parent.kind != TaskKind::Work {
            return Err(Error::refused(format!(
                "{id} has steps already, or is the engine's own. Pick another task."
            )));
        }
        let mut depends_on = parent.depends_on.clone();
        for step in steps {
            check_objective(&step.title, "title of a step")?;
            let objective =
                format!("{}\n\n{}", step.title.trim(), step.detail.as_deref().unwrap_or_default());
            check_objective(&objective, "step")?;
            let task = self.create_step(&objective, &parent);
            task.depends_on = std::mem::replace(&mut depends_on, vec![task.id]);
        }
        Ok(())
    }

    /// Puts a change that no agent wrote straight into the merge queue.
    pub fn add_system_change(
        &mut self,
        kind: TaskKind,
        objective: &str,
        workspace: &str,
        (base, commit): (CommitId, CommitId),
        artifacts_dir: impl FnOnce(RunId) -> String,
    ) {
        let now = self.now;
        let task = self.create(objective, workspace, State::Accepted);
        let run = RunId { task: task.id, number: 1 };
        (task.kind, task.requested, task.run_count) = (kind, true, 1);
        task.sync_commit = (kind == TaskKind::Sync).then(|| commit.clone());
        task.work = Some(Work { run, base: base.clone(), commit: commit.clone() });
        let started = Run::new(run, Role::System, base, now, artifacts_dir(run));
        self.save_run(Run { status: RunStatus::Completed, commit: Some(commit), ..started });
    }

    pub fn report_rewritten_base(&mut self, branch: &str, workspace: &str) -> Result<()> {
        let task = self.create(&format!("Rebuild sdlc/integration on {branch}"), workspace, State::Backlog);
        task.kind = TaskKind::Rebuild;
        let id = task.id;
        let title = format!("{branch} was rewritten or squash-merged");
        let detail = format!(
            "A rebuild starts sdlc/integration afresh from {branch} and merges the unlanded tasks again. \
             The old tip stays under refs/sdlc/saved/{id}/integration."
        );
        self.escalate(id, EscalationKind::BaseRewritten, title, detail).map(drop)
    }

    pub(super) fn create(&mut self, objective: &str, workspace: &str, state: State) -> &mut Task {
        self.workspace.last_task += 1;
        let id = TaskId(self.workspace.last_task);
        let title = text::title(objective);
        self.record(EventKind::TaskCreated, Some(id), format!("Created: {title}")).to = Some(state);
        self.changed_tasks.insert(id);
        let (workspace, objective) = (workspace.to_owned(), objective.trim().to_owned());
        self.tasks.entry(id).or_insert(Task {
            id,
            title,
            kind: TaskKind::Work,
            state,
            phase: Phase::Build,
            waiting_on: None,
            spec: TaskSpec { workspace, objective, ..TaskSpec::default() },
            risk: None,
            risk_reasons: Vec::new(),
            declared_risk: None,
            depends_on: Vec::new(),
            parent_id: None,
            step_count: 0,
            source_id: None,
            source: None,
            imported: false,
            inferred_depends_on: Vec::new(),
            paths: Vec::new(),
            paths_are_guessed: false,
            is_planned: false,
            replans: 0,
            earlier_plan: None,
            is_discarded: false,
            report: None,
            profile: None,
            profile_rule: None,
            candidates: Vec::new(),
            created_by: None,
            reverted_by: None,
            issue: None,
            pull_request: None,
            lead_run: None,
            chain: 0,
            queued: false,
            requested: false,
            failure: None,
            feedback: Vec::new(),
            work: None,
            run_count: 0,
            attempts_used: 0,
            attempts_forgiven: 0,
            merge_failures: 0,
            rate_limits: 0,
            not_before: None,
            catch_up: false,
            conflicts: Vec::new(),
            fixes_base: false,
            sync_commit: None,
            merge_commit: None,
            created_at: self.now,
            updated_at: self.now,
        })
    }
}
