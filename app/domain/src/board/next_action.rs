//! The one useful next step, and the others behind it. Only steps that can be taken now count.

use super::{Board, Lane};
use crate::api::{Action, ActionKind, NextAction, NextKind, NextStep, SetupNeed};
use crate::{State, Task, TaskId, WaitingOn, text};

const MOST_OTHERS: usize = 30;

/// What the next step depends on beside the tasks.
#[derive(Default)]
pub struct Situation {
    pub config_error: Option<String>,
    /// The commands that would install an agent, when there is none.
    pub agent_installs: Option<Vec<String>>,
    /// Where the integration branch is checked out.
    pub integration_checkout: Option<String>,
    /// The queues in which a job of this workspace waits with no worker to take it.
    pub unserved_queues: Vec<String>,
    pub base_branch: String,
    /// The step that the check of the base is at, while one runs.
    pub base_check_step: Option<String>,
    pub unlanded: usize,
    pub max_attempts: u32,
}

impl NextStep {
    fn new(kind: NextKind, title: impl Into<String>, detail: impl Into<String>) -> Self {
        let (title, detail) = (title.into(), detail.into());
        Self { kind, title, detail, task_id: None, escalation_id: None, action: None, setup: None }
    }

    fn setup(need: SetupNeed, title: &str, detail: impl Into<String>) -> Self {
        Self { setup: Some(need), ..Self::new(NextKind::Setup, title, detail) }
    }

    fn about(self, task_id: Option<TaskId>) -> Self {
        Self { task_id, ..self }
    }

    fn done_by(self, action: ActionKind) -> Self {
        Self { action: Some(Action::new(action, self.task_id)), ..self }
    }
}

impl Board {
    pub fn in_flight(&self) -> usize {
        self.open_tasks().filter(|task| task.is_in_flight()).count() + self.unseen(&[Lane::Slot])
    }

    /// Also returns how many steps need a person, counting those cut from the list.
    pub fn next_action(&self, situation: &Situation) -> (NextAction, usize) {
        let mut steps = self.setup_steps(situation);
        steps.extend(self.open_escalations().map(|escalation| {
            NextStep {
                escalation_id: Some(escalation.id),
                ..NextStep::new(NextKind::Decide, &escalation.title, &escalation.detail)
                    .about(Some(escalation.task_id))
            }
        }));
        steps.extend(self.open_tasks().filter_map(|task| self.step_for(task, situation)));
        steps.extend(self.workspace_steps(situation));
        steps.sort_by_key(|step| step.kind);

        let needs_you = steps.iter().filter(|step| step.kind.needs_person() || step.starts_a_plan()).count();
        // A flood of one kind must not push the later kinds off the list.
        steps.drain(needs_you.min(MOST_OTHERS)..needs_you);
        let first = steps.remove(0);
        (NextAction { first, others: steps }, needs_you)
    }

    fn setup_steps(&self, situation: &Situation) -> Vec<NextStep> {
        let config = situation
            .config_error
            .iter()
            .map(|e| NextStep::setup(SetupNeed::Config, "Correct the config", e));
        let agent = situation.agent_installs.iter().map(|commands| {
            let detail = "No coding agent was found on this machine. Any one of these commands installs one. \
                          Use Node.js 22 or newer: under 20, npm picks old releases without a word.";
            NextStep::setup(SetupNeed::Agent { commands: commands.clone() }, "Install a coding agent", detail)
        });
        let checkout = situation.integration_checkout.iter().map(|path| {
            let command = format!("git -C {} switch --detach", text::shell_word(path));
            let detail =
                format!("Merging would change the files in {path}, so it waits until you leave the branch.");
            NextStep::setup(SetupNeed::Checkout { command }, "sdlc/integration is checked out", detail)
        });
        let gates = self.workspace.proposal.iter().map(|proposal| {
            let need = SetupNeed::Gates { gates: proposal.gates.clone(), setup: proposal.setup.clone() };
            NextStep::setup(
                need,
                "The project has new checks",
                "As gates, they must pass before any change merges.",
            )
        });
        let workers = situation.unserved_queues.iter().map(|queue| {
            let command = format!("sdlc worker --temporal ADDRESS --server URL --queue {queue}");
            let need = SetupNeed::Worker { queue: queue.clone(), command };
            NextStep::setup(
                need,
                &format!("The queue {queue} has no worker"),
                "Its jobs wait until one starts.",
            )
        });
        config.chain(agent).chain(checkout).chain(workers).chain(gates).collect()
    }

    fn step_for(&self, task: &Task, situation: &Situation) -> Option<NextStep> {
        let (id, cancelled) = (task.id, self.cancelled_prerequisites(task));
        if task.waits_for_review() {
            let detail = task
                .report
                .as_deref()
                .map(text::title)
                .or(task.risk_reasons.first().cloned())
                .unwrap_or_default();
            Some(
                NextStep::new(NextKind::Review, format!("Review {id}: {}", task.title), detail)
                    .about(Some(id)),
            )
        } else if task.state == State::Failed {
            let title = match task.attempts_used - task.attempts_forgiven {
                used if used >= task.attempt_limit(situation.max_attempts) => {
                    format!("{id} failed on attempt {used} of {used}")
                }
                _ => format!("{id} could not go on"),
            };
            let detail = task.failure.as_ref().map(|failure| failure.detail.clone()).unwrap_or_default();
            Some(NextStep::new(NextKind::Retry, title, detail).about(Some(id)).done_by(ActionKind::Retry))
        } else if task.has_unstarted_plan() {
            let detail = format!(
                "{}, in {}. Read it, edit it, or start it.",
                task.title,
                text::count(task.step_count as usize, "step")
            );
            let step = NextStep::new(NextKind::Queue, format!("The plan for {id} is ready"), detail);
            Some(step.about(Some(id)).done_by(ActionKind::Dispatch))
        } else if !cancelled.is_empty() && !task.is_parent() {
            let title = format!("{id} waits for cancelled {}", text::list(cancelled));
            let step =
                NextStep::new(NextKind::Decide, title, "Let it go on without that work, or cancel it too.");
            Some(step.about(Some(id)).done_by(ActionKind::Unblock))
        } else {
            None
        }
    }

    /// Never empty: either something is in flight, or a new goal can start.
    fn workspace_steps(&self, situation: &Situation) -> Vec<NextStep> {
        let matching =
            |matches: &dyn Fn(&Task) -> bool| self.open_tasks().filter(|t| matches(t)).collect::<Vec<_>>();
        let only = |tasks: &[&Task]| tasks.first().filter(|_| tasks.len() == 1).map(|task| task.id);
        let titles = |tasks: &[&Task], unseen| text::list_with(tasks.iter().map(|task| &task.title), unseen);
        let mut steps = Vec::new();

        let backlog = matching(&|t| {
            let is_planned =
                t.parent_id.and_then(|id| self.tasks.get(&id)).is_some_and(Task::has_unstarted_plan);
            t.state == State::Backlog && !t.is_parent() && !t.queued && !t.requested && !is_planned
        });
        if backlog.iter().any(|task| self.prerequisites_are_done(task)) {
            let unseen = self.unseen(&[Lane::Startable, Lane::Unqueued]);
            let title = format!("Queue {} from the backlog", text::count(backlog.len() + unseen, "task"));
            let step = NextStep::new(NextKind::Queue, title, titles(&backlog, unseen));
            steps.push(step.about(only(&backlog)).done_by(ActionKind::Queue));
        }
        let ready = matching(&|task| task.state == State::Ready && !task.requested);
        if self.workspace.paused {
            let step =
                NextStep::new(NextKind::Dispatch, "Work is paused", "No new agent starts until you resume.");
            steps.push(step.done_by(ActionKind::Resume));
        } else if !ready.is_empty() {
            let unseen = self.unseen(&[Lane::Unrequested]);
            let title = format!("Run {}", text::count(ready.len() + unseen, "ready task"));
            let step = NextStep::new(NextKind::Dispatch, title, titles(&ready, unseen));
            steps.push(step.about(only(&ready)).done_by(ActionKind::Dispatch));
        }
        let is_syncing = self.open_tasks().any(|task| task.kind != crate::TaskKind::Work);
        if situation.unlanded > 0 && !is_syncing {
            let branch = &situation.base_branch;
            let title = format!("Land {} on {branch}", text::count(situation.unlanded, "change"));
            let detail = format!("This fast-forwards {branch} to sdlc/integration. Nothing is pushed.");
            steps.push(NextStep::new(NextKind::Land, title, detail).done_by(ActionKind::Land));
        }
        let flying = matching(&|task| task.is_in_flight());
        steps.push(if flying.is_empty() {
            NextStep::new(
                NextKind::Start,
                "What should be built next?",
                "Describe a goal, and an agent starts on it.",
            )
        } else {
            let waiting = |on| {
                Some(flying.iter().filter(|task| task.waiting_on == Some(on)).count()).filter(|&n| n > 0)
            };
            let tasks = |count| text::count(count, "task");
            let base = &situation.base_branch;
            let detail = if let Some(step) = &situation.base_check_step {
                format!("Checking {base} before any agent starts: {step}.")
            } else if let Some(count) = waiting(WaitingOn::Base) {
                format!("{} will start once {base} passes its checks.", tasks(count))
            } else if let Some(count) = waiting(WaitingOn::Credit) {
                format!("{} will start once the agent has credit again.", tasks(count))
            } else if let Some(count) = waiting(WaitingOn::RateLimit) {
                format!("A usage limit or an outage holds up {}. Work goes on by itself.", tasks(count))
            } else {
                titles(&flying, self.unseen(&[Lane::Slot]))
            };
            NextStep::new(
                NextKind::Watch,
                format!("{} in flight", text::count(self.in_flight(), "task")),
                detail,
            )
        });
        steps
    }
}
