//! Reading, creating and acting on tasks. A browser and the owner may do all of it.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use api::services::{Caller, Tasks};
use api::{
    Action, ActionOutcome, BoardQuery, Columns, EarlierPlan, EntryKind, Error, Event, ExportQuery, Exported,
    FLOW_EVENTS, FLOW_TASKS, Flow, FlowQuery, Goal, Import, Imported, Launched, LogPage, LogQuery, PlanPage,
    PlanPageQuery, Preview, PreviewQuery, Report, ReportQuery, Result, Run, RunStatus, State, Status,
    TaskDetail, TaskId, TaskLink,
};
use async_trait::async_trait;
use domain::agents;
use domain::board::{candidates, create};
use runner::{host, logs};

use super::pins::PinService;
use super::registry::Registry;
use super::{actions, files, overview, plan_files, previews, report};
use crate::store::Page;
use crate::{history, sync};

const EVENTS_PER_TASK: usize = 500;

pub(crate) struct TaskService {
    pub registry: Arc<Registry>,
    pub pins: Arc<PinService>,
}

#[async_trait]
impl Tasks for TaskService {
    async fn status(&self, _: &Caller, workspace: &str) -> Result<Status> {
        Ok(overview::status(&*self.registry.bootstrapped(workspace).await?).await?)
    }

    async fn flow(&self, _: &Caller, workspace: &str, query: FlowQuery) -> Result<Flow> {
        Ok(overview::flow(&*self.registry.bootstrapped(workspace).await?, query).await?)
    }

    async fn plan_page(&self, _: &Caller, workspace: &str, query: PlanPageQuery) -> Result<PlanPage> {
        Ok(self.registry.bootstrapped(workspace).await?.db.read().await?.plan_page(query)?)
    }

    async fn columns(&self, _: &Caller, workspace: &str, query: BoardQuery) -> Result<Columns> {
        let tx = self.registry.bootstrapped(workspace).await?.db.read().await?;
        let search = query.q.unwrap_or_default().to_lowercase().replace('\0', " ");
        let words: Vec<_> = search.split_whitespace().collect();
        let limit = (query.limit.unwrap_or(50) as usize).min(FLOW_TASKS);
        let page = Page { limit, offset: query.offset.unwrap_or(0) as usize };
        let is_wanted = |&state: &State| {
            query.state.is_none_or(|only| only == state)
                && query.filter.is_none_or(|filter| filter.admits(state))
        };
        let states: Vec<_> = State::ALL.iter().copied().filter(is_wanted).collect();
        Ok(tx.columns(&states, &words, page)?)
    }

    async fn task(&self, _: &Caller, workspace: &str, id: TaskId) -> Result<TaskDetail> {
        let workspace = self.registry.bootstrapped(workspace).await?;
        let tx = workspace.db.read().await?;
        let task = tx.task(id)?;
        let prerequisites = tx.tasks(task.links.depends_on.clone())?;
        let steps = tx.steps(&task, FLOW_TASKS)?;
        let has_forge =
            domain::board::pull_requests::can_open(&task) && tx.workspace_state()?.forge.repository.is_some();
        let actions = domain::board::actions::offered(&task, &prerequisites, has_forge);
        let of_plan = |version| {
            steps
                .iter()
                .filter(|step| step.planning.earlier_plan == version)
                .map(TaskLink::from)
                .collect::<Vec<_>>()
        };
        let mut earlier_plans = Vec::new();
        for version in (1..task.planning.version()).filter(|&version| !of_plan(Some(version)).is_empty()) {
            earlier_plans
                .push(EarlierPlan { steps: of_plan(Some(version)), notes: tx.plan_notes(id, version)? });
        }
        let runs = tx.runs(id)?;
        let summary_html = |work: api::Work| {
            let run = runs.iter().find(|run| run.id == work.run)?;
            Some((run.id, render::markdown_html(run.summary.as_ref()?)))
        };
        let summaries_html = candidates::finished_work(&task).into_iter().filter_map(summary_html).collect();
        let screenshots = |work: api::Work| {
            let writer = runs.iter().find(|run| run.id == work.run).and_then(|run| run.written_by);
            let own = runs.iter().filter(|run| run.id == work.run || Some(run.id) == writer);
            (work.run, own.flat_map(|run| files::screenshots_of(&workspace, run)).collect())
        };
        let mut commit_messages = Vec::new();
        for work in candidates::finished_work(&task)
            .into_iter()
            .filter(|_| task.progress().is_waiting_change() && !task.spec.is_report())
        {
            commit_messages
                .push((work.run, history::messages::text(&workspace.repo, &task, &work, &runs).await?));
        }
        Ok(TaskDetail {
            commit_messages,
            screenshots: candidates::finished_work(&task).into_iter().map(screenshots).collect(),
            open_steps: if task.is_parent() { tx.count_open_steps(id)? } else { 0 },
            runs,
            summaries_html,
            events: tx.events_of(id, EVENTS_PER_TASK)?,
            escalations: tx.escalations_of(id)?,
            steps: of_plan(None),
            plan: tx.plan_notes(id, task.planning.version())?,
            earlier_plans,
            report_html: task.report.as_deref().map(render::markdown_html),
            dependents: tx.dependents(id, FLOW_TASKS)?.iter().map(TaskLink::from).collect(),
            actions,
            prerequisites: prerequisites.iter().map(TaskLink::from).collect(),
            task: task.into(),
        })
    }

    async fn log(&self, _: &Caller, workspace: &str, query: LogQuery) -> Result<LogPage> {
        let workspace = self.registry.bootstrapped(workspace).await?;
        let run = workspace.db.read().await?.run(query.run)?;
        let path = workspace.run_folders.of(run.id).join(log_name(&run, query.file.as_deref())?);
        if query.file.is_some() && !path.is_file() {
            return Err(Error::not_found(format!(
                "{} has no such log. `sdlc show {}` lists its gates.",
                run.id, run.id.task
            )));
        }
        let page =
            tokio::task::spawn_blocking(move || read_log(&path, &query, run.status == RunStatus::Running));
        Ok(page.await.context("Reading the log failed")??)
    }

    async fn events(&self, _: &Caller, workspace: &str, after: i64) -> Result<Vec<Event>> {
        let workspace = self.registry.bootstrapped(workspace).await?;
        // Subscribed before the read, so that nothing can fall between the two.
        let mut stored = workspace.db.subscribe();
        loop {
            let may_have_more = stored.borrow_and_update().is_none_or(|newest| newest > after);
            let events = match may_have_more {
                true => workspace.db.read().await?.events_after(after, FLOW_EVENTS)?,
                false => Vec::new(),
            };
            if !events.is_empty() || stored.changed().await.is_err() {
                return Ok(events);
            }
        }
    }

    async fn run(&self, caller: &Caller, workspace: &str, mut goal: Goal) -> Result<Launched> {
        let workspace = self.registry.bootstrapped_to_change(caller, workspace).await?;
        let config = workspace.config.load()?;
        workspace.attachments.resolve(caller, &mut goal.attachments)?;
        goal.base_branch = sync::prepare(&workspace, &config, goal.base_branch.as_deref()).await?.0;
        let mut requested = goal.profile.iter().chain(&goal.candidates);
        requested.try_for_each(|profile| agents::require_profile(&config, profile))?;
        let routing = agents::Routing::of(&config, host::installed_agent);
        let (tx, mut board) = workspace.db.begin_creating(&[]).await?;
        let task_id = create::add_goal(&mut board, goal, &workspace.path)?;
        let (_, first) = &candidates::still_to_run(board.tasks.get(task_id)?)[0];
        let (profile, profile_rule) = routing.map(|routing| routing.choose(&config, first)).unzip();
        workspace.db.store(tx, board).await?;
        Ok(Launched { task_id, profile, profile_rule })
    }

    async fn act(&self, caller: &Caller, workspace: &str, mut action: Action) -> Result<ActionOutcome> {
        let workspace = self.registry.bootstrapped_to_change(caller, workspace).await?;
        workspace.attachments.resolve(caller, &mut action.attachments)?;
        actions::change_config_for(&self.pins, caller, &workspace, &action).await?;
        actions::act(&workspace, &action).await
    }

    async fn preview(&self, _: &Caller, workspace: &str, query: PreviewQuery) -> Result<Preview> {
        previews::describe(&*self.registry.bootstrapped(workspace).await?, query).await
    }

    async fn import(&self, caller: &Caller, workspace: &str, import: Import) -> Result<Imported> {
        plan_files::import(&*self.registry.bootstrapped_to_change(caller, workspace).await?, import).await
    }

    async fn report(&self, _: &Caller, workspace: &str, query: ReportQuery) -> Result<Report> {
        Ok(report::asked_for(&*self.registry.bootstrapped(workspace).await?, query).await?)
    }

    async fn record_visit(&self, _: &Caller, workspace: &str, has_read: bool) -> Result<Report> {
        Ok(report::for_visit(&*self.registry.bootstrapped(workspace).await?, has_read).await?)
    }

    async fn export(&self, _: &Caller, workspace: &str, query: ExportQuery) -> Result<Exported> {
        plan_files::export(&*self.registry.bootstrapped(workspace).await?, query).await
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

fn read_log(path: &Path, query: &LogQuery, is_live: bool) -> anyhow::Result<LogPage> {
    let mut page = logs::page(path, query, is_live)?;
    for entry in page.entries.iter_mut().filter(|_| query.html == Some(true)) {
        entry.html = Some(match entry.kind {
            EntryKind::Message | EntryKind::Thought => render::markdown_html(&entry.text),
            EntryKind::Tool | EntryKind::Output | EntryKind::Note => render::ansi_html(&entry.text),
        });
    }
    Ok(page)
}
