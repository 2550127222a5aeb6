//! Carries out a running agent's MCP calls.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use api::{Error, GateStatus, Role};
use async_trait::async_trait;
use domain::agents::ProfileQuery;
use domain::board::{create, questions};
use domain::gate_order::Purpose;
use domain::tools::Call;
use domain::{agents, checklist};
use serde_json::{Value, json};
use tokio::time::timeout;
use tracing::Instrument;

use super::running::RunningAgent;
use crate::pipeline::gates::GateRun;
use crate::pipeline::run_end;
use crate::run_tools::ToolHandler;
use crate::workspace::checklist_json;

/// MCP clients give up on a call after a minute.
const LONGEST_WAIT: Duration = Duration::from_secs(50);

#[async_trait]
impl ToolHandler for RunningAgent {
    fn role(&self) -> Role {
        self.role
    }

    /// The call is finished even if its client hangs up.
    async fn call(self: Arc<Self>, call: Call) -> Result<Value> {
        let (children, span) = (self.children.clone(), self.span.clone());
        let answer = async move {
            // Checked inside the tracked task, so that nothing starts after the run has waited for its children.
            anyhow::ensure!(!self.job.stop.is_cancelled(), Error::refused("The run has ended."));
            self.carry_out(call).await
        };
        children.spawn(answer.instrument(span)).await.context("The tool failed")?
    }
}

impl RunningAgent {
    async fn carry_out(self: &Arc<Self>, call: Call) -> Result<Value> {
        match call {
            Call::ListTasks {} => Ok(checklist_json(&self.job.workspace.db.read().await?.run(self.id)?)),
            Call::UpdateTask { id, status, note } => {
                self.edit_run(|run| {
                    checklist::update(&mut run.checklist, &id, status, note.as_deref())?;
                    Ok(checklist_json(run))
                })
                .await
            }
            Call::SubmitPlan { plan } => self.submit_plan(plan),
            Call::RunGates {} => self.run_gates().await,
            Call::AskUser { question } => self.ask_user(question.trim()).await,
            Call::CreateTask { title, description, agent_profile_id } => {
                let goal = format!("{title}\n\n{}", description.unwrap_or_default());
                self.create_task(goal, agent_profile_id).await
            }
            Call::SpawnSession { prompt, agent_profile_id } => {
                self.spawn_helper(prompt, agent_profile_id).await
            }
            Call::GetSession { session_id } => self.describe_helper(session_id).await,
        }
    }

    /// Models often send an object as a string of JSON.
    fn submit_plan(&self, plan: Value) -> Result<Value> {
        let text = plan.as_str().map_or_else(|| plan.to_string(), str::to_owned);
        let plan = run_end::read_plan(Some(text.clone()), &self.job.config)
            .map_err(|failure| api::ErrorCode::InvalidPlan.because(failure.detail))?;
        runner::write_whole(&self.submitted_plan(), &text)?;
        Ok(json!({"steps": plan.steps.len(), "warnings": plan.warnings}))
    }

    async fn run_gates(self: &Arc<Self>) -> Result<Value> {
        let mut under_way = self.gates.lock().await;
        let this = self.clone();
        let trial = under_way.get_or_insert_with(|| {
            self.children.spawn(async move { this.try_gates().await }.in_current_span())
        });
        let Ok(ended) = timeout(LONGEST_WAIT, trial).await else { return Ok(json!({"status": "running"})) };
        *under_way = None;
        ended.context("The gates failed to run")?
    }

    async fn try_gates(&self) -> Result<Value> {
        let Self { job, id, .. } = self;
        anyhow::ensure!(
            !job.config.gates.is_empty(),
            Error::refused("This project has no gates. Go on without.")
        );
        let commit = job.workspace.executor.checkpoint(*id, &job.stop).await?;
        let base = job.workspace.db.read().await?.run(*id)?.base;
        let report = GateRun::affected(job, *id, Purpose::Trial, &commit, &base).await?.run().await?;
        let (detail, output) = report.failure.map(|failure| (failure.detail, failure.evidence)).unzip();
        if self.role == Role::Worker {
            let recorded = self.edit_run(|run| {
                checklist::record_check(&mut run.checklist, detail.as_deref().map_or(Ok(()), Err));
                Ok(())
            });
            recorded.await?;
        }
        let status = if detail.is_some() { GateStatus::Fail } else { GateStatus::Pass };
        let gates: Vec<_> =
            report.results.iter().map(|it| json!({"gate": it.gate, "status": it.status})).collect();
        Ok(json!({"status": status, "gates": gates, "detail": detail, "output": output}))
    }

    async fn ask_user(&self, question: &str) -> Result<Value> {
        let asked = self.job.edit(|board| questions::ask_person(board, self.id, question)).await?;
        let answered = timeout(LONGEST_WAIT, self.answered(|it| it.id == asked)).await.unwrap_or(Ok(None))?;
        let Some(answered) = answered.and_then(|mut all| all.pop()) else {
            return Ok(json!({"answered": false}));
        };
        let as_feedback = questions::answer_as_feedback(&answered);
        let answer = answered
            .resolution
            .and_then(|it| it.note)
            .unwrap_or_else(|| questions::DEFAULT_ANSWER.to_owned());
        let mut also = self.take_new_feedback().await?;
        also.retain(|entry| Some(entry) != as_feedback.as_ref());
        Ok(json!({"answered": true, "answer": answer, "also_said": also}))
    }

    /// A request for a profile that does not exist is refused, even where a pin would overrule it.
    pub(super) fn pick(&self, role: Role, request: Option<&str>) -> Result<(String, api::ProfileRule)> {
        let config = &self.job.config;
        request.iter().try_for_each(|name| agents::require_profile(config, name))?;
        Ok(self.routing.pick(
            config,
            &ProfileQuery { role, request, spawner: Some(&self.profile), risk: None, repairs: 0 },
        ))
    }

    async fn create_task(&self, goal: String, request: Option<String>) -> Result<Value> {
        let (profile, rule) = self.pick(Role::Worker, request.as_deref())?;
        let (tx, mut board) = self.job.workspace.db.begin_creating(&[self.id.task]).await?;
        let earlier = tx.dependents(self.id.task, api::FLOW_TASKS)?;
        tx.extend(&mut board, earlier.into_iter().map(|task| task.id))?;
        let id = create::add_follow_up(&mut board, self.id, goal, (profile.clone(), rule))?;
        let state = board.tasks.get(id)?.state;
        self.job.workspace.db.store(tx, board).await?;
        Ok(json!({"task_id": id, "state": state, "agent_profile_id": profile, "profile_rule": rule}))
    }
}
