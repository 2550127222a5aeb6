//! Plans on their way in, from text or from the server's disk, and out again.

use std::io::Read;
use std::path::Path;

use anyhow::Context;
use api::{Error, ExportFormat, ExportQuery, Exported, Import, Imported, PlanFile, Result, Role};
use domain::agents;
use domain::board::import;
use plans::export;

use crate::workspace::Workspace;

/// Deep enough for `.taskmaster/tasks/tasks.json` and `specs/NAME/tasks.md`, given the tool's own folder.
const DEEPEST_FOLDER: usize = 2;

pub(super) async fn import(workspace: &Workspace, import: Import) -> Result<Imported> {
    let Import { path, content, files, dry_run, leave_out_finished } = import;
    let root = workspace.repo.root.clone();
    let read = tokio::task::spawn_blocking(move || match (path, content, files.is_empty()) {
        (Some(path), None, true) => plans::read(&read_files(&root.join(path))?),
        (None, Some(content), true) => plans::read(&[PlanFile { name: String::new(), content }]),
        (None, None, false) => plans::read(&files),
        _ => {
            Err(Error::bad_request("Give the plan as either `path` or `content`, or else as `files`.").into())
        }
    });
    let plan = read.await.context("Reading the plan failed")??;
    let config = workspace.config.load()?;
    plan.profiles().try_for_each(|profile| agents::require_profile(&config, profile))?;

    let (mut tx, mut board) = workspace.db.begin_creating(&[]).await?;
    let earlier = tx.imported_as(&plan.source_ids().collect::<Vec<_>>()).await?;
    let related = tx.awaited_by(&Vec::from_iter(earlier.iter().map(|task| task.id))).await?;
    tx.extend(&mut board, related).await?;
    let path = workspace.path.clone();
    let added = tokio::task::spawn_blocking(move || {
        (import::import(&mut board, plan, &path, &earlier, leave_out_finished), board)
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
    let mut tx = workspace.db.read().await?;
    let (root, family) = (tx.task(id).await?, tx.families(&[id]).await?);
    let steps = tx.tasks(family.iter().copied().filter(|&step| step != id)).await?;
    let notes = tx.plan_notes(id, root.planning.version()).await?;
    let format = format.unwrap_or(ExportFormat::Json);
    let content = match format {
        ExportFormat::Json => export::json(&root, &steps, notes.as_ref()),
        ExportFormat::Md => {
            let mut runs = Vec::new();
            for task in steps.iter().chain([&root]).filter(|task| task.runs.count > 0) {
                runs.extend(tx.runs(task.id).await?.into_iter().filter(|run| run.role != Role::Helper));
            }
            export::markdown(&root, &steps, notes.as_ref(), &runs)
        }
    };
    Ok(Exported { format, file_name: format!("plan.{format}"), content })
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::bad_request(format!(
        "Cannot read {}: {cause}. Name a plan's file in UTF-8, or its folder.",
        path.display()
    ))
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
            files.push(PlanFile { name, content });
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

fn read_file(path: &Path, most: usize) -> Result<String> {
    let metadata = path.metadata().map_err(|error| unreadable(path, error))?;
    if !metadata.is_file() {
        return Err(unreadable(path, "it is not a file"));
    }
    if metadata.len() > most as u64 {
        return Err(PlanFile::too_large());
    }
    let mut text = String::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(most as u64).read_to_string(&mut text));
    read.map(|_| text).map_err(|error| unreadable(path, error))
}
