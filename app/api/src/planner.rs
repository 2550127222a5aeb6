//! A conversation with the Planner, which ends in a TaskSpec for the Architect.

use crate::{Attachment, OutputType, TaskId, TaskSpec, Timestamp};

string_enums! {
    pub enum SpecField {
        Workspace = "workspace",
        Objective = "objective",
        Languages = "languages",
        Frameworks = "frameworks",
        OutputType = "output_type",
        AcceptanceCriteria = "acceptance_criteria",
        Constraints = "constraints",
        RelatedFiles = "related_files",
    }

    pub enum Priority { Required = "required", Recommended = "recommended", Optional = "optional" }

    pub enum Speaker { User = "user", Planner = "planner", System = "system" }
}

snake_case_types! {
    pub struct Conversation {
        pub session_id: String,
        /// The last thing said to the person.
        pub message: String,
        pub messages: Vec<ChatMessage>,
        pub task_spec: TaskSpec,
        /// They go with the task.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub attachments: Vec<Attachment>,
        /// Changes whenever `task_spec` does.
        pub version: String,
        pub checklist: Vec<ChecklistItem>,
        pub ready: bool,
        /// Submitting needs `confirm`.
        pub minimal: bool,
        pub warnings: Vec<String>,
        /// Set once it is submitted.
        pub task_id: Option<TaskId>,
    }

    pub struct ChatMessage {
        pub speaker: Speaker,
        pub text: String,
        pub at: Timestamp,
    }

    pub struct ChecklistItem {
        pub field: SpecField,
        pub priority: Priority,
        pub satisfied: bool,
        pub auto_inferred: bool,
    }

    /// Fields that are absent stay as they are. The workspace is not among them.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct SpecEdit {
        pub objective: Option<String>,
        pub languages: Option<Vec<String>>,
        pub frameworks: Option<Vec<String>>,
        pub output_type: Option<OutputType>,
        pub acceptance_criteria: Option<Vec<String>>,
        pub constraints: Option<Vec<String>>,
        pub related_files: Option<Vec<String>>,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewConversation {
        /// An id or an absolute path. Without it, the default workspace.
        #[serde(default)]
        pub workspace: String,
    }

    /// With neither part, the Planner tries again to answer the last message.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Turn {
        pub message: Option<String>,
        pub fields: Option<SpecEdit>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub attachments: Vec<Attachment>,
    }

    #[serde(deny_unknown_fields)]
    pub struct Submission {
        #[serde(default)]
        pub confirm: bool,
        /// The conversation's `version` when its spec was read. If the spec has changed since, nothing is submitted.
        pub version: Option<String>,
    }

    pub struct Submitted {
        pub task_id: TaskId,
    }
}

impl SpecField {
    pub fn label(self) -> &'static str {
        match self {
            Self::Workspace => "Workspace",
            Self::Objective => "Objective",
            Self::Languages => "Languages",
            Self::Frameworks => "Frameworks",
            Self::OutputType => "Output type",
            Self::AcceptanceCriteria => "Acceptance criteria",
            Self::Constraints => "Constraints",
            Self::RelatedFiles => "Related files",
        }
    }
}

impl TaskSpec {
    /// A field's entries. With none, the field counts as not filled in.
    pub fn entries(&self, field: SpecField) -> Vec<String> {
        let entries = match field {
            SpecField::Workspace => vec![self.workspace.clone()],
            SpecField::Objective => vec![self.objective.clone()],
            SpecField::Languages => self.languages.clone(),
            SpecField::Frameworks => self.frameworks.clone(),
            SpecField::OutputType => self.output_type.iter().map(ToString::to_string).collect(),
            SpecField::AcceptanceCriteria => self.acceptance_criteria.clone(),
            SpecField::Constraints => self.constraints.clone(),
            SpecField::RelatedFiles => self.related_files.clone(),
        };
        entries.into_iter().filter(|entry| !entry.trim().is_empty()).collect()
    }

    pub fn apply(&mut self, edit: SpecEdit) {
        if let Some(objective) = edit.objective {
            self.objective = objective.trim().to_owned();
        }
        self.output_type = edit.output_type.or(self.output_type);
        for (list, new) in [
            (&mut self.languages, edit.languages),
            (&mut self.frameworks, edit.frameworks),
            (&mut self.acceptance_criteria, edit.acceptance_criteria),
            (&mut self.constraints, edit.constraints),
            (&mut self.related_files, edit.related_files),
        ] {
            if let Some(new) = new {
                *list = new
                    .iter()
                    .map(|entry| entry.trim().to_owned())
                    .filter(|entry| !entry.is_empty())
                    .collect();
            }
        }
    }
}

impl SpecEdit {
    /// Sets one field from typed text: names are separated by commas, and sentences by line breaks.
    pub fn typed(field: SpecField, text: &str) -> Self {
        let parts = |separators: &[char]| Some(text.split(separators).map(str::to_owned).collect());
        let mut edit = Self::default();
        match field {
            SpecField::Workspace => {}
            SpecField::Objective => edit.objective = Some(text.to_owned()),
            SpecField::Languages => edit.languages = parts(&[',', '\n']),
            SpecField::Frameworks => edit.frameworks = parts(&[',', '\n']),
            SpecField::OutputType => edit.output_type = text.trim().parse().ok(),
            SpecField::AcceptanceCriteria => edit.acceptance_criteria = parts(&['\n']),
            SpecField::Constraints => edit.constraints = parts(&['\n']),
            SpecField::RelatedFiles => edit.related_files = parts(&[',', '\n']),
        }
        edit
    }
}
