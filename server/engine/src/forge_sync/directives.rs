//! Reads `/agent` comments. Each is carried out once, in the transaction that records it and queues its reply.

use anyhow::Result;
use api::{TaskId, Thread};
use domain::board::issues;
use domain::forge::{Directive, ForgeAction};
use forge::{Comment, Forge};

use crate::detection;
use crate::workspace::{Connection, Workspace};

pub(super) async fn take_new(workspace: &Workspace, connection: &Connection) -> Result<()> {
    let Some(since) = workspace.db.state().await?.forge.comments_since else { return Ok(()) };
    let forge = &*connection.forge;
    let mut comments = forge.comments_since(&connection.upstream, &since).await?;
    // A fork is read later, so nothing there that is older than this can have been missed.
    let newest = comments.iter().map(|comment| comment.updated_at.clone()).max();
    if connection.is_fork() {
        comments.extend(forge.comments_since(&connection.repository, &since).await?);
    }
    for comment in &comments {
        take(workspace, forge, comment).await?;
    }
    match newest.filter(|newest| *newest > since) {
        Some(newest) => workspace.db.edit_state(|state| state.forge.comments_since = Some(newest)).await,
        None => Ok(()),
    }
}

async fn take(workspace: &Workspace, forge: &dyn Forge, comment: &Comment) -> Result<()> {
    let thread = &comment.thread;
    let Some(asked) = Directive::in_comment(&comment.body) else { return Ok(()) };
    let tx = workspace.db.read().await?;
    let Some((task, since)) = tx.task_of_thread(&forge.sequence_of(thread), thread.number)? else {
        return Ok(());
    };
    if comment.created_at < since || tx.has_answered(comment.id)? {
        return Ok(());
    }
    drop(tx);

    let may_write = match &comment.author {
        Some(author) => forge.may_write(&thread.repository, author).await?,
        None => false,
    };
    let asked = if !may_write {
        Err("Only people with write access to this repository can give directives.".to_owned())
    } else if workspace.db.state().await?.protected {
        Err("This workspace is protected, so it takes no directives. Use the dashboard.".to_owned())
    } else {
        asked
    };

    answer(workspace, comment.id, thread, task, asked).await
}

async fn answer(
    workspace: &Workspace,
    comment: i64,
    thread: &Thread,
    task: TaskId,
    asked: Result<(Directive, &str), String>,
) -> Result<()> {
    let is_replan = matches!(asked, Ok((Directive::Replan, _)));
    let inferred = if is_replan { detection::infer(workspace).await? } else { Default::default() };
    let tx = workspace.db.write().await?;
    let family = tx.families(&[task])?;
    let mut board = tx.board(&family)?;

    // Tried on a copy, so that a refusal changes nothing and is still answered.
    let (mut tried, queued_before) = (board.clone(), board.workspace.forge.outbox.len());
    let outcome = asked.and_then(|asked| {
        issues::carry_out(&mut tried, task, asked, &inferred).map_err(|refusal| refusal.detail)
    });
    if outcome.is_ok() {
        board = tried;
    }
    // The clean-up after a replan posts what it did, which serves as the reply.
    let is_reply =
        |action: &ForgeAction| action.thread().is_some_and(|it| it.to_string() == thread.to_string());
    if !board.workspace.forge.outbox[queued_before..].iter().any(is_reply) {
        board
            .workspace
            .forge
            .reply(thread, outcome.unwrap_or_else(|refusal| format!("Nothing was done. {refusal}")));
    }
    tx.put_answered(comment)?;
    workspace.db.store_action(tx, board, String::new()).await.map(drop)
}
