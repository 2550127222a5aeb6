//! Starts commands under a supervisor, with only the allowed part of the environment.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use domain::agents::INHERITED_VARIABLES;
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::{Child, Command};
use tokio_util::sync::CancellationToken;

use super::Stopped;
use crate::supervisor;

pub(super) struct Launcher {
    program: PathBuf,
    lock: PathBuf,
}

/// A running supervisor. Dropping it ends its tree too, without waiting.
pub(super) struct Supervised(pub Child);

impl Launcher {
    /// Waits until the supervisors of an earlier server have ended their trees.
    pub async fn new(lock: PathBuf) -> Result<Self> {
        let file = File::create(&lock)?;
        tokio::task::spawn_blocking(move || file.lock()).await??;
        // This name keeps working after an upgrade has replaced the file.
        let program =
            if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        Ok(Self { program, lock })
    }

    pub fn command(&self, argv: &[String], dir: &Path, pass_env: &[String]) -> Command {
        let names = INHERITED_VARIABLES.iter().copied().chain(pass_env.iter().map(String::as_str));
        let mut command = Command::new(&self.program);
        command
            .arg0("sdlc")
            .arg(supervisor::ARGUMENT)
            .arg(std::process::id().to_string())
            .arg(&self.lock)
            .args(argv);
        command
            .current_dir(dir)
            .env_clear()
            .envs(names.filter_map(|name| Some((name, std::env::var_os(name)?))));
        command
    }

    /// Runs a setup command or gate with its output appended to `log`. Returns how it failed, if it did.
    pub async fn check(
        &self,
        mut command: Command,
        log: &Path,
        seconds: u32,
        stop: &CancellationToken,
    ) -> Result<Option<String>> {
        let log = File::options().create(true).append(true).open(log)?;
        // Test runners take `CI` as the sign not to watch files or ask questions.
        command.env("CI", "true").stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let mut process = Supervised::spawn(&mut command)?;
        let outcome = tokio::select! {
            status = process.0.wait() => Ok(describe_failure(status?)),
            () = tokio::time::sleep(Duration::from_secs(seconds.into())) => Ok(Some(format!("timed out after {seconds} s"))),
            () = stop.cancelled() => Err(Stopped.into()),
        };
        process.end().await?;
        outcome
    }
}

/// Completes a sentence about the command, unless it succeeded.
pub(super) fn describe_failure(status: ExitStatus) -> Option<String> {
    match status.code() {
        Some(0) => None,
        Some(code @ 129..=159) => Some(format!("was killed by signal {}", code - 128)),
        Some(code) => Some(format!("failed with exit code {code}")),
        None => Some("was killed".to_owned()),
    }
}

impl Supervised {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        command.spawn().map(Self).context("Cannot start a process")
    }

    /// Returns once nothing of the tree is left.
    pub async fn end(&mut self) -> Result<ExitStatus> {
        self.ask_to_stop();
        Ok(self.0.wait().await?)
    }

    fn ask_to_stop(&self) {
        // There is no id once the process has been collected, so a reused one is never signalled.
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
