//! The table of workspaces.

use anyhow::Result;
use domain::board::WorkspaceState;

use super::database::Store;
use super::queries::Queries;
use super::values::Json;

pub(crate) struct WorkspaceRow {
    pub id: String,
    pub path: String,
    pub git_dir: String,
    pub is_removed: bool,
}

impl Store {
    pub async fn workspaces(&self) -> Result<Vec<WorkspaceRow>> {
        let query = "SELECT id, path, git_dir, is_removed FROM workspaces ORDER BY rowid";
        let rows = self.readers.lend().await?.rows(query, ())?.into_iter();
        Ok(rows
            .map(|(id, path, git_dir, is_removed)| WorkspaceRow { id, path, git_dir, is_removed })
            .collect())
    }

    pub async fn remove_workspace(&self, id: &str) -> Result<()> {
        self.execute("UPDATE workspaces SET is_removed = 1 WHERE id = ?", [id]).await
    }

    pub async fn workspace_of_conversation(&self, id: &str) -> Result<Option<String>> {
        Ok(self.readers.lend().await?.column("SELECT workspace FROM conversations WHERE id = ?", [id])?.pop())
    }

    pub async fn add_workspace(&self, row: &WorkspaceRow) -> Result<()> {
        let query = "INSERT INTO workspaces (id, path, git_dir, doc) VALUES (?, ?, ?, ?)
             ON CONFLICT (id) DO UPDATE SET path = excluded.path, git_dir = excluded.git_dir, is_removed = 0";
        self.execute(query, (&row.id, &row.path, &row.git_dir, Json(WorkspaceState::default()))).await
    }
}
