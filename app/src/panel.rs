//! The panels of a workspace, with their names and URLs.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Panel {
    Now,
    Flow,
    Tasks,
    Review,
    Settings,
    Plan,
    Import,
}

impl Panel {
    pub const ALL: [Self; 7] =
        [Self::Now, Self::Flow, Self::Tasks, Self::Review, Self::Settings, Self::Plan, Self::Import];

    pub fn label(self) -> &'static str {
        match self {
            Self::Now => "Now",
            Self::Flow => "Flow",
            Self::Tasks => "Tasks",
            Self::Review => "Review",
            Self::Settings => "Settings",
            Self::Plan => "Plan",
            Self::Import => "Import",
        }
    }

    pub fn href(self, workspace: &str) -> String {
        format!("/w/{workspace}/{}", self.label().to_ascii_lowercase())
    }

    /// Whether a task can be opened beside this panel.
    pub fn has_detail(self) -> bool {
        matches!(self, Self::Now | Self::Flow | Self::Tasks)
    }
}
