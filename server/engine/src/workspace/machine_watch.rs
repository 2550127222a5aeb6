//! Notices a fault of the machine, and says when jobs may start again.
//!
//! It is kept in memory, since a full disk takes no record. A job that meets a fault ends without one too, and the
//! scheduler later recovers its task as after a crash.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use api::Failure;
use domain::machine_faults::{self, DISK, FULL_BYTES};
use parking_lot::Mutex;

/// The error of a job that met a fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct MachineFault(&'static str);

pub(crate) struct MachineWatch {
    /// The folders in which work is written.
    dirs: Vec<PathBuf>,
    pause: Mutex<Option<Pause>>,
    /// How many faults each piece of work has met.
    met: Mutex<HashMap<String, u32>>,
}

struct Pause {
    cause: &'static str,
    until: Instant,
    free_bytes: u64,
}

impl MachineWatch {
    pub fn new(dirs: Vec<PathBuf>) -> Self {
        Self { dirs, pause: Mutex::default(), met: Mutex::default() }
    }

    fn free_bytes(&self) -> u64 {
        self.dirs.iter().filter_map(|dir| runner::host::free_bytes(dir)).min().unwrap_or(u64::MAX)
    }

    /// Why nothing may start now.
    pub fn fault(&self) -> Option<&'static str> {
        let free = self.free_bytes();
        let lasts = |pause: &&Pause| Instant::now() < pause.until && free / 2 <= pause.free_bytes;
        if free < FULL_BYTES {
            Some(DISK)
        } else {
            self.pause.lock().as_ref().filter(lasts).map(|pause| pause.cause)
        }
    }

    /// True once after each fault that ended a job. Call it only when there is no [`Self::fault`].
    pub fn take_ended_pause(&self) -> bool {
        self.pause.lock().take().is_some()
    }

    /// Fails with [`MachineFault`], and pauses, if the machine is why `work` failed with this `output`.
    pub fn rule_out(&self, work: impl ToString, output: &str) -> Result<()> {
        let (work, free_bytes, mut met) = (work.to_string(), self.free_bytes(), self.met.lock());
        let earlier = met.get(&work).copied().unwrap_or(0);
        let Some(cause) = machine_faults::behind(output, free_bytes, earlier) else { return Ok(()) };
        tracing::warn!("{cause}, so {work} waits");
        met.insert(work, earlier + 1);
        *self.pause.lock() =
            Some(Pause { cause, until: Instant::now() + machine_faults::pause(earlier), free_bytes });
        Err(MachineFault(cause).into())
    }

    pub fn rule_out_for(&self, work: impl ToString, failure: &Failure) -> Result<()> {
        self.rule_out(
            work,
            &format!("{}\n{}", failure.detail, failure.evidence.as_deref().unwrap_or_default()),
        )
    }
}
