//! What each column holds, judging by its header.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column {
    /// The id that people use, such as `LIB-1`.
    Key,
    /// The tracker's own id, by which Jira names a parent.
    InternalId,
    /// The name by which an `Epic Link` may refer to an epic.
    EpicName,
    Title,
    Description,
    Acceptance,
    /// Kept in the task's text, under its header.
    Detail,
    Status,
    StatusCategory,
    Resolution,
    CompletedAt,
    CancelledAt,
    ArchivedAt,
    Parent,
    Epic,
    BlockedBy,
    Blocks,
}

impl Column {
    pub(super) fn of(header: &str) -> Option<Self> {
        let header = header.trim().to_lowercase().replace('_', " ");
        let custom = header.strip_prefix("custom field (").and_then(|name| name.strip_suffix(')'));
        // Jira writes its headers in the user's language. The last names here are the Spanish ones.
        Some(match custom.unwrap_or(&header) {
            "epic name" => Self::EpicName,
            "epic link" | "parent link" => Self::Epic,
            "acceptance criteria" => Self::Acceptance,
            _ if custom.is_some() => return None,
            "issue key" | "work item key" | "key" | "id" | "task id" | "clave de incidencia" => Self::Key,
            "issue id" | "work item id" | "uuid" | "id de la incidencia" => Self::InternalId,
            "summary" | "title" | "task" | "task name" | "resumen" => Self::Title,
            "description" | "descripción" => Self::Description,
            "issue type" | "work type" | "type" | "priority" | "labels" | "tipo de incidencia"
            | "prioridad" => Self::Detail,
            "status" | "state" | "estado" => Self::Status,
            "status category" => Self::StatusCategory,
            "resolution" | "resolución" => Self::Resolution,
            "completed" => Self::CompletedAt,
            "canceled" => Self::CancelledAt,
            "archived" => Self::ArchivedAt,
            "parent" | "parent id" | "parent key" | "parent issue" => Self::Parent,
            "blocked by" | "depends on" | "dependencies" => Self::BlockedBy,
            "blocks" | "blocking" => Self::Blocks,
            link if link.starts_with("inward ") && link.ends_with("link (blocks)") => Self::BlockedBy,
            link if link.starts_with("outward ") && link.ends_with("link (blocks)") => Self::Blocks,
            _ => return None,
        })
    }
}
