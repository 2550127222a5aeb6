//! Carries out an action, with whatever it needs from git and the config beside the board.

use domain::api::{Action, ActionKind, ActionOutcome, FLOW_TASKS, TaskLink};
use domain::board::Board;
use domain::services::Caller;
use domain::{Disposition, Error, Result, TaskId};

use crate::Engine;
use crate::store::Tx;
use crate::workspace::Workspace;

impl Engine {
    /// Two answers to an escalation change the config, and so need whoever may change that.
    pub(super) async fn change_config_for(
        &self,
        caller: &Caller,
        workspace: &Workspace,
        action: &Action,
    ) -> Result<()> {
        let (
            ActionKind::Decide,
            Some(id),
            Some(answer @ (Disposition::DisableGate | Disposition::AllowAlways)),
        ) = (action.action, action.escalation_id, action.disposition)
        else {
            return Ok(());
        };
        let escalation = workspace.read().await?.board(&[]).await?.escalation(id)?.clone();
        if escalation.offers(answer) {
            self.guard_safeguards(caller).await?;
            if let Some(gate) = escalation.gate {
                workspace.remove_gate(&gate, None).await?;
            }
            if let Some(rule) = escalation.rule {
                workspace.always_allow(rule).await?;
            }
        }
        Ok(())
    }
}

impl Workspace {
    pub(crate) async fn act(&self, action: &Action) -> Result<ActionOutcome> {
        match action.action {
            ActionKind::Land => return Ok(self.land().await?),
            ActionKind::Revert => return self.revert(action.task()?, action.confirm).await,
            ActionKind::Dispatch | ActionKind::Retry => drop(self.config()?),
            ActionKind::OpenPullRequest if self.shared.mode == crate::Mode::Schedule => {
                drop(self.find_on_github().await?)
            }
            _ => {}
        }
        let inferred = if action.calls_architect() { self.infer().await? } else { Default::default() };
        let (mut tx, mut board) = self.begin_creating(&[]).await?;
        let concerned = concerned_by(action, &board, &mut tx).await?;
        tx.extend(&mut board, concerned).await?;
        let outcome = board.act(action, &inferred)?;
        self.conclude(tx, board, outcome.message).await
    }

    /// Stores what a person did, and says which tasks that changed in the end.
    pub(crate) async fn conclude(
        &self,
        mut tx: Tx,
        mut board: Board,
        message: String,
    ) -> Result<ActionOutcome> {
        tx.settle(&mut board).await?;
        let (outcome, discarded) = (board.outcome(message), board.without_branches());
        self.store(tx, board).await?;
        self.repo.point_task_branches(&discarded, None).await?;
        Ok(outcome)
    }

    async fn revert(&self, id: TaskId, is_confirmed: bool) -> Result<ActionOutcome> {
        let task = self.read().await?.task(id).await?;
        let merge = task.revertible_merge()?;
        let message = format!("Revert {id}: {}", task.title);
        let undone = self.repo.commit(&format!("{merge}^1^{{tree}}"), &[merge], &message).await?;
        if self.repo.already_has(&self.integration_tip().await?, merge, &undone).await? {
            return Err(Error::refused(format!("sdlc/integration holds nothing of {id} any more.")));
        }
        let (mut tx, mut board) = self.begin_creating(&[id]).await?;
        let dependents = if is_confirmed { Vec::new() } else { tx.dependents(id, FLOW_TASKS).await? };
        let dependents: Vec<_> = dependents.iter().map(TaskLink::from).collect();
        let folder = |run| self.run_dir(run).display().to_string();
        let outcome = board.revert(id, (merge.clone(), undone), &dependents, folder)?;
        self.store(tx, board).await?;
        Ok(outcome)
    }
}

/// The tasks that an action may read or change, beside the active ones.
async fn concerned_by(action: &Action, board: &Board, tx: &mut Tx) -> anyhow::Result<Vec<TaskId>> {
    let asked = action.escalation_id.and_then(|id| board.escalation(id).ok());
    let mut named = Vec::from_iter(action.task_id.into_iter().chain(asked.map(|asked| asked.task_id)));
    match action.action {
        ActionKind::Queue | ActionKind::Dispatch if named.is_empty() => tx.all_open().await,
        ActionKind::Dispatch | ActionKind::Edit => {
            named.extend(action.edit.iter().flat_map(|edit| edit.depends_on.iter().flatten()));
            tx.awaited_by(&named).await
        }
        _ => tx.families(&named).await,
    }
}
