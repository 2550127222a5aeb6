//! Passes a running agent's events on to the server, and the server's answers back.

use anyhow::Result;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::sync::mpsc;

use super::link::Link;
use crate::cluster::protocol::{Answer, Call, News, Question};
use crate::executor::AgentEvent;

pub(super) const LARGEST_BATCH: usize = 64;

/// Runs until the executor hangs up. What was said before a question reaches the server before it.
pub(super) async fn relay(link: &Link, mut events: mpsc::Receiver<AgentEvent>) -> Result<()> {
    let (mut asked, mut waits) = (0, FuturesUnordered::<BoxFuture<Result<()>>>::new());
    loop {
        let mut batch = Vec::new();
        tokio::select! {
            Some(answered) = waits.next() => answered?,
            count = events.recv_many(&mut batch, LARGEST_BATCH) => if count == 0 { return Ok(()) },
        }
        let mut news = Vec::new();
        for event in batch {
            let mut ask = |question, take: Box<dyn FnOnce(Answer) + Send>| {
                asked += 1;
                let call = Call::Ask(asked, question);
                waits.push(async move { link.call(&call).await.map(take) }.boxed());
            };
            match event {
                AgentEvent::Opened(session) => news.push(News::Opened(session)),
                AgentEvent::Said(entry) => news.push(News::Said(entry)),
                AgentEvent::Planned(entries) => news.push(News::Planned(entries)),
                AgentEvent::Spent(usage) => news.push(News::Spent(usage)),
                AgentEvent::Starts(go) => {
                    ask(
                        Question::MayStart,
                        Box::new(|it| _ = matches!(it, Answer::Yes).then(|| go.send(()))),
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
        if !news.is_empty() {
            link.call(&Call::Tell(news)).await?;
        }
    }
}
