//! Starts git. Every command gets an explicit directory, no hooks, no prompts and untranslated messages.

use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio_util::sync::CancellationToken;
use tracing::{Span, instrument};

/// The error of a job that was told to stop.
#[derive(Debug, thiserror::Error)]
#[error("The job was stopped")]
pub struct Stopped;

const SETTINGS: [&str; 9] = [
    "core.fsmonitor=false",
    "core.quotePath=false",
    // The reflog of sdlc/integration records its earlier commits.
    "core.logAllRefUpdates=true",
    // Otherwise a stray line ending in one file could stop all of an agent's work from being saved.
    "core.safecrlf=false",
    "commit.gpgSign=false",
    // All text here is UTF-8, whichever encoding the user's own commits have.
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "gc.auto=0",
    "maintenance.auto=false",
];
pub(crate) const OWN_NAME: &str = "SDLC Flow";
pub(crate) const OWN_EMAIL: &str = "sdlc@localhost";

const VARIABLES: [(&str, &str); 8] = [
    ("LC_ALL", "C"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // Keeps `git status` from rewriting the user's index.
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_AUTHOR_NAME", OWN_NAME),
    ("GIT_AUTHOR_EMAIL", OWN_EMAIL),
    ("GIT_COMMITTER_NAME", OWN_NAME),
    ("GIT_COMMITTER_EMAIL", OWN_EMAIL),
];
/// Git sets these when sdlc is run from a hook. They would point every command at the wrong repository.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

pub(crate) struct Git {
    command: Command,
    dir: PathBuf,
    /// The subcommand, such as `fetch`. Only this is logged, since other arguments may hold a URL with a password.
    verb: Option<String>,
    input: Option<Vec<u8>>,
    time_limit: Option<Duration>,
}

impl Git {
    pub fn new(dir: &Path) -> Self {
        Self::with_hooks(dir).settings(["core.hooksPath=/dev/null"])
    }

    pub fn with_hooks(dir: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(dir).args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).envs(VARIABLES);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        // In its own process group, so that Ctrl-C cannot interrupt it in the middle of a write.
        command.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, dir: dir.to_owned(), verb: None, input: None, time_limit: None }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        for arg in args {
            self.verb.get_or_insert_with(|| arg.as_ref().to_string_lossy().into_owned());
            self.command.arg(arg);
        }
        self
    }

    /// Must come before [`Self::args`].
    pub fn settings<const N: usize>(mut self, settings: [&str; N]) -> Self {
        self.command.args(settings.iter().flat_map(|setting| ["-c", setting]));
        self
    }

    /// Lets git also read the objects of another repository.
    pub fn with_alternate_objects(self, objects: &Path) -> Self {
        // The variable is a list, so a path with a colon needs git's quoting.
        self.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(objects))
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.command.stdin(Stdio::piped());
        self.input = Some(input.into());
        self
    }

    /// After `limit`, git is killed with all that it started, and that is an error.
    pub fn within(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    pub fn kill_on_drop(mut self) -> Self {
        self.command.kill_on_drop(true);
        self
    }

    pub fn read_from(mut self, file: std::fs::File) -> Self {
        self.command.stdin(file);
        self
    }

    pub async fn write_to(mut self, file: std::fs::File) -> Result<()> {
        self.command.stdout(file);
        self.run().await
    }

    pub fn verb(&self) -> &str {
        self.verb.as_deref().unwrap_or_default()
    }

    /// The same for two commands that one process could answer. A folder that was replaced counts as another.
    pub fn identity(&self) -> String {
        format!("{:?} {:?}", self.dir.metadata().map(|dir| dir.ino()).ok(), self.command.as_std())
    }

    fn spawn(&mut self) -> Result<Child> {
        let dir = self.dir.display();
        self.command.spawn().with_context(|| format!("Cannot run git in {dir}. Check that both still exist"))
    }

    pub fn start_with_open_input(mut self) -> Result<Child> {
        // With `GIT_FLUSH=0`, git would keep its answers until its input closes.
        self.command.stdin(Stdio::piped()).env_remove("GIT_FLUSH");
        self.spawn()
    }

    /// Runs git and returns its output, whatever the exit status.
    #[instrument(name = "git", skip_all, fields(command = %self.verb()))]
    pub async fn output(mut self) -> Result<Output> {
        let mut log = ExitLog::start();
        let mut child = self.spawn()?;
        let pipe = child.stdin.take().zip(self.input);
        let feed = async {
            if let Some((mut stdin, input)) = pipe {
                // If git stops reading, its exit status says why.
                stdin.write_all(&input).await.ok();
            }
        };
        let (group, limit) =
            (child.id().and_then(|id| Pid::from_raw(id as i32)), self.time_limit.unwrap_or(Duration::MAX));
        let Ok((_, output)) =
            tokio::time::timeout(limit, async { tokio::join!(feed, child.wait_with_output()) }).await
        else {
            group.map(|group| kill_process_group(group, Signal::KILL));
            bail!("there was no answer within {} s", limit.as_secs());
        };
        let output = output?;
        log.status = Some(output.status);
        Ok(output)
    }

    /// Returns whether git exited with 0 (yes) or 1 (no), and its output. Any other status is an error.
    pub async fn yes_or_no(self) -> Result<(bool, Vec<u8>)> {
        let verb = self.verb().to_owned();
        let output = self.output().await?;
        match output.status.code() {
            Some(0) => Ok((true, output.stdout)),
            Some(1) if output.stderr.is_empty() || !output.stdout.is_empty() => Ok((false, output.stdout)),
            _ => bail!("git {verb} failed: {}", String::from_utf8_lossy(&output.stderr).trim()),
        }
    }

    /// The output if git exits with 0, and `None` if it exits with 1.
    pub async fn text_if_yes(self) -> Result<Option<String>> {
        let (yes, stdout) = self.yes_or_no().await?;
        Ok(yes.then(|| to_text(&stdout)))
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        let verb = self.verb().to_owned();
        succeeded(&verb, self.output().await?)
    }

    pub async fn text(self) -> Result<String> {
        Ok(to_text(&self.bytes().await?))
    }

    pub async fn run(self) -> Result<()> {
        self.bytes().await.map(drop)
    }

    /// Runs git until `stop`, which kills it and its children, so use this only for work that may be thrown away.
    /// Returns its standard error.
    #[instrument(name = "git", skip_all, fields(command = %self.verb()))]
    pub async fn run_until(mut self, stop: &CancellationToken) -> Result<String> {
        let mut log = ExitLog::start();
        let child = self.spawn()?;
        let group = child.id().and_then(|id| Pid::from_raw(id as i32)).context("git has no process id")?;
        let Some(output) = stop.run_until_cancelled(child.wait_with_output()).await else {
            kill_process_group(group, Signal::KILL).ok();
            bail!(Stopped);
        };
        let output = output?;
        log.status = Some(output.status);
        let stderr = to_text(&output.stderr);
        succeeded(self.verb(), output).map(|_| stderr)
    }

    /// Calls `progress` with each line of git's progress meter.
    #[instrument(name = "git", skip_all, fields(command = %self.verb()))]
    pub async fn run_with_progress(mut self, mut progress: impl FnMut(&str)) -> Result<()> {
        let mut log = ExitLog::start();
        let mut child = self.spawn()?;
        let mut pieces = BufReader::new(child.stderr.take().context("git has no output")?).split(b'\r');
        let mut last = String::new();
        while let Some(piece) = pieces.next_segment().await? {
            last = to_text(&piece);
            progress(last.lines().last().unwrap_or_default().trim());
        }
        let cause: Vec<_> = last.lines().filter(|line| !line.starts_with("Cloning into")).collect();
        let status = child.wait().await?;
        log.status = Some(status);
        anyhow::ensure!(status.success(), "{}", cause.join(" "));
        Ok(())
    }

    /// The first `max_bytes` of the output, and whether it was cut short.
    #[instrument(name = "git", skip_all, fields(command = %self.verb()))]
    pub async fn head(mut self, max_bytes: u64) -> Result<(String, bool)> {
        let mut log = ExitLog::start();
        let mut child = self.spawn()?;
        let mut bytes = Vec::new();
        child.stdout.take().context("git has no output")?.take(max_bytes).read_to_end(&mut bytes).await?;
        let is_cut = bytes.len() as u64 == max_bytes;
        let output = child.wait_with_output().await?;
        log.status = Some(output.status);
        anyhow::ensure!(is_cut || output.status.success(), "git failed: {}", to_text(&output.stderr));
        Ok((String::from_utf8_lossy(&bytes).into_owned(), is_cut))
    }
}

/// Logs a command's duration and exit status when it is dropped, so a command that is cancelled is logged too.
struct ExitLog {
    span: Span,
    began: Instant,
    status: Option<ExitStatus>,
}

impl ExitLog {
    fn start() -> Self {
        Self { span: Span::current(), began: Instant::now(), status: None }
    }
}

impl Drop for ExitLog {
    fn drop(&mut self) {
        let duration_ms = self.began.elapsed().as_millis() as u64;
        self.span.in_scope(|| match self.status {
            Some(status) => tracing::debug!(duration_ms, "git ended with {status}"),
            None => tracing::debug!(duration_ms, "git was cancelled or could not start"),
        });
    }
}

/// A path as git reads it in settings, and in lists with one on each line.
pub(crate) fn quoted(path: &Path) -> String {
    let escaped = path.display().to_string().replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    format!("\"{escaped}\"")
}

fn succeeded(verb: &str, output: Output) -> Result<Vec<u8>> {
    anyhow::ensure!(output.status.success(), "git {verb} failed: {}", to_text(&output.stderr));
    Ok(output.stdout)
}

fn to_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned()
}
