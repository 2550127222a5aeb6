//! Starts a job's commands under a supervisor, and records their output.

use std::fs::File;
use std::io::PipeReader;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use domain::secrets::Mask;
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio_util::sync::CancellationToken;

use super::room::Room;
use super::{Stopped, programs};
use crate::{logs, supervisor};

#[derive(Clone)]
pub(super) struct Launcher {
    pub program: PathBuf,
    lock: PathBuf,
}

/// A running supervisor. Dropping it ends its tree too, without waiting.
pub(super) struct Supervised(pub Child);

pub(super) struct Failed {
    /// Completes a sentence about the command.
    pub how: String,
    pub evidence: String,
}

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
}

impl Room {
    /// `configured` is `argv` as the config has it. Only the paths in that are the user's own, and made readable.
    pub fn command_using(&self, argv: &[String], configured: &[String]) -> Command {
        let (mut command, variables) = (Command::new(&self.launcher.program), self.variables());
        command
            .arg0("sdlc")
            .arg(supervisor::ARGUMENT)
            .arg(std::process::id().to_string())
            .arg(&self.launcher.lock);
        command
            .args(
                self.sandbox
                    .iter()
                    .flat_map(|it| it.arguments(&programs::used_by(configured, &variables, &self.dir))),
            )
            .args(argv);
        command.current_dir(&self.dir).env_clear().envs(variables);
        command
    }

    /// Returns the pipe that takes all of its output.
    pub fn spawn(&self, argv: &[String], stdin: Stdio) -> Result<(Supervised, PipeReader)> {
        let (output, input) = std::io::pipe()?;
        let mut command = self.command_using(argv, argv);
        // Test runners take `CI` as the sign not to watch files or ask questions.
        command.env("CI", "true").stdin(stdin).stdout(input.try_clone()?).stderr(input);
        Ok((Supervised::spawn(command)?, output))
    }

    pub async fn succeeds(&self, argv: &[String]) -> Result<bool> {
        let mut command = self.command_using(argv, argv);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Supervised::spawn(command)?.0.wait().await?.success())
    }

    /// Runs a setup command or gate, with its output in `log`.
    pub async fn check(
        &self,
        argv: &[String],
        log: &mut logs::Writer,
        seconds: u32,
        stop: &CancellationToken,
    ) -> Result<Option<Failed>> {
        let (mut process, output) = self.spawn(argv, Stdio::null())?;
        let work = async {
            let limit = tokio::time::sleep(Duration::from_secs(seconds.into()));
            let outcome = tokio::select! {
                status = process.0.wait() => Ok(describe_failure(status?)),
                () = limit => Ok(Some(format!("timed out after {seconds} s"))),
                () = stop.cancelled() => Err(anyhow::Error::from(Stopped)),
            };
            process.end().await?;
            outcome
        };
        let (outcome, recorded) = tokio::join!(work, record(output, self.mask.clone(), log));
        recorded?;
        Ok(outcome?.map(|how| Failed { how, evidence: logs::excerpt(&log.tail(), &self.dir) }))
    }
}

pub(super) async fn record(output: PipeReader, mut mask: Mask, log: &mut logs::Writer) -> Result<()> {
    let mut output = BufReader::new(pipe::Receiver::from_owned_fd(output.into())?);
    while let Some(text) = next_batch(&mut output).await {
        log.write(&mask.piece(&text))?;
    }
    log.write(&mask.rest())
}

/// Whole lines where it can, so that a flood costs few writes and characters are seldom split.
pub(super) async fn next_batch(pipe: &mut BufReader<impl AsyncRead + Unpin>) -> Option<String> {
    const BATCH: usize = 8 * 1024;
    let mut batch = Vec::new();
    (&mut *pipe).take(BATCH as u64).read_until(b'\n', &mut batch).await.ok().filter(|&read| read > 0)?;
    let further = pipe.buffer().iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
    batch.extend(&pipe.buffer()[..further]);
    pipe.consume(further);
    Some(String::from_utf8_lossy(&batch).into_owned())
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
    /// Takes the command, so that its ends of any pipes close here.
    pub fn spawn(mut command: Command) -> Result<Self> {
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
