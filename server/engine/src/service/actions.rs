//! Carries out a person's action, with whatever it needs from git and the config.

use std::sync::Arc;

use api::services::Caller;
use api::{
    Action, ActionKind, ActionOutcome, Disposition, Error, FLOW_TASKS, PreviewQuery, Result, TaskId, TaskLink,
};
use domain::board::{Board, actions, changes, revert};

use super::pins::PinService;
use super::{land, previews, take_over};
use crate::shared::Mode;
use crate::store::Tx;
use crate::workspace::Workspace;
use crate::{detection, forge_repository, history, person_commits};

/// "Disable the gate" and "Always allow" change the config, so they need the same permission as Settings.
pub(super) async fn change_config_for(
    pins: &PinService,
    caller: &Caller,
    workspace: &Workspace,
    action: &Action,
) -> Result<()> {
    let (ActionKind::Decide, Some(id), Some(answer @ (Disposition::DisableGate | Disposition::AllowAlways))) =
        (action.action, action.escalation_id, action.disposition)
    else {
        return Ok(());
    };
    let board = workspace.db.read().await?.board(&[])?;
    let escalation = actions::open_escalation(&board, id)?.clone();
    if escalation.offers(answer) {
        pins.guard_safeguards(caller).await?;
        if let Some(gate) = escalation.gate {
            workspace.config.remove_gate(&gate, None).await?;
        }
        if let Some(rule) = escalation.rule {
            workspace.config.always_allow(rule).await?;
        }
    }
    Ok(())
}

pub(super) async fn act(workspace: &Arc<Workspace>, action: &Action) -> Result<ActionOutcome> {
    match action.action {
        ActionKind::Land => return Ok(land::run(workspace, action).await?),
        ActionKind::MoveTags => return Ok(history::tags::move_all(workspace).await?),
        ActionKind::Revert => return revert(workspace, action.task()?, action.confirm).await,
        ActionKind::Take => return take_over::take(workspace, action.task()?, action.run_id).await,
        ActionKind::HandBack => return take_over::hand_back(workspace, action).await,
        ActionKind::Preview => {
            return previews::start(workspace, PreviewQuery { task: action.task_id, run: action.run_id })
                .await;
        }
        ActionKind::StopPreview => return Ok(previews::stop(workspace, action.task_id).await),
        ActionKind::Dispatch | ActionKind::Retry => drop(workspace.config.load()?),
        ActionKind::OpenPullRequest if workspace.shared.mode == Mode::Schedule => {
            drop(forge_repository::find(workspace).await?)
        }
        _ => {}
    }
    if action.action == ActionKind::Retry
        && let Some(message) = person_commits::take_before_acting(workspace, action.task()?).await?
    {
        let changed = vec![api::ChangedTask { id: action.task()?, state: api::State::Verifying }];
        return Ok(ActionOutcome { message, changed, ..ActionOutcome::default() });
    }
    let inferred = if actions::calls_architect(action) {
        detection::infer(workspace).await?
    } else {
        Default::default()
    };
    let (mut tx, mut board) = workspace.db.begin_creating(&[]).await?;
    let concerned = concerned_by(action, &board, &mut tx).await?;
    tx.extend(&mut board, concerned)?;
    let message = actions::act(&mut board, action, &inferred)?;
    Ok(workspace.db.store_action(tx, board, message).await?)
}

async fn revert(workspace: &Workspace, id: TaskId, is_confirmed: bool) -> Result<ActionOutcome> {
    let task = workspace.db.read().await?.task(id)?;
    let merge = revert::merge_to_undo(&task)?;
    let message = format!("Revert {id}: {}", task.title);
    let before = workspace.repo.tree(&workspace.repo.first_parent(merge).await?).await?;
    let undone = workspace.repo.commit(&before, &[merge], &message).await?;
    if workspace
        .repo
        .already_has(&workspace.branches.integration_tip(&task.base_branch).await?, merge, &undone)
        .await?
    {
        return Err(Error::refused(format!(
            "{} holds nothing of {id} any more.",
            task.base_branch.integration()
        )));
    }
    let (tx, mut board) = workspace.db.begin_creating(&[id]).await?;
    let dependents = if is_confirmed { Vec::new() } else { tx.dependents(id, FLOW_TASKS)? };
    let dependents: Vec<_> = dependents.iter().map(TaskLink::from).collect();
    let folder = |run| workspace.run_folders.text_of(run);
    let message = revert::revert(&mut board, id, undone, &dependents, folder)?;
    let outcome = changes::outcome(&mut board, message);
    workspace.db.store(tx, board).await?;
    Ok(outcome)
}

/// The tasks that an action may read or change, beside the active ones.
async fn concerned_by(action: &Action, board: &Board, tx: &mut Tx) -> anyhow::Result<Vec<TaskId>> {
    let asked = action.escalation_id.and_then(|id| actions::open_escalation(board, id).ok());
    let mut named = Vec::from_iter(action.task_id.into_iter().chain(asked.map(|asked| asked.task_id)));
    match action.action {
        ActionKind::Queue | ActionKind::Dispatch if named.is_empty() => tx.all_open(),
        ActionKind::Dispatch | ActionKind::Edit => {
            named.extend(action.edit.iter().flat_map(|edit| edit.depends_on.iter().flatten()));
            tx.awaited_by(&named)
        }
        _ => tx.families(&named),
    }
}
