//! Starts commands under a supervisor, in the sandbox, with only the allowed part of the environment.

use std::fs::File;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use domain::agents::INHERITED_VARIABLES;
use domain::secrets::Mask;
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio_util::sync::CancellationToken;

use super::Stopped;
use super::sandbox::Sandbox;
use crate::{logs, supervisor};

#[derive(Clone)]
pub(super) struct Launcher {
    program: PathBuf,
    lock: PathBuf,
}

/// Where one job's commands run, and on what terms.
#[derive(Clone)]
pub(super) struct Room {
    pub launcher: Launcher,
    pub dir: PathBuf,
    pub sandbox: Option<Sandbox>,
    pub pass_env: Vec<String>,
    pub mask: Mask,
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
    pub fn command(&self, argv: &[String]) -> Command {
        let names = INHERITED_VARIABLES.iter().copied().chain(self.pass_env.iter().map(String::as_str));
        let mut command = Command::new(&self.launcher.program);
        command.arg0("sdlc").arg(supervisor::ARGUMENT).arg(std::process::id().to_string());
        command.arg(&self.launcher.lock).args(self.sandbox.iter().flat_map(Sandbox::arguments)).args(argv);
        command.current_dir(&self.dir).env_clear();
        command.envs(names.filter_map(|name| Some((name, std::env::var_os(name)?))));
        command
    }

    /// Runs a setup command or gate, with its output in `log`.
    pub async fn check(
        &self,
        argv: &[String],
        log: &mut logs::Writer,
        seconds: u32,
        stop: &CancellationToken,
    ) -> Result<Option<Failed>> {
        let (output, input) = std::io::pipe()?;
        let mut command = self.command(argv);
        // Test runners take `CI` as the sign not to watch files or ask questions.
        command.env("CI", "true").stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input);
        let mut process = Supervised::spawn(command)?;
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
        let record = async {
            let mut output = BufReader::new(pipe::Receiver::from_owned_fd(output.into())?);
            let mut mask = self.mask.clone();
            while let Some(text) = next_batch(&mut output).await {
                log.write(&mask.piece(&text))?;
            }
            log.write(&mask.rest())
        };
        let (outcome, recorded) = tokio::join!(work, record);
        recorded?;
        Ok(outcome?.map(|how| Failed { how, evidence: logs::excerpt(&log.tail(), &self.dir) }))
    }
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
