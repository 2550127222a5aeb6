//! One question to an agent, outside any task: it starts in an empty folder, and may use no tool.

use std::collections::BTreeMap;

use anyhow::Result;
use domain::agents::Launch;
use domain::api::EntryKind;
use domain::config::Protocol;
use domain::{Failure, FailureCode};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::room::{Room, temp_dir};
use super::session::{Session, Terms};
use super::{AgentEvent, Ending, Preparation};

const LONGEST_ANSWER: usize = 256 * 1024;

pub(crate) struct Question {
    pub launch: Launch,
    pub prompt: String,
    pub env: BTreeMap<String, String>,
    /// Only its sandbox settings count.
    pub preparation: Preparation,
}

pub(crate) struct Answer {
    pub ending: Ending,
    /// What the agent said, or for a plain command, what it printed.
    pub text: String,
}

pub(super) async fn ask(room: &Room, question: &Question, stop: &CancellationToken) -> Result<Answer> {
    let Question { launch, prompt, env, .. } = question;
    if let Err((cause, remedy)) = crate::host::find_agent(launch, &room.dir) {
        let failure = Failure::new(FailureCode::AgentUnavailable, format!("{cause} {remedy}."));
        return Ok(Answer { ending: Ending::Failed(failure), text: String::new() });
    }
    let artifacts = &temp_dir(&room.dir);
    let (room, (events, mut incoming)) = (room.for_agent(launch, artifacts), mpsc::channel(16));
    let terms = Terms { launch, prompt, env, artifacts, run: None };
    let converse = async { Session::new(terms, &room, events).run(stop).await };
    let wanted = if launch.protocol == Protocol::Acp { EntryKind::Message } else { EntryKind::Output };
    let listen = async {
        let mut text = String::new();
        // Dropping a request denies it, and dropping the end of a turn ends the conversation.
        while let Some(event) = incoming.recv().await {
            match event {
                AgentEvent::Starts(go) => drop(go.send(())),
                AgentEvent::Said(entry) if entry.kind == wanted && text.len() < LONGEST_ANSWER => {
                    // Codex's own warnings come as messages, and may quote JSON that looks like an answer.
                    text += if entry.text.starts_with("Warning: ") { "" } else { &entry.text };
                }
                _ => {}
            }
        }
        text
    };
    let (ending, text) = tokio::join!(converse, listen);
    Ok(Answer { ending: ending?, text })
}
