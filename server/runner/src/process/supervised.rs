//! The server's handle on a running supervisor, and what is needed to start one.

use std::fs::File;
use std::path::PathBuf;
use std::process::ExitStatus;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::{Child, Command};

#[derive(Clone)]
pub(crate) struct Launcher {
    /// The `sdlc` program, which is also the supervisor.
    pub program: PathBuf,
    /// Each running supervisor holds a shared lock on this file.
    pub lock: PathBuf,
}

impl Launcher {
    /// Waits until the supervisors of an earlier server have ended their trees.
    pub async fn new(lock: PathBuf) -> Result<Self> {
        let file = File::create(&lock)?;
        tokio::task::spawn_blocking(move || file.lock()).await??;
        // This path keeps working after an upgrade has replaced the program's file.
        let program =
            if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        Ok(Self { program, lock })
    }
}

/// A running supervisor. Dropping it ends its process tree too, without waiting.
pub(crate) struct Supervised(pub Child);

/// How the command failed, such as "failed with exit code 1". `None` if it succeeded.
pub(crate) fn describe_failure(status: ExitStatus) -> Option<String> {
    match status.code() {
        Some(0) => None,
        Some(code @ 129..=159) => Some(format!("was killed by signal {}", code - 128)),
        Some(code) => Some(format!("failed with exit code {code}")),
        None => Some("was killed".to_owned()),
    }
}

impl Supervised {
    /// Consumes the command, so that this process closes its copies of the child's pipe ends.
    pub fn spawn(mut command: Command) -> Result<Self> {
        command.spawn().map(Self).context("Cannot start a process")
    }

    /// Stops the command, and returns once its whole process tree has ended.
    pub async fn end(&mut self) -> Result<ExitStatus> {
        self.ask_to_stop();
        Ok(self.0.wait().await?)
    }

    fn ask_to_stop(&self) {
        // There is no id once the process has been reaped, so a reused id is never signalled.
        if let Some(pid) = self.0.id().and_then(|id| Pid::from_raw(id as i32)) {
            kill_process(pid, Signal::TERM).ok();
        }
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.ask_to_stop();
    }
}
