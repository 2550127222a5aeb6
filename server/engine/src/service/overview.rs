//! `status` and `flow`: where a workspace stands, computed from its rows and its branches.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use api::config::Config;
use api::{
    BaseCheck, CommitId, Cut, Edge, EventKind, FLOW_DECISIONS, FLOW_EVENTS, FLOW_TASKS, Flow, FlowQuery,
    Parallelism, Project, Publishable, Spend, Status, TaskId, TaskLink, TaskView, Totals,
};
use domain::Task;
use domain::agents::Routing;
use domain::board::next_action::WorkspaceFacts;
use domain::board::{Board, Lane, holds, loading, next_action, proposed, pull_requests, schedule};
use runner::host;

use crate::store::Tx;
use crate::workspace::Workspace;

/// What comes from the config and from git, gathered before a transaction opens.
struct Overview {
    config: Config,
    routing: Option<Routing>,
    integration_commit: CommitId,
    asks_auto_accept: bool,
    sandboxed: bool,
    base_check: Option<BaseCheck>,
    facts: WorkspaceFacts,
    unlanded: Arc<[TaskId]>,
}

/// A config that is broken, or names a missing branch, is a setup step rather than a failed read.
async fn read_overview(workspace: &Workspace) -> Result<Overview> {
    let parsed = workspace.config.load();
    let mut unlanded = Arc::default();
    let mut facts =
        WorkspaceFacts { config_error: parsed.clone().err().map(|e| e.detail), ..WorkspaceFacts::default() };
    let is_valid = parsed.is_ok();
    let config = parsed.unwrap_or_default();
    let routing = Routing::of(&config, host::installed_agent);
    facts.agent_installs = (is_valid && routing.is_none()).then(host::install_commands);
    facts.unserved_queues =
        workspace.executor.worker_pool().map(|pool| pool.unserved_queues).unwrap_or_default();
    let base_check = Some(workspace.gates.base_check_output.read(None)).filter(|check| check.step.is_some());
    facts.base_check_step = base_check.as_ref().and_then(|check| check.step.clone());
    facts.scheduler_error = workspace.scheduler_error.lock().clone();
    facts.machine_fault = workspace.machine.fault().map(str::to_owned);
    facts.max_attempts = config.execution.max_attempts;

    let integration_commit = match workspace.branches.tips(&config).await {
        Ok(branches) => {
            unlanded = workspace.branches.unlanded(&branches).await?;
            let (base, tip) = (&branches.base.commit, branches.integration.commit);
            if *base != branches.synced_base {
                workspace.db.wake_scheduler.notify_one();
            }
            facts.unlanded = unlanded.len();
            facts.integration_checkout = branches.integration.checkout.map(|path| path.display().to_string());
            facts.base_branch = branches.base_name;
            tip
        }
        Err(error) => {
            facts.config_error = Some(error.downcast::<api::Error>()?.detail);
            workspace.branches.integration_tip().await?
        }
    };
    let asks_auto_accept =
        is_valid && !workspace.config.text().is_ok_and(|text| config_file::sets_auto_accept(&text));
    let sandboxed = workspace.executor.is_sandboxed(&config).await;
    Ok(Overview {
        config,
        routing,
        integration_commit,
        asks_auto_accept,
        sandboxed,
        base_check,
        facts,
        unlanded,
    })
}

async fn status_in(workspace: &Workspace, tx: &mut Tx, mut overview: Overview) -> Result<(Status, Board)> {
    let counts = tx.counts().await?;
    let mut board = board_for_now(tx, counts.by_lane).await?;
    overview.facts.checked_again = proposed::count_to_check_again(&board, &overview.integration_commit);
    let Overview { config, facts, .. } = &overview;
    board.workspace.proposal = board.workspace.proposal.take().and_then(|found| found.missing_from(config));
    let (next_action, needs_you) = next_action::next_action(&board, facts);
    let by_state = counts.by_state;
    let (effective, active) = (workspace.executor.agent_slots(config), schedule::slots_in_use(&board.tasks));
    let configured = config.execution.max_parallel_workers.fixed();
    let totals = Totals {
        tasks: by_state.values().sum(),
        by_state,
        plans_by_state: tx.plans_by_state().await?,
        in_flight: next_action::count_in_flight(&board.tasks) + facts.checked_again,
        checked_again: facts.checked_again,
        in_review: board.tasks.open().filter(|task| task.progress().waits_for_review()).count(),
        needs_you,
        spend: Spend { list_price_usd: board.workspace.list_price_usd, ..tx.total_spend().await? },
        parallelism: Parallelism {
            configured,
            effective,
            active,
            saturated: active >= effective,
            workers: workspace.executor.worker_pool().map(|pool| pool.workers),
        },
    };
    let is_configured = |flaky: &&api::FlakyGate| config.gates.iter().any(|gate| gate.name == flaky.gate);
    let project = Project {
        id: workspace.id.clone(),
        name: workspace.name(),
        path: workspace.path.clone(),
        base_branch: facts.base_branch.clone(),
        integration_commit: overview.integration_commit.clone(),
        unlanded: facts.unlanded,
        paused: board.workspace.paused,
        protected: board.workspace.protected,
        routing: overview.routing.as_ref().map(|routing| routing.routes(config)).unwrap_or_default(),
        gates: config.gates.clone(),
        flaky_gates: board.workspace.flaky_gates.recent(board.now).filter(is_configured).cloned().collect(),
        usage_limits: holds::limited_profiles(&board, config),
        auto_accept_up_to: config.review.auto_accept_up_to,
        max_attempts: config.execution.max_attempts,
        review_in_browser: config.review.in_browser,
        asks_auto_accept: overview.asks_auto_accept,
        sandboxed: overview.sandboxed,
        base_check: overview.base_check.clone(),
        github: board.workspace.forge.repository.clone(),
        publishable: match board.workspace.forge.repository {
            Some(_) => publishable(tx, &overview.unlanded).await?,
            None => Vec::new(),
        },
    };
    Ok((Status { project, totals, next_action }, board))
}

pub(super) async fn status(workspace: &Workspace) -> Result<Status> {
    let overview = read_overview(workspace).await?;
    Ok(status_in(workspace, &mut workspace.db.read().await?, overview).await?.0)
}

pub(super) async fn flow(workspace: &Workspace, query: FlowQuery) -> Result<Flow> {
    let overview = read_overview(workspace).await?;
    let mut tx = workspace.db.read().await?;
    let (status, board) = status_in(workspace, &mut tx, overview).await?;
    let mut flow = Flow {
        status,
        cursor: tx.cursor().await?,
        now: runner::now(),
        reset: false,
        tasks: Vec::new(),
        edges: Vec::new(),
        events: Vec::new(),
        decisions: Vec::new(),
        escalations: Vec::new(),
        cut: Cut::default(),
    };
    // A cursor beyond the newest event belongs to another database.
    let after = query.after.filter(|&after| after <= flow.cursor);
    if let Some(after) = after.filter(|&after| after < flow.cursor) {
        flow.events = tx.events_after(after, FLOW_EVENTS + 1).await?;
        flow.tasks = views(tx.tasks_changed_after(after, FLOW_TASKS + 1).await?);
    }
    match after.filter(|_| flow.events.len() <= FLOW_EVENTS && flow.tasks.len() <= FLOW_TASKS) {
        Some(after) => {
            flow.decisions = flow.events.iter().filter(|e| e.kind == EventKind::Decision).cloned().collect();
            flow.escalations = tx.escalations_changed_after(after).await?;
        }
        None => {
            flow.reset = true;
            flow.tasks = views(window(&mut tx, &flow.status.totals, query.task).await?);
            flow.events = tx.newest_events(FLOW_EVENTS + 1).await?;
            flow.decisions = tx.newest_of_kind(EventKind::Decision, FLOW_DECISIONS).await?;
            flow.escalations = board.escalations.open().take(FLOW_EVENTS).cloned().collect();
            flow.cut.tasks = flow.status.totals.tasks - flow.tasks.len();
            flow.cut.events = flow.events.drain(..flow.events.len().saturating_sub(FLOW_EVENTS)).count() > 0;
        }
    }
    flow.tasks.sort_by_key(|task| task.id);
    flow.edges = flow.tasks.iter().flat_map(Edge::into_task).collect();
    Ok(flow)
}

/// The goals and plans that the newest of these merges belong to.
async fn publishable(tx: &mut Tx, unlanded: &[TaskId]) -> Result<Vec<Publishable>> {
    let (mut roots, mut level) = (BTreeMap::new(), Vec::from_iter(unlanded.iter().rev().take(50).copied()));
    while !level.is_empty() {
        for task in tx.tasks(std::mem::take(&mut level)).await? {
            match task.links.parent {
                Some(parent) => level.push(parent),
                None => drop(roots.insert(task.id, task)),
            }
        }
    }
    let offer = |task: Task| Publishable {
        task: TaskLink::from(&task),
        can_open: pull_requests::can_open(&task),
        pull_request: task.pull_request.map(Into::into),
    };
    let offers = roots.into_values().rev().map(offer);
    Ok(offers.filter(|it| it.can_open || it.pull_request.is_some()).take(5).collect())
}

/// The active tasks, and enough of each other lane to name its first few.
async fn board_for_now(tx: &mut Tx, totals: BTreeMap<Lane, usize>) -> Result<Board> {
    const NAMED: u32 = 5;
    let mut board = tx.board(&[]).await?;
    // The steps of a plan that nobody has started are not offered one by one, so they must be told apart.
    let plans: Vec<_> =
        board.tasks.open().filter(|task| task.progress().has_unstarted_plan()).map(|task| task.id).collect();
    let mut wanted = tx.families(&plans).await?;
    let most = wanted.len() as u32 + NAMED;
    for lane in [Lane::Startable, Lane::Unqueued, Lane::Unrequested, Lane::AwaitingSlot] {
        if totals.contains_key(&lane) {
            wanted.extend(tx.first_in(lane, most).await?);
        }
    }
    tx.extend(&mut board, wanted).await?;
    loading::set_lane_totals(&mut board.tasks, totals);
    Ok(board)
}

/// The tasks that the map shows: the one in focus with its steps, then the most urgent.
async fn window(tx: &mut Tx, totals: &Totals, focus: Option<TaskId>) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    if let Some(focus) = focus {
        let focus = tx.task(focus).await?;
        tasks.extend(tx.steps(&focus, FLOW_TASKS - 1).await?);
        tasks.push(focus);
    }
    let mut others = tx.first_on_map(&totals.by_state, FLOW_TASKS).await?;
    others.retain(|&id| tasks.iter().all(|task| task.id != id));
    others.truncate(FLOW_TASKS - tasks.len());
    tasks.extend(tx.tasks(others).await?);
    Ok(tasks)
}

fn views(tasks: Vec<Task>) -> Vec<TaskView> {
    tasks.into_iter().map(TaskView::from).collect()
}
