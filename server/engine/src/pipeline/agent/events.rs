//! Acts on what a running agent says: writes its transcript, passes on its questions, and watches its spend.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;
use api::{Disposition, EntryKind, Escalation, LogEntry, Role, text};
use domain::board::{Board, progress, questions};
use domain::{checklist, prompt};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use runner::{AgentEvent, Ending, Permission, Usage, logs};
use tokio::sync::{mpsc, oneshot};
use tracing::Instrument;

use super::running::RunningAgent;

impl RunningAgent {
    /// Returns when the executor closes the channel.
    pub(super) async fn handle_events(
        self: &Arc<Self>,
        mut events: mpsc::Receiver<AgentEvent>,
    ) -> Result<()> {
        let dir = self.job.workspace.run_folders.of(self.id);
        std::fs::create_dir_all(&dir)?;
        let mut transcript = logs::Writer::go_on(&dir.join(logs::TRANSCRIPT))?;
        let note = |text| LogEntry::new(EntryKind::Note, text);
        // The waits for a person, each of which ends in a note for the transcript. They are spawned, so that
        // one that holds a transaction goes on while this loop is busy.
        let mut waits = FuturesUnordered::new();
        let was_reminded = Arc::default();
        loop {
            let event = tokio::select! {
                biased;
                Some(waited) = waits.next() => {
                    let said: Option<String> = waited??;
                    let Some(said) = said else { continue };
                    AgentEvent::Said(note(said))
                }
                event = events.recv() => match event {
                    Some(event) => event,
                    None => return Ok(()),
                },
            };
            let this = self.clone();
            let wait = match event {
                AgentEvent::Asks(request, answer) => {
                    async move { this.permit(request, answer).await }.boxed()
                }
                AgentEvent::TurnEnded(next) => {
                    let was_reminded = Arc::clone(&was_reminded);
                    async move { this.next_turn(next, &was_reminded).await }.boxed()
                }
                event => {
                    self.record(event, &mut transcript).await?;
                    continue;
                }
            };
            waits.push(self.children.spawn(wait.in_current_span()));
        }
    }

    async fn record(self: &Arc<Self>, event: AgentEvent, transcript: &mut logs::Writer) -> Result<()> {
        match event {
            AgentEvent::Said(entry) => transcript.write(&logs::transcript_lines(entry)?)?,
            AgentEvent::Starts(go) => {
                if self.has_started.set(()).is_ok() && self.role != Role::Reviewer {
                    let started = self.job.edit(|board| {
                        self.record_delivery(board)?;
                        progress::agent_started(board, self.id.task, &self.profile)
                    });
                    started.await?;
                }
                go.send(()).ok();
            }
            AgentEvent::Opened(session) => drop(self.edit_run(|run| Ok(run.session.replace(session))).await?),
            AgentEvent::Planned(entries) => {
                let merged = self.edit_run(|run| {
                    checklist::merge_plan(&mut run.checklist, &entries);
                    Ok(())
                });
                merged.await?;
            }
            AgentEvent::Spent(usage) => self.spend(usage).await?,
            AgentEvent::Placed { worker, token, is_first } => {
                self.set_token(token);
                if !is_first {
                    // Whatever was asked or told before may not have reached this agent.
                    self.feedback_given.store(0, Ordering::Relaxed);
                    let note = LogEntry::new(EntryKind::Note, format!("Going on with the worker {worker}"));
                    transcript.write(&logs::transcript_lines(note)?)?;
                }
                let placed = self.job.workspace.db.edit_run(self.id, |run, board| {
                    questions::withdraw_permissions(board, run.id);
                    Ok(run.worker.replace(worker))
                });
                placed.await?;
            }
            AgentEvent::Asks(..) | AgentEvent::TurnEnded(_) => {}
        }
        Ok(())
    }

    async fn spend(&self, usage: Usage) -> Result<()> {
        let counted = self.edit_run(|run| {
            usage.charge(run, &self.job.config);
            Ok(run.tokens.unwrap_or(0))
        });
        // Most agents count tokens only when a turn ends. Until then, the size of their context is a lower bound.
        let uncounted = usage.context_tokens.saturating_sub(counted.await?);
        if let Some(limit) = self.job.exceeded_budget(uncounted).await? {
            self.stop_with(Ending::OverBudget(limit.to_owned()));
        }
        Ok(())
    }

    async fn permit(
        &self,
        Permission { request, is_sandboxed }: Permission,
        answer: oneshot::Sender<bool>,
    ) -> Result<Option<String>> {
        let Self { job, id, .. } = self;
        // Read afresh, so that "always" also holds for runs that are under way.
        let mut config = job.config.clone();
        config
            .execution
            .always_allow
            .extend(job.workspace.config.load().unwrap_or_default().execution.always_allow);
        let title = text::title(&request.title);
        if !request.needs_person(&config, is_sandboxed) {
            answer.send(true).ok();
            return Ok(Some(format!("Allowed by policy: {title}")));
        }
        if self.role == Role::Reviewer {
            answer.send(false).ok();
            return Ok(Some(format!("Denied, since a second opinion only reads: {title}")));
        }
        let asked = job.edit(|board| questions::ask_permission(board, *id, request)).await?;
        let Some(answered) = self.answered(|it| it.id == asked).await? else { return Ok(None) };
        let resolution = answered.into_iter().find_map(|it| it.resolution);
        let (disposition, timed_out) = resolution.map_or((None, false), |it| (it.disposition, it.timed_out));
        let is_allowed = matches!(disposition, Some(Disposition::Allow | Disposition::AllowAlways));
        let note = match (timed_out, is_allowed) {
            (true, _) => format!("Denied, since nobody answered in time: {title}"),
            (_, true) => format!("A person allowed: {title}"),
            (_, false) => format!("A person denied: {title}"),
        };
        if timed_out {
            let warned = self.edit_run(|run| {
                run.warnings.push(note.clone());
                Ok(())
            });
            warned.await?;
        }
        answer.send(is_allowed).ok();
        Ok(Some(note))
    }

    /// Waits until all of the task's escalations that match are resolved. `None` if the run stops first.
    pub(super) async fn answered(
        &self,
        matches: impl Fn(&Escalation) -> bool,
    ) -> Result<Option<Vec<Escalation>>> {
        let workspace = &self.job.workspace;
        let mut stored = workspace.db.subscribe();
        loop {
            let mut asked = workspace.db.read().await?.escalations_of(self.id.task)?;
            asked.retain(&matches);
            if asked.iter().all(|escalation| escalation.resolution.is_some()) {
                return Ok(Some(asked));
            }
            if self.job.stop.run_until_cancelled(stored.changed()).await.is_none() {
                return Ok(None);
            }
        }
    }

    /// The feedback that the agent has not been given yet. A helper gets only the answers to questions.
    pub(super) async fn take_new_feedback(&self) -> Result<Vec<String>> {
        let tx = self.job.workspace.db.read().await?;
        let task = tx.task(self.id.task)?;
        // Files are handed over only at the start of a run. What is left undelivered makes the task run once more.
        if task.attachments.iter().any(|file| !self.attachments.contains(file)) {
            return Ok(Vec::new());
        }
        let mut feedback = task.next_run.feedback;
        let given = self.feedback_given.fetch_max(feedback.len(), Ordering::Relaxed);
        let mut new = feedback.split_off(given.min(feedback.len()));
        if self.role == Role::Helper {
            let asked = tx.escalations_of(self.id.task)?;
            let answers: Vec<_> = asked.iter().filter_map(questions::answer_as_feedback).collect();
            new.retain(|entry| answers.contains(entry));
        } else if !new.is_empty() {
            drop(tx);
            self.job.edit(|board| self.record_delivery(board)).await?;
        }
        Ok(new)
    }

    fn record_delivery(&self, board: &mut Board) -> api::Result<()> {
        let is_addressed = matches!(self.role, Role::Worker | Role::Architect);
        let given = if is_addressed { self.feedback_given.load(Ordering::Relaxed) } else { 0 };
        progress::feedback_delivered(&mut board.tasks, self.id.task, given)
    }

    async fn next_turn(
        &self,
        next: oneshot::Sender<String>,
        was_reminded: &std::sync::atomic::AtomicBool,
    ) -> Result<Option<String>> {
        let is_own_question = |it: &Escalation| it.run_id == Some(self.id) && it.offers(Disposition::Answer);
        // If the worker was lost, the feedback is kept for the one that takes the run over.
        if self.answered(is_own_question).await?.is_none() || next.is_closed() {
            return Ok(None);
        }
        let said = self.take_new_feedback().await?;
        let checklist = self.job.workspace.db.read().await?.run(self.id)?.checklist;
        let mut forgotten = checklist::forgotten(&checklist);
        if !said.is_empty() || (!forgotten.is_empty() && was_reminded.swap(true, Ordering::Relaxed)) {
            forgotten.clear();
        }
        let prompt = prompt::next_turn(&said, &forgotten);
        if prompt.is_empty() {
            return Ok(None);
        }
        next.send(prompt).ok();
        Ok(Some(match &said[..] {
            [] => format!("Asked to go on with {}", text::list(forgotten.iter().map(|item| &item.id))),
            said => format!("Told the agent: {}", said.join("\n")),
        }))
    }
}
