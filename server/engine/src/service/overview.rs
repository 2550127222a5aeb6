//! `status` and `flow`: where a workspace stands, computed from its rows and its branches.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use domain::agents::Routing;
use domain::api::*;
use domain::board::{Board, Lane, Situation};
use domain::config::{self, Config};
use domain::{CommitId, EventKind, Task, TaskId};

use crate::host;
use crate::store::Tx;
use crate::workspace::Workspace;

/// What comes from the config and from git, gathered before a transaction opens.
struct Surroundings {
    config: Config,
    routing: Option<Routing>,
    integration_commit: CommitId,
    asks_auto_accept: bool,
    sandboxed: bool,
    base_check: Option<BaseCheck>,
    situation: Situation,
    unlanded: Arc<[TaskId]>,
}

impl Workspace {
    /// A config that is broken, or names a missing branch, is a setup step rather than a failed read.
    async fn surroundings(&self) -> Result<Surroundings> {
        let parsed = self.config();
        let mut unlanded = Arc::default();
        let mut situation =
            Situation { config_error: parsed.clone().err().map(|e| e.detail), ..Situation::default() };
        let is_valid = parsed.is_ok();
        let config = parsed.unwrap_or_default();
        let routing = Routing::of(&config, host::installed_agent);
        situation.agent_installs = (is_valid && routing.is_none()).then(host::install_commands);
        situation.unserved_queues = self.fleet().map(|fleet| fleet.unserved_queues).unwrap_or_default();
        let base_check = Some(self.base_checks.output.read(None)).filter(|check| check.step.is_some());
        situation.base_check_step = base_check.as_ref().and_then(|check| check.step.clone());
        situation.max_attempts = config.execution.max_attempts;

        let integration_commit = match self.branches(&config).await {
            Ok(branches) => {
                unlanded = self.unlanded(&branches).await?;
                let (base, tip) = (&branches.base.commit, branches.integration.commit);
                if *base != branches.synced_base {
                    self.wake.notify_one();
                }
                situation.unlanded = unlanded.len();
                situation.integration_checkout =
                    branches.integration.checkout.map(|path| path.display().to_string());
                situation.base_branch = branches.base_name;
                tip
            }
            Err(error) => {
                situation.config_error = Some(error.downcast::<domain::Error>()?.detail);
                self.integration_tip().await?
            }
        };
        let asks_auto_accept =
            is_valid && !self.config_text().is_ok_and(|text| config::sets_auto_accept(&text));
        let sandboxed = self.is_sandboxed(&config).await;
        Ok(Surroundings {
            config,
            routing,
            integration_commit,
            asks_auto_accept,
            sandboxed,
            base_check,
            situation,
            unlanded,
        })
    }

    async fn status_in(&self, tx: &mut Tx, around: Surroundings) -> Result<(Status, Board)> {
        let counts = tx.counts().await?;
        let mut board = board_in_brief(tx, counts.by_lane).await?;
        let Surroundings { config, situation, .. } = &around;
        board.workspace.proposal = board.workspace.proposal.take().and_then(|found| found.beyond(config));
        let (next_action, needs_you) = board.next_action(situation);
        let by_state = counts.by_state;
        let (effective, active) = (self.agent_slots(config), board.active_workers());
        let configured = config.execution.max_parallel_workers.fixed();
        let totals = Totals {
            tasks: by_state.values().sum(),
            by_state,
            in_flight: board.in_flight(),
            in_review: board.open_tasks().filter(|task| task.waits_for_review()).count(),
            needs_you,
            spend: Spend { list_price_usd: board.workspace.list_price_usd, ..tx.total_spend().await? },
            parallelism: Parallelism {
                configured,
                effective,
                active,
                saturated: active >= effective,
                workers: self.fleet().map(|fleet| fleet.workers),
            },
        };
        let project = Project {
            id: self.id.clone(),
            name: self.repo.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            path: self.path.clone(),
            base_branch: situation.base_branch.clone(),
            integration_commit: around.integration_commit.clone(),
            unlanded: situation.unlanded,
            paused: board.workspace.paused,
            protected: board.workspace.protected,
            routing: around.routing.as_ref().map(|routing| routing.routes(config)).unwrap_or_default(),
            gates: config.gates.clone(),
            auto_accept_up_to: config.review.auto_accept_up_to,
            max_attempts: config.execution.max_attempts,
            review_in_browser: config.review.in_browser,
            asks_auto_accept: around.asks_auto_accept,
            sandboxed: around.sandboxed,
            base_check: around.base_check.clone(),
            github: board.workspace.github.repository.clone(),
            publishable: match board.workspace.github.repository {
                Some(_) => publishable(tx, &around.unlanded).await?,
                None => Vec::new(),
            },
        };
        Ok((Status { project, totals, next_action }, board))
    }

    pub(super) async fn status(&self) -> Result<Status> {
        let around = self.surroundings().await?;
        Ok(self.status_in(&mut self.read().await?, around).await?.0)
    }

    pub(super) async fn flow(&self, query: FlowQuery) -> Result<Flow> {
        let around = self.surroundings().await?;
        let mut tx = self.read().await?;
        let (status, board) = self.status_in(&mut tx, around).await?;
        let mut flow = Flow {
            status,
            cursor: tx.cursor().await?,
            now: crate::now(),
            reset: false,
            tasks: Vec::new(),
            edges: Vec::new(),
            events: Vec::new(),
            decisions: Vec::new(),
            escalations: Vec::new(),
            cut: Cut::default(),
        };
        // A cursor from the future belongs to another database.
        let after = query.after.filter(|&after| after <= flow.cursor);
        if let Some(after) = after.filter(|&after| after < flow.cursor) {
            flow.events = tx.events_after(after, FLOW_EVENTS + 1).await?;
            flow.tasks = tx.tasks_changed_after(after, FLOW_TASKS + 1).await?;
        }
        match after.filter(|_| flow.events.len() <= FLOW_EVENTS && flow.tasks.len() <= FLOW_TASKS) {
            Some(after) => {
                flow.decisions =
                    flow.events.iter().filter(|e| e.kind == EventKind::Decision).cloned().collect();
                flow.escalations = tx.escalations_changed_after(after).await?;
            }
            None => {
                flow.reset = true;
                flow.tasks = window(&mut tx, &flow.status.totals, query.task).await?;
                flow.events = tx.newest_events(FLOW_EVENTS + 1).await?;
                flow.decisions = tx.newest_of_kind(EventKind::Decision, FLOW_DECISIONS).await?;
                flow.escalations = board.open_escalations().take(FLOW_EVENTS).cloned().collect();
                flow.cut.tasks = flow.status.totals.tasks - flow.tasks.len();
                flow.cut.events =
                    flow.events.drain(..flow.events.len().saturating_sub(FLOW_EVENTS)).count() > 0;
            }
        }
        flow.tasks.sort_by_key(|task| task.id);
        flow.edges = flow.tasks.iter().flat_map(Edge::into_task).collect();
        Ok(flow)
    }
}

/// The goals and plans that the newest of these merges belong to.
async fn publishable(tx: &mut Tx, unlanded: &[TaskId]) -> Result<Vec<Publishable>> {
    let (mut roots, mut level) = (BTreeMap::new(), Vec::from_iter(unlanded.iter().rev().take(50).copied()));
    while !level.is_empty() {
        for task in tx.tasks(std::mem::take(&mut level)).await? {
            match task.parent_id {
                Some(parent) => level.push(parent),
                None => drop(roots.insert(task.id, task)),
            }
        }
    }
    let offer = |task: Task| Publishable {
        task: TaskLink::from(&task),
        can_open: task.can_open_pull_request(),
        pull_request: task.pull_request,
    };
    let offers = roots.into_values().rev().map(offer);
    Ok(offers.filter(|it| it.can_open || it.pull_request.is_some()).take(5).collect())
}

/// The active tasks, and enough of each other lane to name its first few.
async fn board_in_brief(tx: &mut Tx, totals: BTreeMap<Lane, usize>) -> Result<Board> {
    const NAMED: u32 = 5;
    let mut board = tx.board(&[]).await?;
    // The steps of a plan that nobody has started are not offered one by one, so they must be told apart.
    let plans: Vec<_> =
        board.open_tasks().filter(|task| task.has_unstarted_plan()).map(|task| task.id).collect();
    let mut wanted = tx.families(&plans).await?;
    let most = wanted.len() as u32 + NAMED;
    for lane in [Lane::Startable, Lane::Unqueued, Lane::Unrequested, Lane::Slot] {
        if totals.contains_key(&lane) {
            wanted.extend(tx.first_in(lane, most).await?);
        }
    }
    tx.extend(&mut board, wanted).await?;
    board.know_totals(totals);
    Ok(board)
}

async fn window(tx: &mut Tx, totals: &Totals, focus: Option<TaskId>) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    if let Some(focus) = focus {
        let focus = tx.task(focus).await?;
        tasks.extend(tx.steps(&focus, FLOW_TASKS - 1).await?);
        tasks.push(focus);
    }
    let mut others = tx.foremost(&totals.by_state, FLOW_TASKS).await?;
    others.retain(|&id| tasks.iter().all(|task| task.id != id));
    others.truncate(FLOW_TASKS - tasks.len());
    tasks.extend(tx.tasks(others).await?);
    Ok(tasks)
}
