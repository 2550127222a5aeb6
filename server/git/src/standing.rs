//! Git processes that answer one request after another, since starting git takes longer than most small jobs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout};

use crate::command::Git;

/// Git reads its settings and attributes once, and gives all its entries in a reflog the time of the first.
const MAX_AGE: Duration = Duration::from_secs(30);

/// At most one idle process for each command.
#[derive(Clone, Default)]
pub(crate) struct Standing(Arc<Mutex<HashMap<String, Process>>>);

/// Git ends when its input closes: when this is dropped, or the server dies.
struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    started_at: Instant,
    is_for_one_request: bool,
}

impl Process {
    fn is_usable(&mut self) -> bool {
        self.started_at.elapsed() < MAX_AGE && matches!(self.child.try_wait(), Ok(None))
    }

    /// The answer and whether it was cut short, or what git said as it failed.
    async fn ask(&mut self, request: &str, end: &str, max_bytes: u64) -> Result<(Vec<u8>, bool), Vec<u8>> {
        let (mut answer, mut complaint) = (Vec::new(), Vec::new());
        let exchange = async {
            self.input.write_all(request.as_bytes()).await.ok()?;
            let mut output = (&mut self.output).take(max_bytes);
            while !answer.ends_with(end.as_bytes()) {
                if output.read_until(b'\n', &mut answer).await.ok()? == 0 {
                    return (output.limit() == 0).then_some(true);
                }
            }
            answer.truncate(answer.len() - end.len());
            Some(false)
        };
        // Warnings are read meanwhile, since they could fill their pipe.
        let listen = async { self.child.stderr.as_mut()?.read_to_end(&mut complaint).await.ok() };
        tokio::select! {
            biased;
            Some(is_cut) = exchange => Ok((answer, is_cut)),
            Some(_) = listen => Err(complaint),
            else => Err(complaint),
        }
    }
}

impl Standing {
    /// Returns what git answers before `end`, which must end a line. `git` is started only if it is not idle.
    pub async fn ask(&self, git: Git, request: &str, end: &str) -> Result<String> {
        Ok(self.ask_for_head(git, request, end, u64::MAX).await?.0)
    }

    /// Like [`Self::ask`], but returns only the first `max_bytes`, and whether the answer was cut short.
    #[tracing::instrument(name = "git", skip_all, fields(command = %git.verb()))]
    pub async fn ask_for_head(
        &self,
        git: Git,
        request: &str,
        end: &str,
        max_bytes: u64,
    ) -> Result<(String, bool)> {
        let (key, verb, began) = (git.identity(), git.verb().to_owned(), Instant::now());
        // It is taken out, so that a caller who gives up leaves no half-read answer for the next.
        let idle = self.0.lock().remove(&key).and_then(|mut idle| idle.is_usable().then_some(idle));
        let mut process = idle.map_or_else(|| self.start(git), Ok)?;
        let answer = process.ask(request, end, max_bytes).await;
        let duration_ms = began.elapsed().as_millis() as u64;
        tracing::debug!(duration_ms, "git {}", if answer.is_ok() { "answered" } else { "failed" });
        let (answer, is_cut) = answer.map_err(|complaint| {
            anyhow!("git {verb} failed: {}", String::from_utf8_lossy(&complaint).trim())
        })?;
        if !is_cut && !process.is_for_one_request {
            self.keep(key, process);
        }
        Ok((String::from_utf8_lossy(&answer).into_owned(), is_cut))
    }

    /// Starts git beside the caller's work, for one request that is about to come. That request reports any error.
    pub fn start_ahead(&self, git: Git) {
        let (this, key) = (self.clone(), git.identity());
        tokio::task::spawn_blocking(move || {
            this.start(git).map(|process| this.keep(key, Process { is_for_one_request: true, ..process }))
        });
    }

    fn start(&self, git: Git) -> Result<Process> {
        let mut child = git.start_with_open_input()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        let (output, started_at, idle) = (BufReader::new(output), Instant::now(), Arc::downgrade(&self.0));
        tokio::spawn(async move {
            tokio::time::sleep(MAX_AGE).await;
            idle.upgrade().inspect(|idle| idle.lock().retain(|_, process| process.is_usable()));
        });
        Ok(Process { child, input, output, started_at, is_for_one_request: false })
    }

    fn keep(&self, key: String, mut process: Process) {
        let mut idle = self.0.lock();
        if process.is_usable() {
            idle.insert(key, process);
        }
    }
}
