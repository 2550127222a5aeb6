//! Does what the board has left to be done on GitHub, in order. An errand is crossed off only once it is done.

use anyhow::Result;
use domain::api::Thread;
use domain::github::{Errand, Label};
use reqwest::Method;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{Fault, Liaison, route};

impl Liaison<'_> {
    pub(super) async fn run_errands(self) -> Result<()> {
        while let Some(errand) = self.state().await?.errands.into_iter().next() {
            let (text, mut warnings) = match &errand {
                Errand::Reply { text, .. } => (text.clone(), Vec::new()),
                Errand::Retire { task, issue, pull, branch } => {
                    let (did, warnings) =
                        self.retire(issue.as_ref(), pull.as_ref().zip(branch.as_deref())).await?;
                    let lines = did.iter().chain(&warnings).map(|line| format!("\n- {line}."));
                    (format!("The plan of {task} was set aside.\n{}", lines.collect::<String>()), warnings)
                }
            };
            if let Some(thread) = errand.audience() {
                let comments = format!("{}/comments", route(thread, "issues"));
                match self.github.send::<IgnoredAny>(Method::POST, &comments, json!({"body": text})).await {
                    Err(fault @ Fault::Refused { status: ..500, .. }) => {
                        warnings.push(format!("Warning: no comment on #{} ({fault})", thread.number));
                    }
                    posted => drop(posted?),
                }
            }
            let done = self.workspace.edit(&[], |board| {
                warnings.into_iter().for_each(|warning| board.note(warning));
                let state = &mut board.workspace.github;
                if let Errand::Retire { task, issue: Some(_), .. } = state.errands.remove(0) {
                    // Whatever its label is now, the next look corrects it.
                    state.labels.insert(task, None);
                }
                Ok(())
            });
            done.await?;
        }
        Ok(())
    }

    /// Returns what was done, and warnings of what was not.
    async fn retire(
        self,
        issue: Option<&Thread>,
        pull: Option<(&Thread, &str)>,
    ) -> Result<(Vec<String>, Vec<String>), Fault> {
        let mut steps = Vec::new();
        if let Some((pull, branch)) = pull {
            let closed = self
                .github
                .send::<IgnoredAny>(Method::PATCH, &route(pull, "pulls"), json!({"state": "closed"}))
                .await;
            steps.push((
                format!("Closed #{}", pull.number),
                format!("#{} is not closed", pull.number),
                closed.map(drop),
            ));
            let reference = format!("/repos/{}/git/refs/heads/{branch}", pull.repository);
            let deleted = self.github.send::<IgnoredAny>(Method::DELETE, &reference, Value::Null).await;
            steps.push((
                format!("Deleted `{branch}`"),
                format!("`{branch}` is not deleted"),
                deleted.map(drop),
            ));
        }
        if let Some(issue) = issue {
            let labelled = self.set_label(issue, Some(Label::InRefinement)).await;
            let did = format!("Labelled this `{}`, since the Architect plans it afresh", Label::InRefinement);
            steps.push((did, "the labels are not changed".to_owned(), labelled));
        }
        let (mut done, mut warnings) = (Vec::new(), Vec::new());
        for (did, did_not, outcome) in steps {
            match outcome {
                Err(fault @ Fault::Later(_)) => return Err(fault),
                // With 404 and 422, what was to go is gone already.
                Err(fault) if !fault.is(&[404, 422]) => {
                    warnings.push(format!("Warning: {did_not} ({fault})"))
                }
                _ => done.push(did),
            }
        }
        Ok((done, warnings))
    }
}
