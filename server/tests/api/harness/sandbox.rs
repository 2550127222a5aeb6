//! Projects whose commands run in one of this machine's sandboxes, or in none.

use super::{Project, Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sandbox {
    Off,
    Bubblewrap,
    /// What is used where `bwrap` is not on PATH: Landlock on Linux, and Seatbelt on macOS.
    BuiltIn,
}

impl Sandbox {
    pub fn all() -> impl Iterator<Item = Self> {
        std::iter::once(Self::Off).chain(Self::real())
    }

    pub fn real() -> impl Iterator<Item = Self> {
        cfg!(target_os = "linux").then_some(Self::Bubblewrap).into_iter().chain([Self::BuiltIn])
    }

    /// `$HOME` is read-only in the sandbox, apart from what the config lists.
    pub fn project(self, mut settings: Value) -> Project {
        let project = Project::new();
        if self == Self::Bubblewrap {
            project.allow_tool("bwrap");
        }
        settings["execution"]["sandbox"] = json!(if self == Self::Off { "off" } else { "require" });
        settings["execution"]["sandboxWritable"] = json!(["~/signals", "~/.ccache/"]);
        project.configure(settings);
        project
    }
}
