//! Conversations with the Planner, and the tasks that come of them.

use std::sync::Arc;
use std::time::Duration;

use api::config::Config;
use api::services::{Caller, Planner};
use api::{Conversation, Error, Result, Speaker, Submission, Submitted, TaskSpec, Turn};
use async_trait::async_trait;
use domain::access;
use domain::agents::{Launch, Routing};
use domain::board::planning;
use domain::planner::Session;
use runner::planner_model::PlannerModel;
use runner::{host, new_secret, now, planner_model};

use super::planner_agent;
use super::registry::Registry;
use super::remotes::RemoteService;
use crate::detection;
use crate::store::{Store, Tx};
use crate::workspace::{Database, Workspace};

/// An agent can take a minute to start on a busy machine.
const AGENT_TIMEOUT: Duration = Duration::from_secs(180);

/// Who speaks for the Planner.
enum Answerer<'a> {
    Model(&'a PlannerModel),
    Agent(Box<Config>, String),
}

pub(crate) struct PlannerService {
    pub registry: Arc<Registry>,
    pub remotes: Arc<RemoteService>,
    pub store: Store,
    pub model: Option<PlannerModel>,
}

impl PlannerService {
    async fn workspace_of(&self, session: &str) -> Result<String> {
        self.store.workspace_of_conversation(session).await?.ok_or_else(|| Session::missing(session))
    }

    /// In this order: `PLANNER_MODEL`, `workflow.planner`, a model whose API key is set, an installed agent.
    fn answerer(&self, workspace: &Workspace) -> Option<Answerer<'_>> {
        let config = workspace.config.load().unwrap_or_default();
        let is_pinned = config.workflow.planner.is_some();
        if let Some(model) = self.model.as_ref().filter(|model| model.is_named() || !is_pinned) {
            return Some(Answerer::Model(model));
        }
        let is_installed =
            |profile: &String| host::find_agent(&Launch::of(&config, profile), &workspace.repo.root).is_ok();
        let routed =
            || Routing::of(&config, host::installed_agent)?.for_planner(&config).filter(is_installed);
        let profile = config.workflow.planner.clone().or_else(routed)?;
        Some(Answerer::Agent(config.into(), profile))
    }

    async fn ask_model(&self, workspace: &Arc<Workspace>, asked: Session) -> Result<Session> {
        // No transaction is open meanwhile, and edits made by hand in that time are kept.
        let reply = match self.answerer(workspace).filter(|_| asked.unanswered().is_some()) {
            None => return Ok(asked),
            Some(Answerer::Model(model)) => model.reply(&asked).await,
            Some(Answerer::Agent(config, profile)) => {
                let limit = planner_model::timeout()?.unwrap_or(AGENT_TIMEOUT);
                planner_agent::ask(workspace, &config, &profile, &asked, limit).await
            }
        };
        edit_session(&workspace.db, &asked.id, |session| {
                if let Err(cause) = reply.and_then(|reply| Ok(session.take_reply(&reply, &asked, now())?)) {
                    let note = format!("The model gave no answer: {cause}. Your message is kept. Try again, or edit the spec by hand.");
                    session.say(Speaker::System, &note, now());
                }
                Ok(())
            }).await
    }
}

async fn edit_session(
    db: &Database,
    id: &str,
    change: impl FnOnce(&mut Session) -> Result<()>,
) -> Result<Session> {
    let tx = db.write().await?;
    let mut session = tx.conversation(id)?;
    session.require_open()?;
    let said_before = session.messages.len();
    change(&mut session)?;
    store_session(db, tx, &session, said_before).await?;
    Ok(session)
}

/// What the Planner said from `said_before` on goes out as events.
async fn store_session(db: &Database, tx: Tx, session: &Session, said_before: usize) -> Result<()> {
    let mut board = tx.board(&[])?;
    for message in
        session.messages[said_before..].iter().filter(|message| message.speaker == Speaker::Planner)
    {
        board.events.planner_said(&session.id, &message.text);
    }
    tx.put_conversation(session)?;
    Ok(db.store(tx, board).await?)
}

#[async_trait]
impl Planner for PlannerService {
    async fn open(&self, caller: &Caller, workspace: &str) -> Result<Conversation> {
        let workspace = self
            .registry
            .bootstrapped_to_change(caller, &self.remotes.local_name(caller, workspace).await?)
            .await?;
        let inferred = detection::infer(&workspace).await?;
        let session = Session::open(
            new_secret(),
            &workspace.path,
            &inferred,
            self.answerer(&workspace).is_some(),
            now(),
        );
        store_session(&workspace.db, workspace.db.write().await?, &session, 0).await?;
        Ok(session.view())
    }

    async fn conversation(&self, _: &Caller, session: &str) -> Result<Conversation> {
        let workspace = self.registry.find(&self.workspace_of(session).await?).await?;
        Ok(workspace.db.read().await?.conversation(session)?.view())
    }

    /// The owner needs no PIN here: one was given to open the conversation, and one is needed again to submit it.
    async fn turn(&self, caller: &Caller, session: &str, mut turn: Turn) -> Result<Conversation> {
        let name = self.workspace_of(session).await?;
        let workspace = match access::is_locked(caller) {
            true => self.registry.find_to_change(caller, &name).await?,
            false => self.registry.find(&name).await?,
        };
        workspace.attachments.resolve(caller, &mut turn.attachments)?;
        let message = Some(turn.message.unwrap_or_default())
            .filter(|it| !it.trim().is_empty() || !turn.attachments.is_empty());
        let is_by_rule = self.answerer(&workspace).is_none();
        let is_edit_only = message.is_none() && turn.fields.is_some();
        let session = edit_session(&workspace.db, session, |session| {
            if message.is_none() && !is_edit_only && session.unanswered().is_none() {
                return Err(Error::bad_request("The message is empty. Say something, or send `fields`."));
            }
            session.edit(turn.fields.unwrap_or_default());
            message
                .iter()
                .try_for_each(|message| session.add_user_message(message, &turn.attachments, now()))?;
            if is_by_rule {
                session.answer_by_rule(now());
                session.ask_by_rule(now());
            }
            Ok(())
        });
        let session = session.await?;
        Ok(if is_edit_only { session } else { self.ask_model(&workspace, session).await? }.view())
    }

    async fn submit(&self, caller: &Caller, session: &str, submission: Submission) -> Result<Submitted> {
        let workspace =
            self.registry.bootstrapped_to_change(caller, &self.workspace_of(session).await?).await?;
        workspace.config.load()?;
        // One transaction reads the conversation and makes the task, so a double submit makes one.
        let (tx, mut board) = workspace.db.begin_creating(&[]).await?;
        access::require_shown_version(caller, board.workspace.protected, submission.version.as_deref())?;
        let mut session = tx.conversation(session)?;
        let task_id = planning::add_spec(&mut board, session.submit(submission)?, &Default::default())?;
        planning::attach(&mut board.tasks, task_id, &session.attachments)?;
        session.task_id = Some(task_id);
        tx.put_conversation(&session)?;
        workspace.db.store(tx, board).await?;
        Ok(Submitted { task_id })
    }

    async fn submit_spec(&self, caller: &Caller, spec: TaskSpec) -> Result<Submitted> {
        let workspace = self
            .registry
            .bootstrapped_to_change(caller, &self.remotes.local_name(caller, &spec.workspace).await?)
            .await?;
        workspace.config.load()?;
        let inferred = detection::infer(&workspace).await?;
        let (tx, mut board) = workspace.db.begin_creating(&[]).await?;
        let task_id = planning::add_spec(
            &mut board,
            TaskSpec { workspace: workspace.path.clone(), ..spec },
            &inferred,
        )?;
        workspace.db.store(tx, board).await?;
        Ok(Submitted { task_id })
    }
}
