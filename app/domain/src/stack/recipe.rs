//! What a detector answers with: how to prepare and check one project.

use crate::config::Service;

/// In the order in which a project's gates run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// A build whose output tests read. Type checks often read it too, so it comes first.
    BuildForTests,
    Format,
    Lint,
    Typecheck,
    Build,
    Test,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Format => "format",
            Self::Lint => "lint",
            Self::Typecheck => "typecheck",
            Self::Build | Self::BuildForTests => "build",
            Self::Test => "test",
        }
    }
}

pub(super) struct Gate {
    pub kind: Kind,
    pub command: String,
    /// Names the gate when the project has several of its kind.
    pub tool: Option<&'static str>,
    /// The workspace member that it checks, if not the whole project.
    pub member: Option<String>,
    /// The command that mends what a format check finds.
    pub formatter: Option<String>,
}

/// Commands run in the project's folder.
pub(super) struct Recipe {
    pub stack: &'static str,
    pub setup: Vec<String>,
    pub gates: Vec<Gate>,
    pub services: Vec<Service>,
    /// Subfolders that are part of this project, though they have a manifest.
    pub members: Vec<String>,
    /// It has tests that cannot be a gate, and a warning has said why.
    pub has_refused_tests: bool,
}

impl Recipe {
    pub fn new(stack: &'static str) -> Self {
        let (setup, gates, services, members) = Default::default();
        Self { stack, setup, gates, services, members, has_refused_tests: false }
    }

    pub fn gate(&mut self, kind: Kind, command: impl Into<String>) -> &mut Gate {
        self.gates.push_mut(Gate { kind, command: command.into(), tool: None, member: None, formatter: None })
    }

    pub fn check(&mut self, kind: Kind, tool: &'static str, command: impl Into<String>) {
        self.gate(kind, command).tool = Some(tool);
    }

    pub fn format(&mut self, tool: &'static str, check: impl Into<String>, formatter: impl Into<String>) {
        let gate = self.gate(Kind::Format, check);
        gate.tool = Some(tool);
        gate.formatter = Some(formatter.into());
    }

    pub fn has_tests(&self) -> bool {
        self.gates.iter().any(|gate| gate.kind == Kind::Test)
    }
}
