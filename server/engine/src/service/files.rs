//! Attachments, screenshots, and the pictures in a commit.

use std::sync::Arc;

use anyhow::Context;
use api::services::{Caller, Files};
use api::{
    AttachmentQuery, Error, ImageQuery, MAX_FILE_BYTES, Result, Run, RunStatus, Screenshot, ScreenshotQuery,
    Upload, Uploaded,
};
use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::registry::Registry;
use crate::workspace::Workspace;

pub(crate) struct FileService {
    pub registry: Arc<Registry>,
}

/// A running agent could swap a picture for a link between this look and a read, so its run has none yet.
pub(super) fn screenshots_of(workspace: &Workspace, run: &Run) -> Vec<Screenshot> {
    let has_ended = run.status != RunStatus::Running;
    let names =
        if has_ended { runner::screenshots_in(&workspace.run_folders.of(run.id)) } else { Vec::new() };
    names.into_iter().map(|name| Screenshot { run: run.id, name }).collect()
}

#[async_trait]
impl Files for FileService {
    async fn attach(
        &self,
        caller: &Caller,
        workspace: &str,
        Upload { name, data }: Upload,
    ) -> Result<Uploaded> {
        let workspace = self.registry.bootstrapped_to_change(caller, workspace).await?;
        let content = BASE64_STANDARD.decode(data.replace(['\n', '\r'], ""));
        let content =
            content.map_err(|_| Error::bad_request("`data` is not base64. Encode the file's bytes."))?;
        Ok(Uploaded { attachment: workspace.attachments.store(&name, &content)? })
    }

    async fn attachment(&self, _: &Caller, workspace: &str, query: AttachmentQuery) -> Result<Vec<u8>> {
        self.registry.find(workspace).await?.attachments.read(&query.id)
    }

    async fn screenshot(
        &self,
        _: &Caller,
        workspace: &str,
        ScreenshotQuery { run, name }: ScreenshotQuery,
    ) -> Result<Vec<u8>> {
        let workspace = self.registry.bootstrapped(workspace).await?;
        let stored = workspace.db.read().await?.run(run)?;
        if screenshots_of(&workspace, &stored).iter().all(|known| known.name != name) {
            return Err(Error::not_found(format!(
                "{run} has no such screenshot. `sdlc.task` lists those that it has."
            )));
        }
        Ok(tokio::fs::read(workspace.run_folders.of(run).join(&name))
            .await
            .with_context(|| format!("Cannot read {name}"))?)
    }

    async fn image(
        &self,
        _: &Caller,
        workspace: &str,
        ImageQuery { commit, path }: ImageQuery,
    ) -> Result<Vec<u8>> {
        let workspace = self.registry.bootstrapped(workspace).await?;
        let is_picture =
            api::picture_type(&path).is_some() && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        let file =
            if is_picture { workspace.repo.plain_file(&commit, &path, MAX_FILE_BYTES).await? } else { None };
        let most = api::text::size(MAX_FILE_BYTES as u64);
        let missing = || {
            Error::not_found(format!(
                "That commit has no picture of up to {most} at {path}. Read it with git."
            ))
        };
        Ok(file.ok_or_else(missing)?.content)
    }
}
