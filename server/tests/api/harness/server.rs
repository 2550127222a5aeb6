//! The `sdlc` binary as a process: a server, or one command.

use std::fs::File;
use std::io::Write;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::{Api, Project, Value, WAIT_TIMEOUT, text, wait_until};

const SERVE: [&str; 5] = ["serve", ".", "--port", "0", "--no-open"];

/// Output goes to files, which never fill up as a pipe would. Dropping it ends the process.
pub struct Process<'a> {
    project: &'a Project,
    child: Child,
    output: [NamedTempFile; 2],
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub struct Server<'a> {
    /// The content of `server.json`.
    pub info: Value,
    /// The data directory as the server sees it.
    pub data: PathBuf,
    api: Api,
    process: Process<'a>,
}

impl Project {
    pub fn serve(&self) -> Server<'_> {
        self.serve_with(&[])
    }

    /// Waits for `server.json` and no more, as a script would.
    pub fn serve_with(&self, environment: &[(&str, &str)]) -> Server<'_> {
        self.await_server(
            self.spawn(self.sdlc_command(&SERVE).envs(environment.iter().copied()), ""),
            self.data.clone(),
        )
    }

    /// `wrapper` ends by running its arguments in its own place, in a mount namespace of its own.
    #[cfg(target_os = "linux")]
    pub fn serve_within(&self, wrapper: &[&str]) -> Server<'_> {
        let mut command = self.command(wrapper[0]);
        let process = self.spawn(command.args(&wrapper[1..]).arg(env!("CARGO_BIN_EXE_sdlc")).args(SERVE), "");
        let data = format!("/proc/{}/root{}", process.child.id(), self.data.display());
        self.await_server(process, data.into())
    }

    fn await_server<'a>(&'a self, mut process: Process<'a>, data: PathBuf) -> Server<'a> {
        let info = wait_until("the server to listen", || {
            assert!(process.child.try_wait().unwrap().is_none(), "The server ended at once");
            let file = std::fs::read(data.join("server.json")).map_err(|error| error.to_string())?;
            let info: Value = serde_json::from_slice(&file).unwrap();
            if info["pid"] == process.child.id() { Ok(info) } else { Err(info.to_string()) }
        });
        let token = std::fs::read_to_string(data.join("token")).unwrap();
        Server { api: Api::new(text(&info["url"]), token.trim(), &self.repo), info, data, process }
    }

    #[track_caller]
    pub fn sdlc(&self, args: &[&str]) -> Outcome {
        self.start(args, "").finish()
    }

    pub fn start(&self, args: &[&str], input: &str) -> Process<'_> {
        self.spawn(&mut self.sdlc_command(args), input)
    }

    pub fn sdlc_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_sdlc"));
        command.args(args);
        command
    }

    fn spawn(&self, command: &mut Command, input: &str) -> Process<'_> {
        let output = [(); 2].map(|()| NamedTempFile::new_in(&self.home).unwrap());
        let [stdout, stderr] = [0, 1].map(|index| File::create(output[index].path()).unwrap());
        let mut child = command.stdin(Stdio::piped()).stdout(stdout).stderr(stderr).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        Process { project: self, child, output }
    }
}

impl Process<'_> {
    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        let status = self.wait().expect("sdlc did not end");
        let [stdout, stderr] = self.printed();
        Outcome { code: status.code(), stdout, stderr }
    }

    pub fn send(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.child.id());
        self.project.command("sh").args(["-c", &kill]).status().unwrap();
    }

    pub fn printed(&self) -> [String; 2] {
        [0, 1].map(|index| std::fs::read_to_string(self.output[index].path()).unwrap())
    }

    fn wait(&mut self) -> Option<ExitStatus> {
        let deadline = Instant::now() + WAIT_TIMEOUT;
        while self.child.try_wait().unwrap().is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        self.child.try_wait().unwrap()
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            self.send("TERM");
            if self.wait().is_none() {
                self.child.kill().and_then(|()| self.child.wait()).ok();
            }
        }
        if std::thread::panicking() {
            eprintln!("sdlc printed:\n{}", self.printed().concat());
        }
    }
}

impl Server<'_> {
    pub fn printed(&self) -> [String; 2] {
        self.process.printed()
    }

    /// Waits until this many have asked for a slot, which only the log of `SDLC_LOG=engine=debug` shows.
    pub fn await_gate_jobs(&self, count: usize) {
        wait_until("gate jobs to ask for a slot", || {
            let [_, log] = self.printed();
            (log.matches("Gate job waits").count() >= count).then_some(()).ok_or(log)
        });
    }

    pub fn sign_in(&self) -> String {
        self.cookie_from(text(&self.info["signInUrl"]))
    }

    /// Sends a signal such as `TERM` or `KILL`, and waits for the server to end.
    pub fn stop(self, signal: &str) -> Outcome {
        self.process.send(signal);
        self.process.finish()
    }
}

impl Deref for Server<'_> {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "sdlc printed:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.stdout))
    }
}
