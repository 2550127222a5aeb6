//! The cards on Now: the one useful next step, and the others behind it. Only steps that can be taken now count.

use api::{Action, ActionKind, NextAction, NextKind, NextStep, SetupNeed, State, TaskId, WaitingOn, text};

use super::definition::Board;
use super::dependencies::{cancelled_prerequisites, prerequisites_are_done};
use super::failures::attempt_limit;
use super::lane::Lane;
use super::queue::can_queue;
use super::tasks::Tasks;
use super::workspace_state::Proposal;
use crate::{BaseBranch, Task};

const MAX_OTHERS: usize = 30;

/// What the next step depends on beside the board.
#[derive(Default)]
pub struct WorkspaceFacts {
    pub config_error: Option<String>,
    /// Why the scheduler's last tick failed.
    pub scheduler_error: Option<String>,
    /// What is wrong with the machine, while that keeps jobs from starting.
    pub machine_fault: Option<String>,
    /// How many waiting changes are being checked again in `sdlc/proposed`.
    pub checked_again: usize,
    /// The commands that would install an agent, when there is none.
    pub agent_installs: Option<Vec<String>>,

    /// The queues in which a job of this workspace waits with no worker to take it.
    pub unserved_queues: Vec<String>,
    pub base_branch: String,
    /// The step that the check of the base is at, while one runs.
    pub base_check_step: Option<String>,
    pub bases: Vec<BaseFacts>,
    pub max_attempts: u32,
}

#[derive(Default)]
pub struct BaseFacts {
    pub of: BaseBranch,
    pub unlanded: usize,
    /// Where its integration branch is checked out.
    pub integration_checkout: Option<String>,
}

fn step(kind: NextKind, title: impl Into<String>, detail: impl Into<String>) -> NextStep {
    let (title, detail) = (title.into(), detail.into());
    NextStep { kind, title, detail, task_id: None, escalation_id: None, action: None, setup: None }
}

fn setup_step(need: SetupNeed, title: &str, detail: impl Into<String>) -> NextStep {
    NextStep { setup: Some(need), ..step(NextKind::Setup, title, detail) }
}

fn with_action(step: NextStep, action: ActionKind, task_id: Option<TaskId>) -> NextStep {
    NextStep { task_id, action: Some(Action::new(action, task_id)), ..step }
}

pub fn count_in_flight(tasks: &Tasks) -> usize {
    tasks.open().filter(|task| task.progress().is_in_flight()).count()
        + tasks.count_unloaded(&[Lane::AwaitingSlot])
}

/// The cards on Now, and how many steps need a person, counting those cut from the list.
pub fn next_action(board: &Board, facts: &WorkspaceFacts) -> (NextAction, usize) {
    let mut steps = setup_steps(facts, board.workspace.proposal.as_ref());
    steps.extend(board.escalations.open().map(|escalation| NextStep {
        task_id: Some(escalation.task_id),
        escalation_id: Some(escalation.id),
        ..step(NextKind::Decide, &escalation.title, &escalation.detail)
    }));
    let mut tasks = Vec::from_iter(board.tasks.open());
    tasks.sort_by_cached_key(|task| api::reading_order(task.id, &Vec::from_iter(task.stack.tasks())));
    steps.extend(tasks.into_iter().filter_map(|task| step_for(&board.tasks, task, facts.max_attempts)));
    steps.extend(queue_step(&board.tasks));
    steps.extend(dispatch_step(&board.tasks, board.workspace.paused));
    steps.extend(facts.bases.iter().filter_map(|base| land_step(&board.tasks, base, &facts.base_branch)));
    steps.push(watch_or_start_step(board, facts));
    steps.sort_by_key(|step| step.kind);

    let needs_you = steps.iter().filter(|step| step.kind.needs_person() || step.starts_a_plan()).count();
    // Many cards that need a person must not push the later cards off the list.
    steps.drain(needs_you.min(MAX_OTHERS)..needs_you);
    let first = steps.remove(0);
    (NextAction { first, others: steps }, needs_you)
}

fn setup_steps(facts: &WorkspaceFacts, proposal: Option<&Proposal>) -> Vec<NextStep> {
    let config =
        facts.config_error.iter().map(|error| setup_step(SetupNeed::Config, "Correct the config", error));
    let machine = facts.machine_fault.iter().map(|fault| {
        let detail = "Nothing starts until that clears. Work then goes on by itself, and loses no attempt.";
        step(NextKind::Setup, fault, detail)
    });
    // A broken config and a faulty machine stop the scheduler too, and have cards of their own.
    let is_unexplained = facts.config_error.is_none() && facts.machine_fault.is_none();
    let scheduler = facts.scheduler_error.iter().filter(|_| is_unexplained).map(|error| {
        let cause = error.trim_end_matches('.');
        let detail =
            format!("{cause}. No task starts or merges until that is mended. It then goes on by itself.");
        step(NextKind::Setup, "The scheduler cannot go on", detail)
    });
    let agent = facts.agent_installs.iter().map(|commands| {
        let detail = "No coding agent was found on this machine. Any one of these commands installs one. \
                      Use Node.js 22 or newer: under 20, npm picks old releases without a word.";
        setup_step(SetupNeed::Agent { commands: commands.clone() }, "Install a coding agent", detail)
    });
    let checkout = facts.bases.iter().filter_map(|base| {
        let path = base.integration_checkout.as_ref()?;
        let command = format!("git -C {} switch --detach", text::shell_word(path));
        let detail =
            format!("Merging would change the files in {path}, so it waits until you leave the branch.");
        Some(setup_step(
            SetupNeed::Checkout { command },
            &format!("{} is checked out", base.of.integration()),
            detail,
        ))
    });
    let workers = facts.unserved_queues.iter().map(|queue| {
        let command = format!("sdlc worker --temporal ADDRESS --server URL --queue {queue}");
        let need = SetupNeed::Worker { queue: queue.clone(), command };
        setup_step(need, &format!("The queue {queue} has no worker"), "Its jobs wait until one starts.")
    });
    let gates = proposal.map(|proposal| {
        let need = SetupNeed::Gates { gates: proposal.gates.clone(), setup: proposal.setup.clone() };
        setup_step(need, "The project has new checks", "As gates, they must pass before any change merges.")
    });
    config.chain(machine).chain(scheduler).chain(agent).chain(checkout).chain(workers).chain(gates).collect()
}

fn step_for(tasks: &Tasks, task: &Task, max_attempts: u32) -> Option<NextStep> {
    let (id, cancelled) = (task.id, cancelled_prerequisites(tasks, task));
    if task.take_over.is_some() {
        let taken = step(
            NextKind::Decide,
            format!("You have taken over {id}"),
            "No agent works on it until you hand it back.",
        );
        Some(with_action(taken, ActionKind::HandBack, Some(id)))
    } else if task.progress().waits_for_review() {
        let detail = task.report.as_deref().map(text::title).or(task.risk_reasons().first().cloned());
        let title = format!("Review {id}: {}", task.title);
        Some(NextStep { task_id: Some(id), ..step(NextKind::Review, title, detail.unwrap_or_default()) })
    } else if task.state == State::Failed {
        let title = match task.attempts.since_retry() {
            used if used >= attempt_limit(task, max_attempts) => {
                format!("{id} failed on attempt {used} of {used}")
            }
            _ => format!("{id} could not go on"),
        };
        let detail = task.failure.as_ref().map(|failure| failure.detail.clone()).unwrap_or_default();
        Some(with_action(step(NextKind::Retry, title, detail), ActionKind::Retry, Some(id)))
    } else if task.progress().has_unstarted_plan() {
        let steps = text::count(task.planning.shape.step_count() as usize, "step");
        let detail = format!("{}, in {steps}. Read it, edit it, or start it.", task.title);
        let title = format!("The plan for {id} is ready");
        Some(with_action(step(NextKind::Queue, title, detail), ActionKind::Dispatch, Some(id)))
    } else if !cancelled.is_empty() && !task.is_parent() {
        let title = format!("{id} waits for cancelled {}", text::list(cancelled));
        let detail = "Let it go on without that work, or cancel it too.";
        Some(with_action(step(NextKind::Decide, title, detail), ActionKind::Unblock, Some(id)))
    } else {
        None
    }
}

fn only_one(tasks: &[&Task]) -> Option<TaskId> {
    if let [task] = tasks { Some(task.id) } else { None }
}

fn titles(tasks: &[&Task], unloaded: usize) -> String {
    text::list_with(tasks.iter().map(|task| &task.title), unloaded)
}

fn queue_step(tasks: &Tasks) -> Option<NextStep> {
    let is_in_unstarted_plan = |task: &Task| {
        let parent = task.links.parent.and_then(|id| tasks.find(id));
        parent.is_some_and(|parent| parent.progress().has_unstarted_plan())
    };
    let backlog: Vec<_> = tasks
        .open()
        .filter(|task| can_queue(task) && !task.is_parent() && !is_in_unstarted_plan(task))
        .collect();
    backlog.iter().any(|task| prerequisites_are_done(tasks, task)).then(|| {
        let unloaded = tasks.count_unloaded(&[Lane::Startable, Lane::Unqueued]);
        let title = format!("Queue {} from the backlog", text::count(backlog.len() + unloaded, "task"));
        with_action(
            step(NextKind::Queue, title, titles(&backlog, unloaded)),
            ActionKind::Queue,
            only_one(&backlog),
        )
    })
}

fn dispatch_step(tasks: &Tasks, is_paused: bool) -> Option<NextStep> {
    if is_paused {
        let paused = step(NextKind::Dispatch, "Work is paused", "No new agent starts until you resume.");
        return Some(with_action(paused, ActionKind::Resume, None));
    }
    let ready: Vec<_> =
        tasks.open().filter(|task| task.state == State::Ready && !task.start.is_requested()).collect();
    (!ready.is_empty()).then(|| {
        let unloaded = tasks.count_unloaded(&[Lane::Unrequested]);
        let title = format!("Run {}", text::count(ready.len() + unloaded, "ready task"));
        with_action(
            step(NextKind::Dispatch, title, titles(&ready, unloaded)),
            ActionKind::Dispatch,
            only_one(&ready),
        )
    })
}

fn land_step(tasks: &Tasks, BaseFacts { of, unlanded, .. }: &BaseFacts, usual: &str) -> Option<NextStep> {
    let is_syncing = tasks.open().any(|task| task.kind.is_system() && task.base_branch == *of);
    (*unlanded > 0 && !is_syncing && !of.is_pull_request()).then(|| {
        let branch = of.0.as_deref().unwrap_or(usual);
        let title = format!("Land {} on {branch}", text::count(*unlanded, "change"));
        let detail = format!("This fast-forwards {branch} to {}. Nothing is pushed.", of.integration());
        let action = Action { base_branch: of.0.clone(), ..Action::new(ActionKind::Land, None) };
        NextStep { action: Some(action), ..step(NextKind::Land, title, detail) }
    })
}

/// Either something is in flight or a new goal can start, so Now is never empty.
fn watch_or_start_step(board: &Board, facts: &WorkspaceFacts) -> NextStep {
    let tasks = &board.tasks;
    let in_flight: Vec<_> = tasks.open().filter(|task| task.progress().is_in_flight()).collect();
    if in_flight.is_empty() && facts.checked_again > 0 {
        let title = format!("Checking {} together", text::count(facts.checked_again, "waiting change"));
        return step(NextKind::Watch, title, "What they will merge with has changed.");
    }
    if in_flight.is_empty() {
        return step(
            NextKind::Start,
            "What should be built next?",
            "Describe a goal, and an agent starts on it.",
        );
    }

    let waiting_for = |cause| {
        let count = in_flight.iter().filter(|task| task.waiting_on == Some(cause)).count();
        (count > 0).then(|| text::count(count, "task"))
    };
    let base = &facts.base_branch;
    let detail = if let Some(step) = &facts.base_check_step {
        format!("Checking {base} before any agent starts: {step}.")
    } else if let Some(some) = waiting_for(WaitingOn::Base) {
        format!("{some} will start once {base} passes its checks.")
    } else if let Some(some) = waiting_for(WaitingOn::Credit) {
        format!("{some} will start once the agent has credit again.")
    } else if let Some(some) = waiting_for(WaitingOn::RateLimit) {
        let first = in_flight.iter().filter_map(|task| task.attempts.not_before).min().unwrap_or(board.now);
        let wait = text::duration(((first - board.now).max(1) as u64).next_multiple_of(1000));
        format!("A usage limit or an outage holds up {some}. Work goes on by itself in {wait}.")
    } else {
        titles(&in_flight, tasks.count_unloaded(&[Lane::AwaitingSlot]))
    };
    step(NextKind::Watch, format!("{} in flight", text::count(count_in_flight(tasks), "task")), detail)
}
