//! What the file system of a worktree can do.
//!
//! A clone records this for its own file system, in settings such as `core.ignoreCase`. A worktree may be on
//! another one, where those settings would hide a rename or a change of mode, or invent one.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileSystem {
    ignores_case: bool,
    loses_modes: bool,
}

impl FileSystem {
    /// Tries it out in `dir`, as `git init` does.
    pub fn of(dir: &Path) -> Result<Self> {
        let probe = tempfile::Builder::new().prefix("probe").tempfile_in(dir)?;
        let keeps = |mode| {
            fs::set_permissions(&probe, fs::Permissions::from_mode(mode)).is_ok()
                && fs::metadata(&probe).is_ok_and(|found| found.permissions().mode() & 0o100 == mode & 0o100)
        };
        let name = probe.path().file_name().unwrap_or_default();
        Ok(Self {
            ignores_case: dir.join(name.to_ascii_uppercase()).exists(),
            loses_modes: !(keeps(0o700) && keeps(0o600)),
        })
    }

    /// The others make git trust less of what it is told about a file, which can hide an edit.
    pub fn settings(self) -> [&'static str; 7] {
        [
            if self.ignores_case { "core.ignoreCase=true" } else { "core.ignoreCase=false" },
            if self.loses_modes { "core.fileMode=false" } else { "core.fileMode=true" },
            "core.symlinks=true",
            "core.ignoreStat=false",
            "core.trustCtime=true",
            "core.checkStat=default",
            "core.untrackedCache=false",
        ]
    }
}
