//! Plans on their way in, from text or from the server's disk, and out again.

use super::plan_documents;
use crate::sync;
use std::io::Read;
use std::path::Path;

use anyhow::Context;
use api::{Error, ExportFormat, ExportQuery, Exported, Import, Imported, PlanFile, Result, Role};
use domain::agents;
use domain::board::import;
use plans::{ReadError, export};

use crate::workspace::Workspace;

/// Deep enough for `.taskmaster/tasks/tasks.json` and `specs/NAME/tasks.md`, given the tool's own folder.
const DEEPEST_FOLDER: usize = 2;

pub(super) async fn import(workspace: &Workspace, import: Import) -> Result<Imported> {
    let Import { path, content, files, dry_run, leave_out_finished, architect, base_branch } = import;
    let (root, config) = (workspace.repo.root.clone(), workspace.config.load()?);
    let read = tokio::task::spawn_blocking(move || match (path, content, files.is_empty()) {
        (Some(path), None, true) => read_files(&root.join(path)),
        (None, Some(content), true) => Ok(vec![PlanFile { name: String::new(), content }]),
        (None, None, false) => Ok(files),
        _ => Err(Error::bad_request("Give the plan as either `path` or `content`, or else as `files`.")),
    });
    let files = read.await.context("Reading the plan failed")??;
    let base_branch = match dry_run {
        true => workspace.branches.choose(&config, base_branch.as_deref()).await?,
        false => sync::prepare(workspace, &config, base_branch.as_deref()).await?,
    };
    if architect {
        return plan_documents::give_to_architect(workspace, files, &base_branch, dry_run).await;
    }
    let plan =
        tokio::task::spawn_blocking(move || plans::read(&files)).await.context("Reading the plan failed")?;
    let plan = plan.map_err(|error| match error {
        ReadError::NotUnderstood(error) => {
            let detail =
                format!("{} `sdlc import --architect` has the Architect make a plan of it.", error.detail);
            Error { detail, offers_architect: true, ..error }
        }
        ReadError::Refused(error) => error,
    })?;
    plan.profiles().try_for_each(|profile| agents::require_profile(&config, profile))?;

    let (tx, mut board) = workspace.db.begin_creating(&[]).await?;
    let earlier = tx.imported_as(&plan.source_ids().collect::<Vec<_>>())?;
    let related = tx.awaited_by(&Vec::from_iter(earlier.iter().map(|task| task.id)))?;
    tx.extend(&mut board, related)?;
    let path = workspace.path.clone();
    let added = tokio::task::spawn_blocking(move || {
        (import::import(&mut board, plan, &path, &earlier, leave_out_finished, &base_branch), board)
    });
    let (imported, board) = added.await.context("Adding the plan failed")?;
    let imported = imported?;
    if !dry_run {
        workspace.db.store(tx, board).await?;
    }
    Ok(imported)
}

pub(super) async fn export(
    workspace: &Workspace,
    ExportQuery { id, format }: ExportQuery,
) -> Result<Exported> {
    let tx = workspace.db.read().await?;
    let (root, family) = (tx.task(id)?, tx.families(&[id])?);
    let steps = tx.tasks(family.iter().copied().filter(|&step| step != id))?;
    let notes = tx.plan_notes(id, root.planning.version())?;
    let format = format.unwrap_or(ExportFormat::Json);
    let content = match format {
        ExportFormat::Json => export::json(&root, &steps, notes.as_ref()),
        ExportFormat::Md => {
            let mut runs = Vec::new();
            for task in steps.iter().chain([&root]).filter(|task| task.runs.count > 0) {
                runs.extend(tx.runs(task.id)?.into_iter().filter(|run| run.role != Role::Helper));
            }
            export::markdown(&root, &steps, notes.as_ref(), &runs)
        }
    };
    Ok(Exported { format, file_name: format!("plan.{format}"), content })
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::bad_request(format!("Cannot read {}: {cause}. Name a plan's file, or its folder.", path.display()))
}

fn read_files(top: &Path) -> Result<Vec<PlanFile>> {
    let (mut files, mut bytes_left) = (Vec::new(), plans::MAX_BYTES);
    let mut pending = vec![(top.to_owned(), 0)];
    while let Some((path, depth)) = pending.pop() {
        let name =
            path.strip_prefix(top.parent().unwrap_or(top)).unwrap_or(&path).to_string_lossy().into_owned();
        if path.is_dir() && depth <= DEEPEST_FOLDER {
            let entries = path.read_dir().map_err(|error| unreadable(&path, error))?.flatten();
            let entries = entries.filter(|it| it.file_name() != "node_modules" && it.file_name() != ".git");
            pending.extend(entries.map(|entry| (entry.path(), depth + 1)));
        } else if depth == 0 || (path.is_file() && PlanFile::is_candidate(&name)) {
            let content = read_file(&path, bytes_left)?;
            bytes_left -= content.len();
            files.push(plans::decode(name, &content)?);
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

fn read_file(path: &Path, most: usize) -> Result<Vec<u8>> {
    let metadata = path.metadata().map_err(|error| unreadable(path, error))?;
    if !metadata.is_file() {
        return Err(unreadable(path, "it is not a file"));
    }
    if metadata.len() > most as u64 {
        return Err(PlanFile::too_large());
    }
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(most as u64).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| unreadable(path, error))
}
