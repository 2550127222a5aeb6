//! Runs commands in a job's environment, each under a supervisor.

use std::io::PipeReader;
use std::process::Stdio;

use anyhow::Result;
use git::Stopped;
use tokio::process::Command;
use tokio_util::sync::CancellationToken;

use super::environment::JobEnvironment;
use super::output::record_output;
use super::supervised::{Supervised, describe_failure};
use super::{programs, supervisor};
use crate::{clock, logs};

pub(crate) struct CommandFailure {
    /// How the command ended, such as "timed out after 60 s".
    pub how: String,
    pub evidence: String,
}

impl JobEnvironment {
    /// `configured` is `argv` as the config has it, without the prompt. Only paths in that come from the user, so
    /// only those are made readable in the sandbox.
    pub fn supervised_command(&self, argv: &[String], configured: &[String]) -> Command {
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

    /// Also returns a pipe with the command's standard output and standard error.
    pub fn spawn(&self, argv: &[String], stdin: Stdio) -> Result<(Supervised, PipeReader)> {
        let (output, input) = std::io::pipe()?;
        let mut command = self.supervised_command(argv, argv);
        // Test runners take `CI` as the sign not to watch files or ask questions.
        command.env("CI", "true").stdin(stdin).stdout(input.try_clone()?).stderr(input);
        Ok((Supervised::spawn(command)?, output))
    }

    pub async fn succeeds(&self, argv: &[String]) -> Result<bool> {
        let mut command = self.supervised_command(argv, argv);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Supervised::spawn(command)?.0.wait().await?.success())
    }

    /// Runs a setup command, formatter or gate, with its output in `log`. Returns `None` if it succeeds.
    pub async fn run_logged(
        &self,
        argv: &[String],
        log: &mut logs::Writer,
        seconds: u32,
        stop: &CancellationToken,
    ) -> Result<Option<CommandFailure>> {
        let (mut process, output) = self.spawn(argv, Stdio::null())?;
        let work = async {
            let limit = clock::count_awake_seconds(seconds);
            let outcome = tokio::select! {
                status = process.0.wait() => Ok(describe_failure(status?)),
                () = limit => Ok(Some(format!("timed out after {seconds} s"))),
                () = stop.cancelled() => Err(anyhow::Error::from(Stopped)),
            };
            process.end().await?;
            outcome
        };
        let (outcome, recorded) = tokio::join!(work, record_output(output, self.mask.clone(), log));
        recorded?;
        Ok(outcome?.map(|how| CommandFailure { how, evidence: logs::excerpt(&log.tail(), &self.dir) }))
    }
}
