//! What a detector proposes for one project: its setup, gates and services.

use api::config::Service;

/// In the order in which a project's gates run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum GateKind {
    /// A build whose output tests read. Type checks often read it too, so it comes first.
    #[strum(serialize = "build")]
    BuildForTests,
    Format,
    Lint,
    Typecheck,
    Build,
    Test,
}

pub(crate) struct Gate {
    pub kind: GateKind,
    pub command: String,
    /// Names the gate when the project has several of its kind.
    pub tool: Option<&'static str>,
    /// The workspace member that it checks, if not the whole project.
    pub member: Option<String>,
    /// The command that fixes what a format check finds.
    pub formatter: Option<String>,
}

/// Commands run in the project's folder.
pub(crate) struct Proposal {
    pub toolchain: &'static str,
    pub setup: Vec<String>,
    pub gates: Vec<Gate>,
    pub services: Vec<Service>,
    /// Subfolders that are part of this project, though they have a manifest.
    pub members: Vec<String>,
    /// It has tests that cannot be a gate, and a warning has said why.
    pub has_refused_tests: bool,
}

impl Proposal {
    pub fn new(toolchain: &'static str) -> Self {
        let (setup, gates, services, members) = Default::default();
        Self { toolchain, setup, gates, services, members, has_refused_tests: false }
    }

    pub fn gate(&mut self, kind: GateKind, command: impl Into<String>) -> &mut Gate {
        self.gates.push_mut(Gate { kind, command: command.into(), tool: None, member: None, formatter: None })
    }

    pub fn check(&mut self, kind: GateKind, tool: &'static str, command: impl Into<String>) {
        self.gate(kind, command).tool = Some(tool);
    }

    pub fn format(&mut self, tool: &'static str, check: impl Into<String>, formatter: impl Into<String>) {
        let gate = self.gate(GateKind::Format, check);
        gate.tool = Some(tool);
        gate.formatter = Some(formatter.into());
    }

    pub fn has_tests(&self) -> bool {
        self.gates.iter().any(|gate| gate.kind == GateKind::Test)
    }
}
