//! Reading, creating and acting on tasks. A browser and the owner may do all of it.

use anyhow::Context;
use async_trait::async_trait;
use domain::api::*;
use domain::board::legal_actions;

use domain::services::{Caller, Tasks};
use domain::{Error, Event, Result, Run, RunStatus, State, TaskId, agents};

use crate::store::Page;

use crate::{Engine, host, logs};

const EVENTS_PER_TASK: usize = 500;

#[async_trait]
impl Tasks for Engine {
    async fn status(&self, _: &Caller, workspace: &str) -> Result<Status> {
        Ok(self.workspace(workspace).await?.status().await?)
    }

    async fn flow(&self, _: &Caller, workspace: &str, query: FlowQuery) -> Result<Flow> {
        Ok(self.workspace(workspace).await?.flow(query).await?)
    }

    async fn board(&self, _: &Caller, workspace: &str, query: BoardQuery) -> Result<Columns> {
        let mut tx = self.workspace(workspace).await?.read().await?;
        let search = query.q.unwrap_or_default().to_lowercase().replace('\0', " ");
        let words: Vec<_> = search.split_whitespace().collect();
        let limit = (query.limit.unwrap_or(50) as usize).min(FLOW_TASKS);
        let page = Page { limit, offset: query.offset.unwrap_or(0) as usize };
        let is_wanted = |&state: &State| {
            query.state.is_none_or(|only| only == state)
                && query.filter.is_none_or(|filter| filter.admits(state))
        };
        let states: Vec<_> = State::ALL.iter().copied().filter(is_wanted).collect();
        Ok(tx.columns(&states, &words, page).await?)
    }

    async fn task(&self, _: &Caller, workspace: &str, id: TaskId) -> Result<TaskDetail> {
        let mut tx = self.workspace(workspace).await?.read().await?;
        let task = tx.task(id).await?;
        let prerequisites = tx.tasks(task.depends_on.clone()).await?;
        let steps = tx.steps(&task, FLOW_TASKS).await?;
        let mut actions = legal_actions(&task, &prerequisites);
        if task.can_open_pull_request() && tx.workspace_state().await?.github.repository.is_some() {
            actions.insert(0, ActionKind::OpenPullRequest);
        }
        let of_plan = |version| {
            steps.iter().filter(|step| step.earlier_plan == version).map(TaskLink::from).collect::<Vec<_>>()
        };
        let mut earlier_plans = Vec::new();
        for version in (1..task.plan_version()).filter(|&version| !of_plan(Some(version)).is_empty()) {
            earlier_plans.push(EarlierPlan {
                steps: of_plan(Some(version)),
                notes: tx.plan_notes(id, version).await?,
            });
        }
        Ok(TaskDetail {
            runs: tx.runs(id).await?,
            events: tx.events_of(id, EVENTS_PER_TASK).await?,
            escalations: tx.escalations_of(id).await?,
            steps: of_plan(None),
            plan: tx.plan_notes(id, task.plan_version()).await?,
            earlier_plans,
            report_html: task.report.as_deref().map(crate::render::markdown_html),
            dependents: tx.dependents(id, FLOW_TASKS).await?.iter().map(TaskLink::from).collect(),
            actions,
            prerequisites: prerequisites.iter().map(TaskLink::from).collect(),
            task,
        })
    }

    async fn log(&self, _: &Caller, workspace: &str, query: LogQuery) -> Result<LogPage> {
        let workspace = self.workspace(workspace).await?;
        let run = workspace.read().await?.run(query.run).await?;
        let path = workspace.run_dir(run.id).join(log_name(&run, query.file.as_deref())?);
        if query.file.is_some() && !path.is_file() {
            return Err(Error::not_found(format!(
                "{} has no such log. `sdlc show {}` lists its gates.",
                run.id, run.id.task
            )));
        }
        let page =
            tokio::task::spawn_blocking(move || logs::page(&path, &query, run.status == RunStatus::Running));
        Ok(page.await.context("Reading the log failed")??)
    }

    async fn events(&self, _: &Caller, workspace: &str, after: i64) -> Result<Vec<Event>> {
        let workspace = self.workspace(workspace).await?;
        // Subscribed before the read, so that nothing can fall between the two.
        let mut news = workspace.news.subscribe();
        loop {
            let may_have_news = news.borrow_and_update().is_none_or(|newest| newest > after);
            let events = match may_have_news {
                true => workspace.read().await?.events_after(after, FLOW_EVENTS).await?,
                false => Vec::new(),
            };
            if !events.is_empty() || news.changed().await.is_err() {
                return Ok(events);
            }
        }
    }

    async fn run(&self, caller: &Caller, workspace: &str, goal: Goal) -> Result<Launched> {
        let workspace = self.workspace_to_change(caller, workspace).await?;
        let config = workspace.config()?;
        let mut requested = goal.profile.iter().chain(&goal.candidates);
        requested.try_for_each(|profile| agents::require_profile(&config, profile))?;
        let routing = agents::Routing::of(&config, host::installed_agent);
        let (tx, mut board) = workspace.begin_creating(&[]).await?;
        let task_id = board.add_goal(goal, &workspace.path)?;
        let (_, first) = &board.task(task_id)?.entrants()[0];
        let (profile, profile_rule) = routing.map(|routing| routing.choose(&config, first)).unzip();
        workspace.store(tx, board).await?;
        Ok(Launched { task_id, profile, profile_rule })
    }

    async fn act(&self, caller: &Caller, workspace: &str, action: Action) -> Result<ActionOutcome> {
        let workspace = self.workspace_to_change(caller, workspace).await?;
        self.change_config_for(caller, &workspace, &action).await?;
        workspace.act(&action).await
    }

    async fn import(&self, caller: &Caller, workspace: &str, import: Import) -> Result<Imported> {
        self.workspace_to_change(caller, workspace).await?.import(import).await
    }

    async fn export(&self, _: &Caller, workspace: &str, query: ExportQuery) -> Result<Exported> {
        self.workspace(workspace).await?.export(query).await
    }
}

/// Only a plain name is taken, so that no request can leave the run's folder.
fn log_name<'a>(run: &'a Run, wanted: Option<&'a str>) -> Result<&'a str> {
    let Some(wanted) = wanted else { return Ok(logs::TRANSCRIPT) };
    let of_gate =
        run.gates.iter().chain(&run.merge_gates).find(|result| result.gate == wanted && result.log.is_some());
    match of_gate.and_then(|result| result.log.as_deref()) {
        Some(name) => Ok(name),
        None if wanted.contains('/') => {
            Err(Error::bad_request("Give a gate's name or a log's name, not a path."))
        }
        None => Ok(wanted),
    }
}
