//! Passes a running agent's events on to the server, and the server's answers back.

use anyhow::Result;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::sync::mpsc;

use super::client::ServerClient;
use crate::cluster::protocol::{Answer, Call, Event, Question};
use crate::job::AgentEvent;

pub(super) const MAX_BATCH: usize = 64;

/// Runs until the channel closes. Events reach the server before any question that came after them.
pub(super) async fn forward_events(
    client: &ServerClient,
    mut events: mpsc::Receiver<AgentEvent>,
) -> Result<()> {
    let (mut asked, mut pending_answers) = (0, FuturesUnordered::<BoxFuture<Result<()>>>::new());
    loop {
        let mut batch = Vec::new();
        tokio::select! {
            Some(answered) = pending_answers.next() => answered?,
            count = events.recv_many(&mut batch, MAX_BATCH) => if count == 0 { return Ok(()) },
        }
        let mut to_send = Vec::new();
        for event in batch {
            let mut ask = |question, on_answer: Box<dyn FnOnce(Answer) + Send>| {
                asked += 1;
                let call = Call::Ask(asked, question);
                pending_answers.push(async move { client.call(&call).await.map(on_answer) }.boxed());
            };
            match event {
                AgentEvent::Opened(session) => to_send.push(Event::Opened(session)),
                AgentEvent::Said(entry) => to_send.push(Event::Said(entry)),
                AgentEvent::Planned(entries) => to_send.push(Event::Planned(entries)),
                AgentEvent::Spent(usage) => to_send.push(Event::Spent(usage)),
                AgentEvent::Starts(may_start) => {
                    ask(
                        Question::MayStart,
                        Box::new(|it| _ = matches!(it, Answer::Yes).then(|| may_start.send(()))),
                    );
                }
                AgentEvent::Asks(request, answer) => {
                    ask(Question::Permit(request), Box::new(|it| _ = answer.send(matches!(it, Answer::Yes))));
                }
                AgentEvent::TurnEnded(next) => ask(
                    Question::NextTurn,
                    Box::new(|answer| {
                        if let Answer::Prompt(prompt) = answer {
                            next.send(prompt).ok();
                        }
                    }),
                ),
                AgentEvent::Placed { .. } => {}
            }
        }
        if !to_send.is_empty() {
            client.call(&Call::Events(to_send)).await?;
        }
    }
}
