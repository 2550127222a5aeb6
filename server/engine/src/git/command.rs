//! The one way in which git is started: an explicit directory, no hooks, no prompts, untranslated messages.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio_util::sync::CancellationToken;

use crate::executor::Stopped;

const SETTINGS: [&str; 8] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.quotePath=false",
    // The reflog of sdlc/integration is the record of where it has stood.
    "core.logAllRefUpdates=true",
    // Otherwise a stray line ending in one file could stop all of an agent's work from being saved.
    "core.safecrlf=false",
    "commit.gpgSign=false",
    "gc.auto=0",
    "maintenance.auto=false",
];
const VARIABLES: [(&str, &str); 8] = [
    ("LC_ALL", "C"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // Keeps `git status` from rewriting the user's index.
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_AUTHOR_NAME", "SDLC Flow"),
    ("GIT_AUTHOR_EMAIL", "sdlc@localhost"),
    ("GIT_COMMITTER_NAME", "SDLC Flow"),
    ("GIT_COMMITTER_EMAIL", "sdlc@localhost"),
];
/// Set when sdlc is itself run from a git hook, and they would point every command at the wrong place.
const REDIRECTIONS: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

pub(crate) struct Git {
    command: Command,
    dir: PathBuf,
    verb: Option<String>,
    input: Option<Vec<u8>>,
}

impl Git {
    pub fn new(dir: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(dir).args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).envs(VARIABLES);
        for name in REDIRECTIONS {
            command.env_remove(name);
        }
        // In its own group, Ctrl-C cannot cut it off half way through a write.
        command.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, dir: dir.to_owned(), verb: None, input: None }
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

    /// Lets it also read the objects of another repository.
    pub fn borrowing(self, objects: &Path) -> Self {
        // The variable is a list, so a path with a colon needs git's quoting.
        let quoted = objects.display().to_string().replace('\\', r"\\").replace('"', "\\\"");
        self.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", format!("\"{quoted}\""))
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

    pub fn ends_with_its_caller(mut self) -> Self {
        self.command.kill_on_drop(true);
        self
    }

    #[cfg(feature = "temporal")]
    pub fn read_from(mut self, file: std::fs::File) -> Self {
        self.command.stdin(file);
        self
    }

    #[cfg(feature = "temporal")]
    pub async fn write_to(mut self, file: std::fs::File) -> Result<()> {
        self.command.stdout(file);
        self.run().await
    }

    fn spawn(&mut self) -> Result<Child> {
        let dir = self.dir.display();
        self.command.spawn().with_context(|| format!("Cannot run git in {dir}. Check that both still exist"))
    }

    /// Whatever the exit status.
    pub async fn output(mut self) -> Result<Output> {
        let mut child = self.spawn()?;
        let pipe = child.stdin.take().zip(self.input);
        let feed = async {
            if let Some((mut stdin, input)) = pipe {
                // If git stops reading, its exit status says why.
                stdin.write_all(&input).await.ok();
            }
        };
        Ok(tokio::join!(feed, child.wait_with_output()).1?)
    }

    /// Fails unless git exits with 0 or 1, and says whether it was 0.
    pub async fn verdict(self) -> Result<(bool, Vec<u8>)> {
        let verb = self.verb.clone().unwrap_or_default();
        let output = self.output().await?;
        match output.status.code() {
            Some(0) => Ok((true, output.stdout)),
            Some(1) if output.stderr.is_empty() || !output.stdout.is_empty() => Ok((false, output.stdout)),
            _ => bail!("git {verb} failed: {}", String::from_utf8_lossy(&output.stderr).trim()),
        }
    }

    /// For a question that git answers with exit status 1 when the answer is no.
    pub async fn answer(self) -> Result<Option<String>> {
        let (yes, stdout) = self.verdict().await?;
        Ok(yes.then(|| line(&stdout)))
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        let verb = self.verb.clone().unwrap_or_default();
        succeeded(&verb, self.output().await?)
    }

    pub async fn text(self) -> Result<String> {
        Ok(line(&self.bytes().await?))
    }

    pub async fn run(self) -> Result<()> {
        self.bytes().await.map(drop)
    }

    /// A stop kills git and whatever it has started, so this is for work that may be thrown away.
    /// Returns what it said on standard error.
    pub async fn run_until(mut self, stop: &CancellationToken) -> Result<String> {
        let child = self.spawn()?;
        let group = child.id().and_then(|id| Pid::from_raw(id as i32)).context("git has no process id")?;
        let Some(output) = stop.run_until_cancelled(child.wait_with_output()).await else {
            kill_process_group(group, Signal::KILL).ok();
            bail!(Stopped);
        };
        let output = output?;
        let said = line(&output.stderr);
        succeeded(&self.verb.unwrap_or_default(), output).map(|_| said)
    }

    /// Passes on each line of git's progress meter.
    pub async fn report(mut self, mut progress: impl FnMut(&str)) -> Result<()> {
        let mut child = self.spawn()?;
        let mut pieces = BufReader::new(child.stderr.take().context("git has no output")?).split(b'\r');
        let mut last = String::new();
        while let Some(piece) = pieces.next_segment().await? {
            last = line(&piece);
            progress(last.lines().last().unwrap_or_default().trim());
        }
        let cause: Vec<_> = last.lines().filter(|line| !line.starts_with("Cloning into")).collect();
        anyhow::ensure!(child.wait().await?.success(), "{}", cause.join(" "));
        Ok(())
    }

    /// At most `most` bytes of output, and whether there were more.
    pub async fn head(mut self, most: u64) -> Result<(String, bool)> {
        let mut child = self.spawn()?;
        let mut bytes = Vec::new();
        child.stdout.take().context("git has no output")?.take(most).read_to_end(&mut bytes).await?;
        let is_cut = bytes.len() as u64 == most;
        let ending = child.wait_with_output().await?;
        anyhow::ensure!(is_cut || ending.status.success(), "git failed: {}", line(&ending.stderr));
        Ok((String::from_utf8_lossy(&bytes).into_owned(), is_cut))
    }
}

fn succeeded(verb: &str, output: Output) -> Result<Vec<u8>> {
    anyhow::ensure!(output.status.success(), "git {verb} failed: {}", line(&output.stderr));
    Ok(output.stdout)
}

fn line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned()
}
