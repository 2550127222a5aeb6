//! One job's sandbox: its kind and rules, and the arguments that apply them to a command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[cfg(target_os = "linux")]
use super::landlock;
use super::rules::{self, Rules};
use super::{bubblewrap, seatbelt};

#[derive(Clone, Debug, strum::IntoStaticStr)]
pub enum Kind {
    #[strum(serialize = "bubblewrap")]
    Bubblewrap(PathBuf),
    /// Holds the path of `sdlc`, which confines itself and then executes the command.
    #[cfg(target_os = "linux")]
    Landlock(PathBuf),
    Seatbelt,
}

impl Kind {
    pub fn name(&self) -> &'static str {
        self.into()
    }
}

#[derive(Clone)]
pub(crate) struct Sandbox {
    pub kind: Kind,
    pub rules: Rules,
    /// The job's own temporary folder.
    pub temp: PathBuf,
}

impl Sandbox {
    /// The arguments to put before a command. `wanted` are made readable even if they are in a temporary folder.
    pub fn arguments(&self, wanted: &[PathBuf]) -> Vec<OsString> {
        let rules = self.rules.resolve(wanted);
        match &self.kind {
            Kind::Bubblewrap(program) => bubblewrap::arguments(program, &rules, &self.temp),
            #[cfg(target_os = "linux")]
            Kind::Landlock(program) => landlock::arguments(program, &rules::share_temp(rules)),
            Kind::Seatbelt => seatbelt::arguments(&rules::share_temp(rules)),
        }
    }

    /// The value of `TMPDIR` inside the sandbox.
    pub fn temp_inside(&self) -> &Path {
        // A short path matters, since that of a Unix socket may have only about 100 bytes.
        if matches!(self.kind, Kind::Bubblewrap(_)) { Path::new("/tmp") } else { &self.temp }
    }
}
