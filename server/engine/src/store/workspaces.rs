//! The table of workspaces.

use anyhow::Result;
use domain::board::WorkspaceState;
use sqlx::types::Json;

use super::database::Store;

pub(crate) struct WorkspaceRow {
    pub id: String,
    pub path: String,
    pub git_dir: String,
    pub is_removed: bool,
}

impl Store {
    pub async fn workspaces(&self) -> Result<Vec<WorkspaceRow>> {
        let query = sqlx::query_as("SELECT id, path, git_dir, is_removed FROM workspaces ORDER BY rowid");
        let rows = query.fetch_all(&self.readers).await?.into_iter();
        Ok(rows
            .map(|(id, path, git_dir, is_removed)| WorkspaceRow { id, path, git_dir, is_removed })
            .collect())
    }

    pub async fn remove_workspace(&self, id: &str) -> Result<()> {
        self.execute(sqlx::query("UPDATE workspaces SET is_removed = 1 WHERE id = ?").bind(id)).await
    }

    pub async fn workspace_of_conversation(&self, id: &str) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT workspace FROM conversations WHERE id = ?")
            .bind(id)
            .fetch_optional(&self.readers)
            .await?)
    }

    pub async fn add_workspace(&self, row: &WorkspaceRow) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO workspaces (id, path, git_dir, doc) VALUES (?, ?, ?, ?)
             ON CONFLICT (id) DO UPDATE SET path = excluded.path, git_dir = excluded.git_dir, is_removed = 0",
        );
        let query = query.bind(&row.id).bind(&row.path).bind(&row.git_dir);
        self.execute(query.bind(Json(WorkspaceState::default()))).await
    }
}
