//! Keeps the machine from going to sleep by itself.

use std::process::Stdio;

use tokio::process::{Child, Command};
use tokio::task::{JoinHandle, spawn_blocking};

#[cfg(target_os = "macos")]
const INHIBITOR: &[&str] = &["caffeinate", "-i", "-s"];
#[cfg(not(target_os = "macos"))]
const INHIBITOR: &[&str] =
    &["systemd-inhibit", "--what=idle:sleep", "--who=SDLC Flow", "--why=Agents are at work"];

/// Lasts until it is dropped. The inhibitor runs `cat` on a pipe from this process, so it also ends with a crash.
pub struct KeepAwake {
    /// It is started on another thread, so that the first task does not wait for it.
    _inhibitor: JoinHandle<Option<Child>>,
}

impl KeepAwake {
    /// A machine without the program, such as a container, is left as it is.
    pub fn begin() -> Self {
        let mut command = Command::new(INHIBITOR[0]);
        command
            .args(&INHIBITOR[1..])
            .arg("cat")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let warn = |error: &std::io::Error| tracing::debug!("Cannot keep the machine awake: {error}");
        Self { _inhibitor: spawn_blocking(move || command.spawn().inspect_err(warn).ok()) }
    }
}
