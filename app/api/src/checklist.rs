//! A run's checklist.

string_enums! {
    pub enum ItemStatus {
        Pending = "pending",
        InProgress = "in_progress",
        Completed = "completed",
        Failed = "failed",
    }
}

camel_case_types! {
    pub struct Item {
        pub id: String,
        pub description: String,
        pub status: ItemStatus,
        pub note: Option<String>,
        /// For an edit: the file that the diff must touch.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub path: Option<String>,
    }

    #[derive(Default)]
    pub struct Checklist {
        pub items: Vec<Item>,
        /// The agent ticked something, or sent a list of its own.
        pub is_used: bool,
    }
}

impl std::fmt::Display for Item {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` ({}): {}", self.id, self.status, self.description)?;
        self.note.iter().try_for_each(|note| write!(f, " Note: {note}"))
    }
}

impl Checklist {
    pub fn unfinished(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.status != ItemStatus::Completed)
    }
}
