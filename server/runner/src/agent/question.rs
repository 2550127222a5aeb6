//! Asks an agent one question, outside any task. It starts in an empty folder, and may use no tools.

use anyhow::Result;
use api::config::Protocol;
use api::{EntryKind, Failure, FailureCode};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::protocol::run_session;
use super::session::{AgentInput, Session};
use crate::job::{AgentEvent, Answer, Ending, Question};
use crate::process::JobEnvironment;
use crate::worktree_paths::temp_dir;

const MAX_ANSWER_BYTES: usize = 256 * 1024;

pub(crate) async fn ask(
    environment: &JobEnvironment,
    question: &Question,
    stop: &CancellationToken,
) -> Result<Answer> {
    let Question { launch, prompt, env, .. } = question;
    if let Err((cause, remedy)) = crate::host::find_agent(launch, &environment.dir) {
        let failure = Failure::new(FailureCode::AgentUnavailable, format!("{cause} {remedy}."));
        return Ok(Answer { ending: Ending::Failed(failure), text: String::new() });
    }
    let artifacts = &temp_dir(&environment.dir);
    let (environment, (events, mut incoming)) = (environment.for_agent(launch, artifacts), mpsc::channel(16));
    let input = AgentInput { launch, prompt, env, artifacts, run: None };
    let session = async { run_session(&Session::new(input, &environment, events), stop).await };
    let wanted = if launch.protocol == Protocol::Acp { EntryKind::Message } else { EntryKind::Output };
    let collect_answer = async {
        let mut text = String::new();
        // Dropping a permission request denies it, and dropping `TurnEnded` ends the session.
        while let Some(event) = incoming.recv().await {
            match event {
                AgentEvent::Starts(may_start) => drop(may_start.send(())),
                AgentEvent::Said(entry) if entry.kind == wanted && text.len() < MAX_ANSWER_BYTES => {
                    // Codex's own warnings come as messages, and may quote JSON that looks like an answer.
                    text += if entry.text.starts_with("Warning: ") { "" } else { &entry.text };
                }
                _ => {}
            }
        }
        text
    };
    let (ending, text) = tokio::join!(session, collect_answer);
    Ok(Answer { ending: ending?, text })
}
