//! `status` and `flow`: where a workspace stands, computed from its rows and its branches.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use api::config::Config;
use api::{
    BaseCheck, CommitId, Cut, Edge, EventKind, FLOW_DECISIONS, FLOW_EVENTS, FLOW_TASKS, Flow, FlowQuery,
    OtherBase, Parallelism, Project, Publishable, Spend, Status, TaskId, TaskLink, TaskView, Totals,
};
use domain::agents::Routing;
use domain::board::next_action::{BaseFacts, WorkspaceFacts};
use domain::board::{Board, Lane, holds, loading, next_action, proposed, pull_requests, schedule};
use domain::{BaseBranch, Task};
use runner::host;

use crate::store::Tx;
use crate::workspace::{BranchTips, Workspace};

/// What comes from the config and from git, gathered before a transaction opens.
struct Overview {
    config: Config,
    routing: Option<Routing>,
    integration_commit: CommitId,
    asks_auto_accept: bool,
    sandboxed: bool,
    base_check: Option<BaseCheck>,
    facts: WorkspaceFacts,
    /// Each base branch that is there, the workspace's own first.
    bases: Vec<(BranchTips, Arc<[TaskId]>)>,
}

/// A config that is broken, or names a missing branch, is a setup step rather than a failed read.
async fn read_overview(workspace: &Workspace) -> Result<Overview> {
    let parsed = workspace.config.load();
    let mut bases = Vec::new();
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

    for of in [BaseBranch::USUAL].into_iter().chain(workspace.db.state().await?.other_bases()) {
        let tips = match workspace.branches.tips(&config, &of).await {
            Ok(tips) => tips,
            Err(_) if of != BaseBranch::USUAL => continue,
            Err(error) => {
                facts.config_error = Some(error.downcast::<api::Error>()?.detail);
                continue;
            }
        };
        if tips.base.commit != tips.synced_base {
            workspace.db.wake_scheduler.notify_one();
        }
        if of == BaseBranch::USUAL {
            facts.base_branch.clone_from(&tips.base_name);
        }
        let unlanded = workspace.branches.unlanded(&tips).await?;
        let integration_checkout = tips.integration.checkout.as_ref().map(|path| path.display().to_string());
        facts.bases.push(BaseFacts { of, unlanded: unlanded.len(), integration_checkout });
        bases.push((tips, unlanded));
    }
    let integration_commit = match bases.first().filter(|(tips, _)| tips.of == BaseBranch::USUAL) {
        Some((tips, _)) => tips.integration.commit.clone(),
        None => workspace.branches.integration_tip(&BaseBranch::USUAL).await?,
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
        bases,
    })
}

async fn status_in(workspace: &Workspace, tx: &mut Tx, mut overview: Overview) -> Result<(Status, Board)> {
    let counts = tx.counts()?;
    let mut board = board_for_now(tx, counts.by_lane).await?;
    let checked_again = |(tips, _): &(BranchTips, _)| {
        proposed::count_to_check_again(&board, &tips.of, &tips.integration.commit)
    };
    overview.facts.checked_again = overview.bases.iter().map(checked_again).sum();
    let Overview { config, facts, .. } = &overview;
    board.workspace.proposal = board.workspace.proposal.take().and_then(|found| found.missing_from(config));
    let (next_action, needs_you) = next_action::next_action(&board, facts);
    let by_state = counts.by_state;
    let (effective, active) = (workspace.executor.agent_slots(config), schedule::slots_in_use(&board.tasks));
    let configured = config.execution.max_parallel_workers.fixed();
    let totals = Totals {
        tasks: by_state.values().sum(),
        by_state,
        plans_by_state: tx.plans_by_state()?,
        in_flight: next_action::count_in_flight(&board.tasks) + facts.checked_again,
        checked_again: facts.checked_again,
        in_review: board.tasks.open().filter(|task| task.progress().waits_for_review()).count(),
        needs_you,
        spend: Spend { list_price_usd: board.workspace.list_price_usd, ..tx.total_spend()? },
        parallelism: Parallelism {
            configured,
            effective,
            active,
            saturated: active >= effective,
            workers: workspace.executor.worker_pool().map(|pool| pool.workers),
        },
    };
    let is_configured = |flaky: &&api::FlakyGate| config.gates.iter().any(|gate| gate.name == flaky.gate);
    let to_land =
        overview.bases.iter().filter(|(tips, unlanded)| !unlanded.is_empty() && !tips.of.is_pull_request());
    let other_base = |(tips, unlanded): &(BranchTips, Arc<[TaskId]>)| {
        Some(OtherBase {
            base_branch: tips.of.0.clone()?,
            integration_commit: tips.integration.commit.clone(),
            unlanded: unlanded.len(),
        })
    };
    let other_bases = to_land.clone().filter_map(other_base).collect();
    let unlanded =
        Vec::from_iter(to_land.map(|(_, unlanded)| &unlanded[unlanded.len().saturating_sub(50)..])).concat();
    let forge = board.workspace.forge.connected();
    let project = Project {
        id: workspace.id.clone(),
        name: workspace.name(),
        path: workspace.path.clone(),
        base_branch: facts.base_branch.clone(),
        integration_commit: overview.integration_commit.clone(),
        unlanded: facts
            .bases
            .iter()
            .find(|base| base.of == BaseBranch::USUAL)
            .map_or(0, |base| base.unlanded),
        other_bases,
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
        github: forge.clone().filter(|forge| forge.name == api::GITHUB).map(|forge| forge.repository),
        forge,
        publishable: match board.workspace.forge.repository {
            Some(_) => publishable(tx, unlanded).await?,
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
        cursor: tx.cursor()?,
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
        flow.events = tx.events_after(after, FLOW_EVENTS + 1)?;
        flow.tasks = views(tx.tasks_changed_after(after, FLOW_TASKS + 1)?);
    }
    match after.filter(|_| flow.events.len() <= FLOW_EVENTS && flow.tasks.len() <= FLOW_TASKS) {
        Some(after) => {
            flow.decisions = flow.events.iter().filter(|e| e.kind == EventKind::Decision).cloned().collect();
            flow.escalations = tx.escalations_changed_after(after)?;
        }
        None => {
            flow.reset = true;
            flow.tasks = views(window(&mut tx, &flow.status.totals, query.task).await?);
            flow.events = tx.newest_events(FLOW_EVENTS + 1)?;
            flow.decisions = tx.newest_of_kind(EventKind::Decision, FLOW_DECISIONS)?;
            flow.escalations = board.escalations.open().take(FLOW_EVENTS).cloned().collect();
            flow.cut.tasks = flow.status.totals.tasks - flow.tasks.len();
            flow.cut.events = flow.events.drain(..flow.events.len().saturating_sub(FLOW_EVENTS)).count() > 0;
        }
    }
    flow.tasks.sort_by_key(|task| task.id);
    flow.edges = flow.tasks.iter().flat_map(Edge::into_task).collect();
    Ok(flow)
}

/// The goals and plans that these merged tasks belong to.
async fn publishable(tx: &mut Tx, merged: Vec<TaskId>) -> Result<Vec<Publishable>> {
    let (mut roots, mut level) = (BTreeMap::new(), merged);
    while !level.is_empty() {
        for task in tx.tasks(std::mem::take(&mut level))? {
            match task.links.parent {
                Some(parent) => level.push(parent),
                None => drop(roots.insert(task.id, task)),
            }
        }
    }
    let offer = |task: Task| Publishable {
        task: TaskLink::from(&task),
        base_branch: task.base_branch.0.clone(),
        step_count: task.planning.shape.step_count(),
        can_open: pull_requests::can_open(&task),
        pull_request: task.pull_request.map(Into::into),
    };
    let offers = roots.into_values().rev().map(offer);
    Ok(offers.filter(|it| it.can_open || it.pull_request.is_some()).take(5).collect())
}

/// The active tasks, and enough of each other lane to name its first few.
async fn board_for_now(tx: &mut Tx, totals: BTreeMap<Lane, usize>) -> Result<Board> {
    const NAMED: u32 = 5;
    let mut board = tx.board(&[])?;
    // The steps of a plan that nobody has started are not offered one by one, so they must be told apart.
    let plans: Vec<_> =
        board.tasks.open().filter(|task| task.progress().has_unstarted_plan()).map(|task| task.id).collect();
    let mut wanted = tx.families(&plans)?;
    let most = wanted.len() as u32 + NAMED;
    for lane in [Lane::Startable, Lane::Unqueued, Lane::Unrequested, Lane::AwaitingSlot] {
        if totals.contains_key(&lane) {
            wanted.extend(tx.first_in(lane, most)?);
        }
    }
    tx.extend(&mut board, wanted)?;
    loading::set_lane_totals(&mut board.tasks, totals);
    Ok(board)
}

/// The tasks that the map shows: the one in focus with its steps, then the most urgent.
async fn window(tx: &mut Tx, totals: &Totals, focus: Option<TaskId>) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    if let Some(focus) = focus {
        let focus = tx.task(focus)?;
        tasks.extend(tx.steps(&focus, FLOW_TASKS - 1)?);
        tasks.push(focus);
    }
    let mut others = tx.first_on_map(&totals.by_state, FLOW_TASKS)?;
    others.retain(|&id| tasks.iter().all(|task| task.id != id));
    others.truncate(FLOW_TASKS - tasks.len());
    tasks.extend(tx.tasks(others)?);
    Ok(tasks)
}

fn views(tasks: Vec<Task>) -> Vec<TaskView> {
    tasks.into_iter().map(TaskView::from).collect()
}
