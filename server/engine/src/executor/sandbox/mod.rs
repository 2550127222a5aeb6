//! Confines a command: the machine is read-only, apart from a short list of places, and secrets are hidden.
//!
//! [`rules`] says what a job may touch. Bubblewrap, Landlock and Seatbelt each enforce that in their own way, and
//! [`probe`] finds the first that works on this machine.

mod bubblewrap;
#[cfg(target_os = "linux")]
pub mod landlock;
mod probe;
mod rules;
mod seatbelt;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub(crate) use probe::{Availability, Probe};
pub(super) use rules::{Access, Rules};

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Bubblewrap(PathBuf),
    /// The `sdlc` program, which confines itself and then becomes the command.
    #[cfg(target_os = "linux")]
    Landlock(PathBuf),
    Seatbelt,
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Bubblewrap(_) => "bubblewrap",
            #[cfg(target_os = "linux")]
            Self::Landlock(_) => "Landlock",
            Self::Seatbelt => "Seatbelt",
        }
    }
}

#[derive(Clone)]
pub(super) struct Sandbox {
    pub kind: Kind,
    pub rules: Rules,
    /// The job's own temporary folder.
    pub temp: PathBuf,
}

impl Sandbox {
    /// What goes before a command that is to read `wanted` too, even if that lies in a temporary folder.
    pub fn arguments(&self, wanted: &[PathBuf]) -> Vec<OsString> {
        let rules = self.rules.resolve(wanted);
        match &self.kind {
            Kind::Bubblewrap(program) => bubblewrap::arguments(program, &rules, &self.temp),
            #[cfg(target_os = "linux")]
            Kind::Landlock(program) => landlock::arguments(program, &rules::share_temp(rules)),
            Kind::Seatbelt => seatbelt::arguments(&rules::share_temp(rules)),
        }
    }

    /// The value of `TMPDIR` inside.
    pub fn temp_inside(&self) -> &Path {
        // A short path matters, since that of a Unix socket may have only about 100 bytes.
        if matches!(self.kind, Kind::Bubblewrap(_)) { Path::new("/tmp") } else { &self.temp }
    }
}
