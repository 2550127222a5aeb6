//! Labelled issues become tasks, and their labels follow those tasks.

use anyhow::Result;
use domain::api::Thread;
use domain::github::{HANDOVER, Label};
use reqwest::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{Fault, Item, Liaison, listing, route};
use crate::bootstrap::Markers;

#[derive(Deserialize)]
struct Issue {
    #[serde(flatten)]
    item: Item,
    title: String,
    body: Option<String>,
    /// GitHub lists pull requests among the issues.
    pull_request: Option<Value>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

impl Liaison<'_> {
    pub(super) async fn take_issues(self, repository: &str) -> Result<()> {
        let workspace = self.workspace;
        if workspace.is_protected().await? {
            return Ok(());
        }
        let route =
            listing(&format!("/repos/{repository}/issues"), &[("labels", HANDOVER), ("state", "open")]);
        let issues: Vec<Issue> = self.github.all(&route).await?;
        for Issue { item, title, body, .. } in
            issues.into_iter().rev().filter(|issue| issue.pull_request.is_none())
        {
            if workspace.read().await?.is_taken(repository, item.number).await? {
                continue;
            }
            workspace.bootstrap(Markers::Required).await?;
            let (inferred, thread) = (workspace.infer().await?, item.thread(repository));
            let text = format!("{title}\n\n{}", body.unwrap_or_default().replace("\r\n", "\n"));
            let (mut tx, mut board) = workspace.begin_creating(&[]).await?;
            if tx.is_taken(repository, item.number).await? {
                continue;
            }
            let task = board.add_issue(thread.clone(), &text, &workspace.path, &inferred)?;
            board.workspace.github.hear_comments_from(&item.updated_at);
            tx.put_thread(&thread, task, &item.updated_at).await?;
            workspace.store(tx, board).await?;
        }
        Ok(())
    }

    pub(super) async fn update_labels(self) -> Result<()> {
        let given = self.state().await?.labels;
        if given.is_empty() {
            return Ok(());
        }
        let board = {
            let mut tx = self.workspace.read().await?;
            let families = tx.families(&Vec::from_iter(given.keys().copied())).await?;
            tx.board(&families).await?
        };
        let mut outcome = Ok(());
        for (id, given) in given {
            let (wanted, issue) = (board.label(id)?, &board.task(id)?.issue);
            let Some(issue) = issue.as_ref().filter(|_| wanted != given || wanted.is_none()) else {
                continue;
            };
            let is_gone = match self.set_label(issue, wanted).await {
                Err(fault) if fault.is(&[404, 410]) => true,
                Err(fault) => {
                    outcome = Err(fault.into());
                    continue;
                }
                Ok(()) => false,
            };
            self.change_state(|state| match wanted.filter(|_| !is_gone) {
                Some(_) => _ = state.labels.insert(id, wanted),
                None => _ = state.labels.remove(&id),
            })
            .await?;
        }
        outcome
    }

    /// Takes off our other labels, and leaves everyone else's.
    pub(super) async fn set_label(self, issue: &Thread, wanted: Option<Label>) -> Result<(), Fault> {
        let labels = format!("{}/labels", route(issue, "issues"));
        let present: Vec<Named> = match wanted {
            Some(label) => self.github.send(Method::POST, &labels, json!({"labels": [label]})).await?,
            None => self.github.all(&listing(&labels, &[])).await?,
        };
        for stale in
            present.iter().filter_map(|it| it.name.parse::<Label>().ok()).filter(|&it| Some(it) != wanted)
        {
            match self
                .github
                .send::<IgnoredAny>(Method::DELETE, &format!("{labels}/{stale}"), Value::Null)
                .await
            {
                Err(fault) if !fault.is(&[404]) => return Err(fault),
                _ => {}
            }
        }
        Ok(())
    }
}
