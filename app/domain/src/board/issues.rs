//! Tasks that came from GitHub issues: their labels, and the directives in their comments.

use super::Board;
use super::create::LONGEST_OBJECTIVE;
use crate::api::{Action, ActionKind, PullStatus, Thread};
use crate::github::{Directive, Errand, Label, verbatim};
use crate::stack::Inferred;
use crate::{Disposition, Error, OutputType, Phase, Result, State, Task, TaskId, TaskSpec, text};

impl Board {
    /// It goes to the Architect. If the checklist does not pass, it waits in the backlog and its issue is told why.
    pub fn add_issue(
        &mut self,
        issue: Thread,
        text: &str,
        workspace: &str,
        inferred: &Inferred,
    ) -> Result<TaskId> {
        let objective = text::cut(text.trim(), LONGEST_OBJECTIVE);
        let spec = TaskSpec {
            workspace: workspace.to_owned(),
            objective,
            output_type: Some(OutputType::Pr),
            ..TaskSpec::default()
        };
        let id = match self.add_spec(spec.clone(), inferred) {
            Ok(id) => id,
            Err(refusal) => {
                let task = self.create(&spec.objective, workspace, State::Backlog);
                task.spec = spec;
                let id = task.id;
                let how = format!("`sdlc replan {id} --language NAME --framework NAME` starts it.");
                self.reply(&issue, format!("This is {id}. {refusal} {how}"));
                id
            }
        };
        self.task_mut(id)?.issue = Some(issue);
        self.workspace.github.labels.insert(id, None);
        Ok(id)
    }

    pub fn reply(&mut self, to: &Thread, text: String) {
        self.workspace.github.errands.push(Errand::Reply { to: to.clone(), text });
    }

    /// The task and its open steps, which must be on the board.
    fn family(&self, id: TaskId) -> impl Iterator<Item = &Task> {
        self.reach(Some(id), false).into_iter().map(|id| &self.tasks[&id])
    }

    /// The label that its issue should have now.
    pub fn label(&self, id: TaskId) -> Result<Option<Label>> {
        let task = self.task(id)?;
        let has_open_pull = task.pull_request.as_ref().is_some_and(|pull| pull.status == PullStatus::Open);
        let was_never_planned =
            task.phase == Phase::Build && !task.is_parent() && task.state == State::Backlog;
        Ok(Some(match () {
            () if task.state.is_final() => return Ok(None),
            () if was_never_planned || self.family(id).any(|task| task.state.is_stuck()) => Label::Blocked,
            () if task.phase == Phase::Refine => Label::InRefinement,
            () if has_open_pull || self.family(id).any(Task::waits_for_review) => Label::InReview,
            () => Label::Refined,
        }))
    }

    /// Returns the reply. After a refusal, that is the reply.
    pub fn obey(
        &mut self,
        id: TaskId,
        (directive, note): (Directive, &str),
        inferred: &Inferred,
    ) -> Result<String> {
        let note = Some(note.to_owned()).filter(|note| !note.is_empty());
        let on = |kind, task| Action { note: note.clone(), ..Action::new(kind, Some(task)) };
        let actions = match directive {
            Directive::Status => return self.describe(id),
            Directive::Replan => vec![on(ActionKind::Replan, id)],
            Directive::Cancel => vec![on(ActionKind::Cancel, id)],
            Directive::Retry => {
                let family = self.reach(Some(id), false);
                let failed = family.iter().filter(|id| self.tasks[id].state == State::Failed);
                let asked = self.open_escalations().filter(|open| family.contains(&open.task_id));
                let asked = asked.filter(|open| open.offers(Disposition::Retry));
                let answers = asked.map(|open| Action::decide(open.id, Disposition::Retry, note.clone()));
                failed.map(|&task| on(ActionKind::Retry, task)).chain(answers).collect()
            }
        };
        if actions.is_empty() {
            return Err(Error::refused(format!("No part of {id} has failed, so there is nothing to retry.")));
        }
        let said = actions.iter().map(|action| Ok(self.act(action, inferred)?.message));
        Ok(said.collect::<Result<Vec<_>>>()?.join("\n"))
    }

    fn describe(&self, id: TaskId) -> Result<String> {
        const MOST_STEPS: usize = 50;
        let mut lines = vec![format!("{id}: {}.", self.task(id)?.standing())];
        let steps =
            self.tasks.values().filter(|step| step.parent_id == Some(id) && step.earlier_plan.is_none());
        let line = |step: &Task| format!("- {} {}: {}", step.id, verbatim(&step.title), step.standing());
        lines.extend(steps.take(MOST_STEPS).map(line));
        Ok(lines.join("\n"))
    }
}
